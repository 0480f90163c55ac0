"""The steps of a class run: the reference first, then each distinct piece of students' work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.cohort.local import Executor
from grader.cohort.marks import Marks, ungraded
from grader.cohort.progress import progress
from grader.cohort.state import State, Task
from grader.course.labs import CourseError, Lab
from grader.intake.students import Submission
from grader.judge.reference import carried_seeds
from grader.report.export import Json, unsubmitted

TRIES = 3


def _trouble(point: Json) -> str:
    """Why a POINT failed, or could not be timed though it has marks for speed."""
    return str(point["message"] or (point["gpu"] or {}).get("problem", ""))


@dataclass(frozen=True)
class ClassRun:
    labs: Sequence[Lab]
    tasks: dict[str, Task]  # by lab
    state: State
    execute: Executor
    warn: Callable[[str], None]

    def _pending(self, keys: Sequence[str]) -> list[str]:
        return [key for key in dict.fromkeys(keys) if self.state.result(key) is None]

    def _complete(self, title: str, keys: Sequence[str]) -> None:
        if not (pending := self._pending(keys)):
            return
        with progress(title, len(pending)) as step:
            for attempt in range(TRIES):
                if attempt:
                    self.warn(f"{len(pending)} tasks were lost, and are tried again")
                self.execute(self.state, pending, lambda k: None if self._pending([k]) else step())
                if not (pending := self._pending(keys)):
                    return

    def _cause(self, key: str) -> str:
        log = self.state.log(key)
        lines = log.read_text(errors="replace").split("\n") if log.exists() else []
        last = next(
            (line for line in reversed(lines) if line.strip()), "it was killed or never ran"
        )
        return f"{last} (see {log})"

    def prove_reference(self, sandbox: str) -> None:
        """Records the reference, and shows that a right answer passes in this sandbox.

        Without this, a compiler that the sandbox hides would give the whole class 0.
        """
        keys = []
        for lab in (lab for lab in self.labs if carried_seeds(lab) is None):
            files = {name: (lab.solution / name).read_bytes() for name in lab.files}
            keys.append(self.state.add(self.tasks[lab.name], files, salt=sandbox))
        self._complete("Reference", keys)
        for key in keys:
            result = self.state.result(key)
            if result is None:
                raise CourseError(f"the reference could not be graded: {self._cause(key)}")
            if failed := [point for point in result["points"] if _trouble(point)]:
                for each in keys:
                    self.state.forget(each)
                raise CourseError(
                    f"nobody was graded, as the reference itself fails {result['lab']} POINT "
                    f"{failed[0]['point']} here (sandbox: {sandbox}):\n{_trouble(failed[0])}"
                )

    def grade(self, submissions: Sequence[Submission], again: bool) -> list[Marks]:
        plans = [
            {lab: self.state.add(self.tasks[lab], files) for lab, files in each.work.files.items()}
            for each in submissions
        ]
        keys = list(dict.fromkeys(key for plan in plans for key in plan.values()))
        if again:
            for key in keys:
                self.state.forget(key)
            return self.grade(submissions, again=False)
        pending = len(self._pending(keys))
        print(
            f"{len(submissions)} students, {len(keys)} distinct labs: "
            f"{len(keys) - pending} graded already, {pending} to grade",
            flush=True,
        )
        self._complete("Grading", keys)
        return [self._marks(*pair) for pair in zip(submissions, plans, strict=True)]

    def _marks(self, submission: Submission, plan: dict[str, str]) -> Marks:
        results, missing = [], []
        for lab in self.labs:
            result = self.state.result(plan[lab.name]) if lab.name in plan else unsubmitted(lab)
            if result is None:
                missing.append(lab.name)
                cause = self._cause(plan[lab.name])
                self.warn(f"{submission.student}: lab {lab.number} was not graded: {cause}")
            results.append(result or ungraded(lab))
        return Marks(submission, results, missing)
