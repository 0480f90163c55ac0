"""What the services share: the work in a folder is found and graded as in a class run."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from grader.base.failure import Failure
from grader.base.files import write_whole
from grader.course.functions import Files
from grader.course.labs import CourseError, Lab
from grader.intake.pick import Work, pick_work
from grader.intake.recognise import lab_files
from grader.intake.search import Upload
from grader.intake.tree import on_disk
from grader.judge.attempt import Settings
from grader.judge.plugin import grade_lab
from grader.judge.reference import carried_seeds
from grader.judge.results import LabResult, PointResult
from grader.report.export import Json, lab_json, unsubmitted
from grader.run.limits import Budget
from grader.run.machine import MachineError
from grader.run.sandbox import KINDS, Confinement, why_unusable

# Gradescope stops after 10 minutes, and then gives 0. Classroom 50's 15 include the set-up.
BUDGET_SECONDS = 480


def seed_of(lab: Lab) -> int:
    return (carried_seeds(lab) or [Settings.seed])[0]


def best_sandbox(lab: Lab, kinds: Sequence[str] = KINDS) -> str:
    """The service's machine is thrown away afterwards, so having none is no reason to stop."""
    return next((kind for kind in kinds if not why_unusable(lab, kind)), "none")


def find_work(folder: Path, labs: Sequence[Lab]) -> Work:
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder")
    return pick_work([Upload(on_disk(folder))], lab_files(labs))


def _grade(lab: Lab, files: Files, confinement: Confinement, budget: Budget) -> LabResult:
    """What has passed counts, even if the machine fails on a later POINT."""
    results: list[PointResult] = []

    def count(result: PointResult) -> None:
        results.append(result)
        budget.points -= 1

    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            write_whole(Path(folder, name), content)
        settings = Settings(seed_of(lab), confinement=replace(confinement, budget=budget))
        try:
            return grade_lab(lab, Path(folder), settings, count)
        except MachineError as error:
            failure = Failure(kind="grader-error", problem=str(error))
    for point in lab.points[len(results) :]:
        count(PointResult(point, failure))
    return LabResult(lab, results)


def grade_work(work: Work, labs: Sequence[Lab], confinement: Confinement) -> Iterator[Json]:
    points = sum(len(lab.points) for lab in labs if lab.name in work.files)
    budget = Budget(float(os.environ.get("WARPLAB_BUDGET_SECONDS") or BUDGET_SECONDS), points)
    for lab in labs:
        if lab.name in work.files:
            yield lab_json(_grade(lab, work.files[lab.name], confinement, budget))
        else:
            yield unsubmitted(lab)


def point_name(lab: Json, point: Json) -> str:
    return f"Lab {lab['lab'][:2]} POINT {point['point']} {point['title']}"
