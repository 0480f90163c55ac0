"""Refuses an export in which any file holds a POINT's answer, however it is laid out."""

import gzip
import re
from collections.abc import Iterator, Sequence

from grader.course.labs import CourseError, Lab
from grader.course.starter import REGION
from grader.handout.contents import Files

# An answer shorter than this, such as "return x / 2;", could stand anywhere by chance.
SHORTEST = 30


def _squeezed(code: str) -> str:
    return re.sub(r"//.*|\s", "", code)


def _answers(labs: Sequence[Lab]) -> Iterator[tuple[str, str]]:
    for lab in labs:
        for name in lab.files:
            for region in REGION.finditer((lab.solution / name).read_text("utf-8-sig")):
                yield f"lab {lab.number} POINT {region['point']}", _squeezed(region["answer"])


def refuse_leaks(files: Files, labs: Sequence[Lab]) -> None:
    answers = [(point, code) for point, code in _answers(labs) if len(code) >= SHORTEST]
    for name, content in files.items():
        plain = gzip.decompress(content) if name.endswith(".json.gz") else content
        text = _squeezed(plain.decode(errors="replace"))
        for point, code in answers:
            if code in text:
                raise CourseError(f"nothing was exported, as {name} holds the answer to {point}")
