"""Reads a Canvas gradebook export, a Moodle grading worksheet or a plain list of students."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.cohort.tables import TITLE_ROWS, as_typed, number, parse_rows, plain_words
from grader.course.labs import CourseError

CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
# "Participant 123", in the user's language.
MOODLE_IDENTIFIER = re.compile(r"\D+(\d+)")
EXTENSION = re.compile(r"Extension granted until: (.+?\d:\d\d(?: [AP]M)?)")
# The titles of columns, without case, accents or spaces.
NAME = "(?:student|full|display)?name|student"
FIRST_NAME, LAST_NAME = "(?:first|given)names?", "(?:last|family|sur)name"
LOGIN = "(?!.*(?:group|section|course|assignment|phone))"
LOGIN += ".*(?:mail|address|login|user|username|handle|github|id|number|identifier)"
GROUP = "(?:gro?up(?:e|o|pe|po)?|groep|team)(?:name)?"
SUBMITTED = "submitted(?:at|on|date)?|submission(?:date|time)|handedin"


def squeezed(text: str) -> str:
    return "".join(plain_words(text))


def spellings(name: str) -> set[str]:
    """So that "Doe, Zoë", "zoe_doe" and "doezoe" have one in common."""
    words = plain_words(name)
    return {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}


def as_login(text: str) -> str:
    """A spreadsheet drops the zeros before a number, and may add some after it."""
    return re.sub(r"^0*(\d+)(?:\.0+)?$", r"\1", as_typed(text).casefold())


@dataclass(frozen=True)
class Person:
    name: str
    id: str  # the platform's
    logins: tuple[str, ...]
    group: str
    submitted: str  # a date, as the roster has it
    extension: str
    row: tuple[str, ...]

    @property
    def address(self) -> str:
        return next((login for login in self.logins if "@" in login), "")


@dataclass(frozen=True)
class Roster:
    path: Path
    platform: str  # "canvas", "moodle", or nothing for a plain list
    header: tuple[str, ...]
    people: list[Person]
    points_possible: tuple[str, ...] = ()  # Canvas's row of that name

    @cached_property
    def _index(self) -> dict[tuple[str, str], set[int]]:
        index = defaultdict(set)
        for at, person in enumerate(self.people):
            for login in (*person.logins, *(each.partition("@")[0] for each in person.logins)):
                index["login", login].add(at)
            for spelling in spellings(person.name):
                index["spelling", spelling].add(at)
            index["name", squeezed(person.name)].add(at)
            index["id", person.id].add(at)
        return dict(index)

    def with_id(self, id: str) -> set[int]:
        return self._index.get(("id", id), set()) if id else set()

    def matches(self, name: str) -> set[int]:
        """The places of those with this login or address, or else this id, or else this name."""
        login = as_login(name)
        return (
            self._index.get(("login", login))
            or self.with_id(login)
            or self._index.get(("spelling", squeezed(name)))
            or {at for each in spellings(name) for at in self._index.get(("name", each), ())}
        )


def _titled(header: Sequence[str], row: Sequence[str], title: str) -> list[str]:
    cells = (cell for each, cell in zip(header, row, strict=True) if re.fullmatch(title, each))
    return [text for text in map(as_typed, cells) if text not in ("", "-")]


def _first(header: Sequence[str], row: Sequence[str], title: str) -> str:
    return next(iter(_titled(header, row, title)), "")


def _person(titles: Sequence[str], row: Sequence[str], id: str, name: str = "") -> Person:
    split = ", ".join(_titled(titles, row, LAST_NAME) + _titled(titles, row, FIRST_NAME))
    addresses = [cell for cell in row if re.fullmatch(r"\S+@\S+", cell.strip())]
    logins = tuple(dict.fromkeys(map(as_login, [*_titled(titles, row, LOGIN), *addresses])))
    name = name or _first(titles, row, NAME) or split or next(iter(logins), "")
    extension = EXTENSION.search(" ".join(row))
    dates = _first(titles, row, SUBMITTED), extension[1] if extension else ""
    return Person(name, id, logins, _first(titles, row, GROUP), *dates, tuple(row))


def _canvas(path: Path, header: list[str], rows: list[list[str]]) -> Roster | None:
    titles, people, possible = list(map(squeezed, header)), [], []
    is_named = "student" in titles or {"lastname", "firstname"} <= set(titles)
    is_plain = any("mail" in title for title in titles) and "sisloginid" not in titles
    if "id" not in titles or not is_named or is_plain:
        return None
    for row in rows:
        if "pointspossible" in map(squeezed, row):
            possible = row
        elif id := as_login(_first(titles, row, "id")):
            people.append(_person([t if t != "id" else "" for t in titles], row, id))
    spelt = {squeezed(title): title for title in CANVAS_COLUMNS}
    header = [spelt.get(squeezed(title), title) for title in header]
    return Roster(path, "canvas", tuple(header), people, tuple(possible))


def modified_columns(header: Sequence[str]) -> list[int]:
    """Moodle's "Last modified (submission)" and "Last modified (grade)", in any language."""
    starts = [re.split(r"[(\uff08]", title)[:-1] for title in header]
    return [at for at, start in enumerate(starts) if start and starts.count(start) == 2]


def _moodle(path: Path, header: list[str], rows: list[list[str]]) -> Roster | None:
    ids = [MOODLE_IDENTIFIER.fullmatch(row[0].strip()) for row in rows]
    if len(header) < 3 or not all(header[:3]) or MOODLE_IDENTIFIER.fullmatch(header[0]):
        return None
    titles = ["", *map(squeezed, header[1:])]
    is_plain = all(re.fullmatch(f"|{NAME}|{FIRST_NAME}|{LAST_NAME}|{LOGIN}", t) for t in titles)
    maxima = (set(column) for column in list(zip(*rows, strict=True))[2:])
    has_maximum = any(len(cells) == 1 and number(*cells) for cells in maxima)
    if (
        not all(ids)
        or is_plain
        or not (has_maximum or modified_columns(header) or "grade" in titles)
    ):
        return None
    for at in modified_columns(header)[:1]:
        titles[at] = "submitted"
    is_blind = titles[1] in ("status", "statut", "estado", "stato")  # then there are no names
    pairs = zip(ids, rows, strict=True)
    people = [_person(titles, row, id[1], row[0 if is_blind else 1]) for id, row in pairs if id]
    return Roster(path, "moodle", tuple(header), people)


def _plain(path: Path, header: list[str], rows: list[list[str]]) -> Roster | None:
    titles = list(map(squeezed, header))
    if not any(re.fullmatch(f"{NAME}|{LAST_NAME}|{LOGIN}", title) for title in titles):
        return None
    people = [_person(titles, row, "") for row in rows]
    return Roster(path, "", tuple(header), [person for person in people if person.name])


def parse_roster(path: Path, text: str) -> Roster:
    """Lines above the header, such as a title, are passed over."""
    # Comments are long and full of commas, so the first lines decide.
    delimiter = max(",;\t", key="".join(text.splitlines()[:TITLE_ROWS]).count)
    rows = [row for _, row in parse_rows(path, text, delimiter)]
    for read in (_canvas, _moodle, _plain):
        for at, row in enumerate(rows[:TITLE_ROWS]):
            header = [cell.strip() for cell in row]
            body = [(cells + [""] * len(header))[: len(header)] for cells in rows[at + 1 :]]
            if (roster := read(path, header, body)) and roster.people:
                return roster
    raise CourseError(
        f"{path} is neither a Canvas gradebook export, nor a Moodle grading worksheet, nor a list "
        "with a column such as name or email, or it lists nobody"
    )
