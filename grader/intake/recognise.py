"""Tells which of a course's files a text is, by the POINTs that it defines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.course.functions import only_code
from grader.course.labs import Lab
from grader.course.starter import fresh_starter
from grader.intake.names import words

SOURCES = (".c", ".cu", ".cl", ".cpp", ".cc", ".cxx", ".cuda", ".ocl")
HEADERS = (".h", ".cuh", ".hpp")
DEFINITION = re.compile(rb"\b(\w+)\s*\((?:[^;{}()]|\([^;{}()]*\))*\)\s*\{")
STUB = re.compile(rb"\{\s*(?:return\s+)?NOT_WRITTEN\(\d+\);\s*\}")


@dataclass(frozen=True)
class LabFile:
    lab: Lab
    name: str
    fresh: bytes
    points: frozenset[bytes]  # the functions of its POINTs

    def is_untouched(self, text: bytes) -> bool:
        """Also if it is the starter of an earlier handout, whose comments differ."""
        stubs = len(STUB.findall(only_code(self.fresh)))
        return text == self.fresh or 0 < stubs <= len(STUB.findall(only_code(text)))


def _defined(text: bytes) -> frozenset[bytes]:
    return frozenset(DEFINITION.findall(only_code(text)))


def lab_files(labs: Sequence[Lab]) -> list[LabFile]:
    files = []
    for lab in labs:
        titles = {point.title.encode() for point in lab.points}
        for name in lab.files:
            fresh = fresh_starter(lab, name)
            files.append(LabFile(lab, name, fresh, _defined(fresh) & titles))
    return files


def may_be_source(name: str) -> bool:
    return name.lower().endswith((*SOURCES, *HEADERS, ".txt")) or "." not in name


def by_content(files: Sequence[LabFile], path: str, text: bytes) -> list[LabFile]:
    """The files of which it defines half of the POINTs or more; of several, the likeliest."""
    defined, lines = _defined(text), set(text.splitlines())
    numbers = {int(number) for number in re.findall(r"(?i)lab\D?(\d{1,2})(?!\d)", path)}

    def likelihood(file: LabFile) -> tuple[float, bool, bool, int]:
        return (
            len(file.points & defined) / len(file.points),
            file.name.partition(".")[0].lower() in words(path),
            file.lab.name in path or int(file.lab.number) in numbers,
            len(lines & set(file.fresh.splitlines())),
        )

    likely = [file for file in files if 0 < len(file.points) <= 2 * len(file.points & defined)]
    best = max(map(likelihood, likely), default=None)
    return [file for file in likely if likelihood(file) == best]
