"""The pairs of a class's work that are worth a look, laid out side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.cohort.tables import csv_text
from grader.cohort.work import Row, Work, excerpt
from grader.course.functions import read_files
from grader.course.labs import Lab
from grader.similar.given import given_by
from grader.similar.pairs import Line, compare

REFERENCE = "(reference)"
OTHER_CODE = "Other code"


@dataclass(frozen=True)
class Side:
    members: Sequence[Work]  # who all have the same files
    lines: set[Line]

    @property
    def name(self) -> str:
        return "; ".join(work.student for work in self.members)

    def parts(self, lab: Lab) -> dict[str, list[Row]]:
        """Each POINT's function, and then what matches outside them."""
        work, parts, outside = self.members[0], {}, set(self.lines)
        for point in lab.points:
            if span := work.span_of(point):
                marked = {line for file, line in self.lines if file == span.file}
                title = f"POINT {point.number} {point.title}"
                parts[title] = excerpt(work.text(span.file), span.lines, marked)
                outside -= {(span.file, line) for line in span.lines}
        parts[OTHER_CODE] = []
        for name in work.files:
            marked = {line for file, line in outside if file == name}
            near = {line + step for line in marked for step in (-1, 0, 1)}
            parts[OTHER_CODE] += excerpt(work.text(name), near, marked)
        return parts


@dataclass(frozen=True)
class Match:
    lab: Lab
    score: float
    sides: tuple[Side, Side]

    def parts(self) -> Iterator[tuple[str, list[Row], list[Row]]]:
        """Those in which something matches, each with its two sides."""
        left, right = (side.parts(self.lab) for side in self.sides)
        for title in left | right:
            rows = left.get(title, []), right.get(title, [])
            if any(row.marked for side in rows for row in side):
                yield title, *rows


@dataclass(frozen=True)
class LabMatches:
    lab: Lab
    matches: list[Match]
    crowd: list[str]


def _groups(members: Sequence[Work]) -> set[str]:
    return {group for work in members for group in work.groups}


def find_alike(lab: Lab, works: Sequence[Work]) -> LabMatches:
    by_author = defaultdict(list)
    for work in works:
        if work.files:
            by_author[work.author].append(work)
    if answers := read_files(lab, lab.solution):
        by_author[""] = [Work(REFERENCE, "", answers, {})]
    found = compare({name: members[0].files for name, members in by_author.items()}, given_by(lab))
    matches = []
    for pair in found.pairs:
        one, other = map(Side, (by_author[name] for name in pair.names), pair.lines)
        if not _groups(one.members) & _groups(other.members):
            matches.append(Match(lab, pair.score, (one, other) if pair.names[0] else (other, one)))
    crowd = [work.student for name in found.crowd for work in by_author[name]]
    return LabMatches(lab, matches, crowd)


def similar_table(labs: Sequence[LabMatches]) -> str:
    """A group stands under its first member's name."""
    matches = sorted((match for lab in labs for match in lab.matches), key=lambda m: -m.score)
    rows = (
        [*(side.members[0].student for side in match.sides), match.lab.name, round(match.score, 3)]
        for match in matches
    )
    return csv_text([["student", "other", "lab", "score"], *rows])
