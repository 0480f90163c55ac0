"""Reads a Canvas gradebook export or a Moodle grading worksheet, and finds students in it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from grader.course.labs import CourseError
from grader.intake.names import Owner

SIZE_LIMIT = 20 << 20
CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
# "Participant 123", in the user's language.
MOODLE_IDENTIFIER = re.compile(r"\D+(\d+)")


def _words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in decomposed if not unicodedata.combining(c)))


def _spellings(name: str) -> set[str]:
    """So that "Doe, Zoë", "zoe_doe" and "doezoe" have one in common."""
    words = _words(name)
    return {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}


@dataclass(frozen=True)
class Person:
    name: str
    id: str
    logins: tuple[str, ...]
    row: tuple[str, ...]


@dataclass(frozen=True)
class Roster:
    path: Path
    platform: str
    header: tuple[str, ...]
    people: list[Person]
    points_possible: tuple[str, ...] = ()  # Canvas's row of that name

    def matches(self, owner: Owner) -> list[Person]:
        """By the platform's id if the download has one, else by login, else by name."""
        if owner.platform == self.platform:
            return [person for person in self.people if person.id == owner.id]
        name, spellings = owner.name.casefold(), _spellings(owner.name)
        return (
            [p for p in self.people if name in p.logins or name == p.id]
            or [p for p in self.people if "".join(_words(name)) in _spellings(p.name)]
            or [p for p in self.people if "".join(_words(p.name)) in spellings]
        )


def _logins(cells: list[str]) -> tuple[str, ...]:
    whole = [cell.strip().casefold() for cell in cells if cell.strip()]
    return (*whole, *(login.partition("@")[0] for login in whole))


def _canvas(path: Path, header: list[str], rows: list[list[str]]) -> Roster:
    people, possible = [], []
    for row in rows:
        cells = dict(zip(header, row, strict=True))
        if _words(cells["Student"]) == ["points", "possible"]:
            possible = row
        elif cells["ID"].strip():
            logins = _logins([cells.get("SIS User ID", ""), cells.get("SIS Login ID", "")])
            people.append(Person(cells["Student"], cells["ID"].strip(), logins, tuple(row)))
    return Roster(path, "canvas", tuple(header), people, tuple(possible))


def _moodle(path: Path, header: list[str], rows: list[list[str]]) -> Roster | None:
    people = []
    for row in rows:
        identifier = MOODLE_IDENTIFIER.fullmatch(row[0].strip())
        if not identifier:
            return None
        logins = _logins([cell for cell in row if re.fullmatch(r"\S+@\S+", cell)])
        people.append(Person(row[1], identifier[1], logins, tuple(row)))
    return Roster(path, "moodle", tuple(header), people)


def _rows(text: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    return [row for row in rows if any(cell.strip() for cell in row)]


def parse_roster(path: Path, text: str) -> Roster:
    """Lines above the header, such as a title, are passed over."""
    try:
        rows = _rows(text, max(",;\t", key=text.count))
    except csv.Error as error:
        raise CourseError(f"{path}: {error}") from error
    spelt = {title.casefold(): title for title in CANVAS_COLUMNS}
    for at, row in enumerate(rows[:5]):
        header = [cell.strip() for cell in row]
        as_canvas = [spelt.get(" ".join(_words(title)), title) for title in header]
        body = [(cells + [""] * len(header))[: len(header)] for cells in rows[at + 1 :]]
        roster = None
        if {"Student", "ID"} <= set(as_canvas):
            roster = _canvas(path, as_canvas, body)
        elif len(header) > 2 and all(header[:3]) and not MOODLE_IDENTIFIER.fullmatch(header[0]):
            roster = _moodle(path, header, body)
        if roster and roster.people:
            return roster
    raise CourseError(
        f"{path} is neither a Canvas gradebook export (with the columns Student and ID) nor a "
        "Moodle grading worksheet (with Participant N in its first column), or it lists nobody"
    )


def read_roster(path: Path) -> Roster:
    if path.stat().st_size > SIZE_LIMIT:
        raise CourseError(f"{path} is larger than {SIZE_LIMIT >> 20} MiB")
    try:
        return parse_roster(path, path.read_bytes().decode("utf-8-sig"))
    except UnicodeError:
        raise CourseError(f"{path} is not UTF-8; save it as CSV UTF-8") from None
