"""Says whose marks a run moves, and why, from what each mark rested on when it was last written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from grader.cohort.marks import LabMark, Marks
from grader.cohort.tables import as_typed, figure, number, read_table
from grader.course.labs import CourseError
from grader.report.export import Json

BY_HAND = "was edited by hand in gradebook.csv, which is derived; put it in adjustments.csv"
REASONS = {"lateness": "no longer late", "adjustments": "an adjustment was taken back"}


@dataclass(frozen=True)
class Change:
    student: str
    lab: str
    before: str
    after: str
    why: str


def basis(mark: str, result: Json, work: Sequence[str], version: str) -> Json:
    scores = [point["score"] for point in result["points"]]
    return {"mark": mark, "scores": scores, "work": list(work), "version": version}


def _basis_of(mark: LabMark, version: str) -> Json:
    work = mark.hand_in.work if mark.hand_in else []
    more = {"lateness": mark.lateness, "adjustments": "; ".join(mark.adjustments)}
    return basis(figure(mark.mark), mark.result, work, version) | more


def bases(everyone: Sequence[Marks], versions: dict[str, str]) -> dict[str, Json]:
    """`versions` holds, for each lab, its digest and the seed."""
    return {
        marks.student: {lab: _basis_of(mark, versions[lab]) for lab, mark in marks.book.items()}
        for marks in everyone
    }


def _reasons(old: Json, new: Json, mark: LabMark) -> Iterator[str]:
    pairs = enumerate(zip(old["scores"], new["scores"], strict=False), 1)
    moved = ", ".join(f"POINT {at} from {a} to {b}" for at, (a, b) in pairs if a != b)
    if new["work"] and set(old["work"]).isdisjoint(new["work"]):
        yield "other work counts now" if old["work"] else "new work"
    elif old["work"] and not new["work"]:
        yield "the work no longer counts for them"
    elif old["version"] != new["version"] and old["scores"] != new["scores"] and old["mark"]:
        is_seed = old["version"].split()[1] != new["version"].split()[1]
        yield ": ".join(filter(None, [f"the {'seed' if is_seed else 'checks'} changed", moved]))
    elif moved and not mark.held:
        yield f"graded again: {moved}" if old["mark"] else "graded again"
    for part, undone in REASONS.items():
        if old.get(part, "") != new[part]:
            yield new[part] or undone
    if mark.held:
        yield f"held: {mark.held}"


def _typed(gradebook: Path) -> dict[str, dict[str, str]]:
    try:
        return {row["student"]: row for _, row in read_table(gradebook)}
    except CourseError:  # it is kept in earlier/ all the same
        return {}


def _by_hand(row: dict[str, str], column: str, *ours: str) -> str | None:
    """A cell that is neither what the last run wrote nor what this one does."""
    cell = row.get(column.lower())
    return None if cell is None or (figure(number(cell)) or cell) in ours else cell


def find_changes(
    everyone: Sequence[Marks], before: dict[str, Json], after: dict[str, Json], gradebook: Path
) -> Iterator[Change]:
    typed, accounted = _typed(gradebook) if before else {}, set(after)
    for marks in everyone:
        names = [n for n in (marks.student, *marks.who.accounts, *marks.who.names) if n in before]
        names = [name for name in names if name == marks.student or name not in after]
        accounted |= set(names)
        row = typed.get(as_typed(names[0]), {}) if names else {}
        for lab, mark in marks.book.items():
            new, olds = (
                after[marks.student][lab],
                [before[n][lab] for n in names if lab in before[n]],
            )
            old = max(olds, key=lambda each: bool(each["work"]), default=None)
            if old is None and mark.is_blank:
                continue
            old = old or new | {"mark": "", "work": [], "lateness": "", "adjustments": ""}
            if olds and (cell := _by_hand(row, lab, olds[0]["mark"], new["mark"])) is not None:
                yield Change(marks.student, lab, cell, new["mark"], BY_HAND)
            elif old["mark"] != new["mark"] or (mark.held and not olds):
                why = "; ".join(_reasons(old, new, mark)) or ("settled" if olds else "no files")
                yield Change(marks.student, lab, old["mark"], new["mark"], why)
        if names:
            cells = [each["mark"] for each in before[names[0]].values()]
            total = figure(sum(map(Decimal, cells), Decimal())) if all(cells) else ""
            if (cell := _by_hand(row, "total", total, figure(marks.total))) is not None:
                yield Change(marks.student, "total", cell, figure(marks.total), BY_HAND)
    for name, labs in before.items():
        gone = labs.keys() - after[name].keys() if name in after else labs.keys()
        for lab in sorted(gone) if name in after or name not in accounted else []:
            why = (
                "the lab has left the course"
                if name in after
                else "forgotten, or counted under other names"
            )
            yield Change(name, lab, labs[lab]["mark"], "", why)
