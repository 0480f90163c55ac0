"""What the services share: the work in a folder is found and graded as in a class run."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.course.labs import CourseError, Lab
from grader.intake.pick import Work, pick_work
from grader.intake.tree import on_disk
from grader.judge.attempt import Settings
from grader.judge.plugin import grade_lab
from grader.judge.reference import carried_seeds
from grader.report.export import Json, lab_json, unsubmitted
from grader.run.sandbox import KINDS, Confinement, why_unusable


def seed_of(lab: Lab) -> int:
    return (carried_seeds(lab) or [Settings.seed])[0]


def best_sandbox(lab: Lab, kinds: Sequence[str] = KINDS) -> str:
    """The service's machine is thrown away afterwards, so having none is no reason to stop."""
    return next((kind for kind in kinds if not why_unusable(lab, kind)), "none")


def find_work(folder: Path, labs: Sequence[Lab]) -> Work:
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder")
    return pick_work([(on_disk(folder), 0)], labs)


def grade_work(work: Work, labs: Sequence[Lab], confinement: Confinement) -> Iterator[Json]:
    for lab in labs:
        if lab.name not in work.files:
            yield unsubmitted(lab)
            continue
        with tempfile.TemporaryDirectory() as folder:
            for name, content in work.files[lab.name].items():
                Path(folder, name).write_bytes(content)
            settings = Settings(seed_of(lab), confinement=confinement)
            result = grade_lab(lab, Path(folder), settings)
        yield lab_json(result)


def point_name(lab: Json, point: Json) -> str:
    return f"Lab {lab['lab'][:2]} POINT {point['point']} {point['title']}"
