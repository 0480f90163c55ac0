"""The files that Canvas and Moodle import: their own roster, with the class's totals filled in."""

import re
from collections.abc import Callable, Sequence

from grader.cohort.marks import Marks
from grader.cohort.roster import CANVAS_COLUMNS, Person, Roster
from grader.cohort.tables import csv_text
from grader.course.labs import CourseError

DEFAULT_COLUMN = {"canvas": "Warplab", "moodle": "Grade"}


def _positive(text: str) -> float | None:
    number = re.fullmatch(r"\d+(?:[.,]\d{1,2}0*)?", text.strip())
    return float(number[0].replace(",", ".")) or None if number else None


class ImportFile:
    """Made before the grading, so that a roster that cannot be filled in is refused at once."""

    def __init__(self, roster: Roster, column: str | None, most: int) -> None:
        self.roster = roster
        self.most = most
        self.name = f"{roster.platform}.csv"
        self.title = column or DEFAULT_COLUMN[roster.platform]
        shape = re.compile(rf"{re.escape(self.title)}(?: \(\d+\))?")
        found = [at for at, title in enumerate(roster.header) if shape.fullmatch(title)]
        if len(found) > 1 or (not found and roster.platform == "moodle"):
            raise CourseError(
                f"{roster.path} has {len(found)} columns called {self.title!r}; give --column with "
                f"one of: {', '.join(roster.header)}"
            )
        self.column = found[0] if found else None
        self.out_of = self._maximum()

    def _maximum(self) -> float:
        roster = self.roster
        if self.column is None:
            return self.most
        if roster.platform == "canvas":
            what, cell = "Points Possible", roster.points_possible[self.column : self.column + 1]
        else:  # in every language, the maximum is the column after the grade
            what, cell = "maximum grade", roster.people[0].row[self.column + 1 : self.column + 2]
        if maximum := _positive("".join(cell)):
            return maximum
        raise CourseError(
            f"{roster.path}: the {what} of {self.title!r} must be a number above 0, "
            f"not {''.join(cell)!r}"
        )

    def _grade(self, marks: Marks | None) -> str:
        if marks is None or marks.total is None:
            return ""
        return f"{marks.total * self.out_of / (self.most or 1):.2f}".rstrip("0").rstrip(".")

    def _match(self, everyone: Sequence[Marks]) -> dict[Person, Marks]:
        """Nobody gets a mark by a guess: a doubtful match is noted and left out."""
        claims: dict[Person, list[Marks]] = {}
        for marks in everyone:
            people = self.roster.matches(marks.submission.owner)
            if len(people) == 1:
                claims.setdefault(people[0], []).append(marks)
            else:
                marks.roster_notes.append(f"not in {self.name}: {len(people)} roster entries match")
        for rivals in (rivals for rivals in claims.values() if len(rivals) > 1):
            for marks in rivals:
                marks.roster_notes.append(f"not in {self.name}: shares a roster entry with another")
        return {person: rivals[0] for person, rivals in claims.items() if len(rivals) == 1}

    def _canvas_rows(self, matched: dict[Person, Marks]) -> list[list[str]]:
        header = self.roster.header
        has_sis = {"SIS User ID", "SIS Login ID"} & set(header)
        kept = [title for title in CANVAS_COLUMNS if has_sis or not title.startswith("SIS")]
        rows = [[*kept, self.title if self.column is None else header[self.column]]]
        rows.append(["Points Possible", *[""] * (len(kept) - 1), f"{self.out_of:g}"])
        # A blank would erase a grade that is there already, so those without a mark are left out.
        for person in self.roster.people:
            if grade := self._grade(matched.get(person)):
                cells = dict(zip(header, person.row, strict=True))
                rows.append([*(cells.get(title, "") for title in kept), grade])
        return rows

    def _moodle_rows(self, matched: dict[Person, Marks]) -> list[list[str]]:
        assert self.column is not None
        rows = [list(self.roster.header)]
        for person in self.roster.people:
            rows.append(list(person.row))
            rows[-1][self.column] = self._grade(matched.get(person)) or person.row[self.column]
        return rows

    def text(self, everyone: Sequence[Marks], warn: Callable[[str], None]) -> str:
        matched = self._match(everyone)
        graded = {marks.student for marks in matched.values()}
        if strangers := [marks.student for marks in everyone if marks.student not in graded]:
            warn(f"{self.name} lacks, for want of a sure match: {'; '.join(strangers)}")
        if absent := [person.name for person in self.roster.people if person not in matched]:
            warn(f"{self.name} has no new grade for: {'; '.join(absent)}")
        if self.column is None:
            warn(f"the roster has no column {self.title!r}, so Canvas will offer a new assignment")
        if self.out_of != self.most:
            warn(f"{self.name} scales the {self.most} marks to the assignment's {self.out_of:g}")
        canvas = self.roster.platform == "canvas"
        return csv_text(self._canvas_rows(matched) if canvas else self._moodle_rows(matched))
