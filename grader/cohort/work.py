"""One student's work on one lab, as the summary and the search for similar work see it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.course.functions import Files, find_function
from grader.course.labs import Point
from grader.report.export import Json

MOST_ROWS, MOST_COLUMNS = 150, 1000  # of an excerpt


@dataclass(frozen=True)
class Row:
    number: int
    text: str
    marked: bool


@dataclass(frozen=True)
class Span:
    file: str
    lines: range


@dataclass(frozen=True)
class Work:
    student: str
    author: str  # who handed it in, which is the same for all who share a group's files
    files: Files  # none, if nothing was handed in
    result: Json
    groups: frozenset[str] = frozenset()
    other_names: Sequence[str] = ()  # such as their login

    @property
    def names(self) -> list[str]:
        return [self.student, self.author, *self.other_names]

    @cached_property
    def _plain(self) -> Files:
        return {name: b"\n".join(code.splitlines()) for name, code in self.files.items()}

    def text(self, file: str) -> str:
        return self._plain.get(file, b"").decode("utf-8-sig", "replace")

    def span_of(self, point: Point) -> Span | None:
        if not (found := find_function(self._plain, point)):
            return None
        last = self._plain[found.file].count(b"\n", 0, found.start + len(found.body)) + 1
        return Span(found.file, range(found.line, last + 1))


def excerpt(text: str, wanted: Container[int], marked: Container[int]) -> list[Row]:
    """The wanted lines that are not blank."""
    lines = enumerate((line.rstrip().expandtabs(4) for line in text.split("\n")), 1)
    rows = [
        Row(at, line[:MOST_COLUMNS], at in marked) for at, line in lines if at in wanted and line
    ]
    return rows[:MOST_ROWS]
