"""Finds a POINT's function in a student's files, however they have laid it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.course.labs import Lab, Point

# The content of each of a lab's files, by name. One that cannot be read is left out.
Files = dict[str, bytes]

# Comments, the preprocessor's lines, strings and characters. One that is never closed must not
# be searched to its end again and again.
NOT_CODE = re.compile(
    rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|#(?:\\\r?\n|(?!/\*)[^\n])*|"""
    rb""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){0,8}'""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Function:
    file: str
    line: int  # of its name
    start: int  # of its body, which includes both braces
    body: bytes


def read_files(lab: Lab, folder: Path | None = None) -> Files:
    """From the lab's starter folder, unless another is given."""
    files = {}
    for name in lab.files:
        try:
            files[name] = ((folder or lab.starter) / name).read_bytes()
        except OSError:
            continue
    return files


def only_code(text: bytes) -> bytes:
    """With blanks for all else, so that every place stays where it was."""
    return NOT_CODE.sub(lambda found: b" " * len(found[0]), text)


def outermost_blocks(code: bytes) -> Iterator[tuple[int, int, int]]:
    """Where the code before each begins, and its start and end, for as long as braces pair up."""
    depth = outside = start = 0
    for brace in re.finditer(rb"[{}]", code):
        if brace[0] == b"{":
            start = start if depth else brace.start()
            depth += 1
        elif (depth := depth - 1) < 0:
            return
        elif depth == 0:
            yield outside, start, brace.end()
            outside = brace.end()


def _find_in(file: str, text: bytes, title: str) -> Function | None:
    code = only_code(text)
    heading = re.compile(rb"\b" + re.escape(title.encode()) + rb"\s*\([^;]*\)\s*\Z")
    for outside, start, end in outermost_blocks(code):
        if name := heading.search(code, outside, start):
            return Function(file, text.count(b"\n", 0, name.start()) + 1, start, text[start:end])
    return None


def find_function(files: Files, point: Point) -> Function | None:
    """None if it is gone, or if braces in or before it do not pair up."""
    found = (_find_in(name, text, point.title) for name, text in files.items())
    return next(filter(None, found), None)


def edited_points(lab: Lab, before: Files, after: Files) -> list[int]:
    """The POINTs whose bodies are there to be found both times, and differ."""
    pairs = {p.number: (find_function(before, p), find_function(after, p)) for p in lab.points}
    return [number for number, (old, new) in pairs.items() if old and new and old.body != new.body]
