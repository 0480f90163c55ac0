"""Results in words, for a terminal of 80 columns or a file."""

import os
import textwrap
from typing import TYPE_CHECKING, TextIO

from grader.base.failure import Failure, Place

if TYPE_CHECKING:  # `make doctor` must run without NumPy
    from grader.judge.results import PointResult

WIDTH = 80
LOG_LINES = 20
COLOURS = {"PASSED": 32, "FAILED": 31, "TO DO": 33, "NOT RUN": 33}


def printable(text: str) -> str:
    """Text from a student's program must not steer the terminal."""
    return "".join(c if c.isprintable() else "?" for c in text.expandtabs(4))


def wrap(text: str, first: str = "", rest: str | None = None) -> list[str]:
    indent = " " * len(first) if rest is None else rest
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=first,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def field(label: str, text: str) -> list[str]:
    return wrap(text, f"  {label:<11}")


def _quote(place: Place, margin: int) -> list[str]:
    where = printable(f"{place.file}:{place.line}")
    bar = f"  {'':<{margin}} | "
    lines = wrap(place.source, f"  {where:<{margin}} | ", bar + "    ") or [f"  {where}"]
    return lines + (wrap(place.note, bar + "^ ", bar + "  ") if place.note else [])


def _log(failure: Failure) -> list[str]:
    """A compiler's first lines, or a program's last."""
    lines = [line for line in failure.log.splitlines() if line.strip()]
    lines = lines[:LOG_LINES] if failure.kind == "compile-error" else lines[-LOG_LINES:]
    return [part for line in lines for part in wrap(line, "  | ", "  |     ")[:4]]


def explain(failure: Failure) -> list[str]:
    """What was expected, what came, where, and the likely cause."""
    lines = field("case", f"{failure.case}: {failure.about}") if failure.case else []
    lines += field("expected", failure.expected) + field("got", failure.got)
    named = failure.places or failure.case
    lines += field(
        "problem",
        f"{failure.kind}: {failure.problem}" if named and failure.problem else failure.problem,
    )
    margin = min(30, max((len(f"{p.file}:{p.line}") for p in failure.places), default=0))
    detail = [line for place in failure.places for line in _quote(place, margin)] + _log(failure)
    if detail:
        lines += ["", *detail, ""]
    return lines + field("likely", failure.likely)


def verdict(result: "PointResult") -> str:
    if result.failure and result.failure.kind == "unwritten":
        return "TO DO"
    return result.status.upper().replace("-", " ")


def headline(result: "PointResult", out: TextIO, only_case: str | None) -> str:
    word, point = verdict(result), result.point
    label = f"{word:<7}"
    if out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        label = f"\x1b[1;{COLOURS[word]}m{label}\x1b[0m"
    marks = f"case {only_case} only" if only_case else f"{result.score}/{point.marks} marks"
    return f"{label} POINT {point.number} {point.title}  {marks}"
