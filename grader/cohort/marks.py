"""One student's marks in a class run, and the note that says where the rest were lost."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.base.failure import Failure
from grader.course.labs import Lab
from grader.intake.students import Submission
from grader.judge.results import LabResult
from grader.report.export import Json, lab_json, reason


def ungraded(lab: Lab) -> Json:
    problem = "the grader failed on this lab, so it has no mark yet"
    return lab_json(LabResult.all_failing(lab, Failure(kind="grader-error", problem=problem)))


def _lab_note(lab: Json) -> str:
    by_reason: dict[str, list[str]] = {}
    for point in lab["points"]:
        if point["score"] < point["max_score"]:
            why = reason(point["kind"]) if point["kind"] else "no marks for speed"
            by_reason.setdefault(why, []).append(str(point["point"]))
    parts = [
        why if len(numbers) == len(lab["points"]) else f"POINT {', '.join(numbers)}: {why}"
        for why, numbers in by_reason.items()
    ]
    return f"lab {lab['lab'][:2]}: {'; '.join(parts)}" if parts else ""


@dataclass
class Marks:
    submission: Submission
    labs: list[Json]
    missing: Sequence[str] = ()  # labs that the grader could not grade
    roster_notes: list[str] = field(default_factory=list)

    @property
    def student(self) -> str:
        return self.submission.student

    @property
    def files(self) -> dict[str, dict[str, bytes]]:
        """The graded files, by lab and then by name. A lab that was not handed in is left out."""
        return self.submission.work.files

    @property
    def authors(self) -> dict[str, str]:
        """For each lab in `files`, who handed it in. A group's members have the same here."""
        return dict.fromkeys(self.files, self.student)

    @property
    def total(self) -> int | None:
        return None if self.missing else sum(lab["score"] for lab in self.labs)

    @property
    def max_total(self) -> int:
        return sum(lab["max_score"] for lab in self.labs)

    @property
    def needs_review(self) -> bool:
        kinds = (point["kind"] for lab in self.labs for point in lab["points"])
        return any(reason(kind).startswith("REVIEW") for kind in kinds if kind)

    def score(self, lab: Json) -> int | None:
        return None if lab["lab"] in self.missing else int(lab["score"])

    @property
    def note(self) -> str:
        work = self.submission.work
        labs = map(_lab_note, self.labs) if work.files else ["no files of any lab"]
        return " | ".join(filter(None, [*work.notes, *self.roster_notes, *labs]))
