"""What the instructor is told at the end of a run."""

import sys
from collections.abc import Sequence

from grader.cohort.changes import BY_HAND, Change
from grader.cohort.marks import Marks
from grader.cohort.tables import number
from grader.report.terminal import printable

SETTLE = (
    "To settle one, give better files with --student NAME, a date with --student NAME --handed-in "
    "DATE, or set the mark in adjustments.csv."
)


def warn(text: str) -> None:
    print(f"Note: {printable(text)}", file=sys.stderr, flush=True)


def tell_changes(changes: Sequence[Change]) -> None:
    for each in changes:
        what = f"{each.student}, {each.lab}"
        before, after = number(each.before), number(each.after)
        if each.why == BY_HAND:
            warn(
                f"{what}: {each.before or 'a blank'} {BY_HAND}. It is {each.after or 'held'} again"
            )
        elif before is not None and after is not None and after < before and "set to" in each.why:
            warn(f"{what} falls from {before} to {after}; if it is to be added, write plus {after}")
    moved = sum(bool(each.before) for each in changes)
    print(f"Marks: {len(changes) - moved} new, {moved} changed")


def tell_held(everyone: Sequence[Marks]) -> int:
    """Returns how many marks are held."""
    held = [(m.student, lab, each) for m in everyone for lab, each in m.book.items() if each.held]
    lines = [f"REVIEW: held, and left out of import files: {len(held)}"]
    for student, lab, mark in held:
        lines.append(f"  {student}: lab {lab[:2]}: {mark.held}")
        lines.append(f"    files seen: {', '.join(mark.seen) or 'none'}")
    if held:
        print(*map(printable, lines), SETTLE, sep="\n", file=sys.stderr)
    return len(held)
