"""Why a POINT did not pass, as data. report/terminal.py words it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    note: str = ""
    source: str = ""


@dataclass(frozen=True)
class Problem:
    """Something that went wrong in a run: a finding, a fault, a crash, a limit."""

    kind: str
    message: str
    fix: str = ""
    places: tuple[Place, ...] = ()


@dataclass(eq=False)
class Failure(Exception):
    """Raised by a check. The grader adds the case."""

    expected: str = ""
    got: str = ""
    likely: str = ""
    kind: str = "wrong-result"
    problem: str = ""
    places: tuple[Place, ...] = ()
    log: str = ""
    case: str = ""
    about: str = ""
