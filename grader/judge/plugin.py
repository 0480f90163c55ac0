"""The pytest plugin: collects a lab's checks, one item for each POINT, and turns them to marks."""

import io
import os
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest

from grader.base.failure import Failure
from grader.checks import PointCheck
from grader.course.labs import CourseError, Lab
from grader.judge.attempt import Attempt, Settings
from grader.judge.results import LabResult, PointResult
from grader.run.build import prepare, workspace
from grader.run.runners import runner_of
from grader.run.timing import Timing

# Nothing in the environment, and no conftest.py or configuration file, may change a grade.
ISOLATED = ["-c", os.devnull, "--noconftest", "--import-mode=importlib", "--capture=no", "--tb=no"]
ISOLATED += ["--assert=plain", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}


class PointItem(pytest.Item):
    def __init__(self, *, grading: "Grading", check: PointCheck, **rest: Any) -> None:
        super().__init__(**rest)
        self.grading = grading
        self.check = check
        self.timing: Timing | None = None

    def runtest(self) -> None:
        attempt, results = self.grading.attempt, self.grading.results
        point = attempt.lab.point(self.check.number)
        if isinstance(attempt.built, Failure):
            raise attempt.built
        for need in point.needs:
            if results[need].failure:
                raise Failure(kind="needs", problem=f"needs POINT {need} to pass first")
        attempt.judge(point, self.check.check)
        self.timing = attempt.time(point)


class Grading:
    def __init__(self, attempt: Attempt, on_result: Callable[[PointResult], None]) -> None:
        self.attempt = attempt
        self.on_result = on_result
        self.results: dict[int, PointResult] = {}
        self.error: Exception | None = None

    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str, obj: object
    ) -> list[pytest.Item]:
        if not isinstance(obj, PointCheck):
            return []
        return [PointItem.from_parent(collector, name=name, grading=self, check=obj)]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = CourseError(f"the checks do not load:\n{report.longreprtext}")

    def pytest_collection_modifyitems(self, items: list[PointItem]) -> None:
        lab, only = self.attempt.lab, self.attempt.settings.point
        items.sort(key=lambda item: item.check.number)
        if [item.check.number for item in items] != [point.number for point in lab.points]:
            self.error = self.error or CourseError(f"{lab.folder}: each POINT needs one check")
            items.clear()
        elif only is not None:
            items[:] = [item for item in items if item.check.number in lab.with_needs(only)]
        elif (first := self.attempt.settings.first) is not None:
            items.sort(key=lambda item: item.check.number not in lab.with_needs(first))

    def pytest_runtest_makereport(self, item: PointItem, call: "pytest.CallInfo[None]") -> None:
        if call.when != "call":
            return
        raised = call.excinfo.value if call.excinfo else None
        if isinstance(raised, CourseError):
            self.error = raised
            item.session.shouldfail = "the course is at fault"
            return
        if raised is not None and not isinstance(raised, Failure):
            problem = f"the check itself broke, which is not your fault: {raised!r}"
            raised = Failure(kind="grader-error", problem=problem)
        result = PointResult(self.attempt.lab.point(item.check.number), raised, item.timing)
        self.results[item.check.number] = result
        try:
            self.on_result(result)
        except OSError as error:
            self.error = error
            item.session.shouldfail = "the results cannot be shown"


def _unavailable(
    lab: Lab, why: str, settings: Settings, on_result: Callable[[PointResult], None]
) -> LabResult:
    failure = Failure(kind="unavailable", problem=why)
    points = lab.points if settings.point is None else [lab.point(settings.point)]
    results = [PointResult(point, failure) for point in points]
    for result in results:
        on_result(result)
    return LabResult(lab, results)


def grade_lab(
    lab: Lab,
    source: Path,
    settings: Settings,
    on_result: Callable[[PointResult], None] = lambda result: None,
    afterwards: Callable[[Attempt], None] = lambda attempt: None,
) -> LabResult:
    """Grades the files in `source`. pytest owns sys.stdout while `on_result` is called.

    `afterwards` is called once all is graded, while the attempt's program can still be run.
    """
    if settings.point is not None:
        lab.point(settings.point)
    checks = sorted(str(path) for path in lab.folder.glob("check_*.py"))
    if not checks:
        raise CourseError(f"{lab.folder} has no check_*.py")
    lack = None if settings.prepared else runner_of(lab).shortfall(lab)
    if lack and lack.total:
        return _unavailable(lab, lack.text, settings, on_result)
    if not settings.prepared:
        prepare(lab)
    with workspace(lab) as work:
        grading = Grading(Attempt(lab, source, settings, work), on_result)
        # pytest expands variables in --rootdir, once, so a $ in the path is safe only inside one.
        variables = {**ENVIRONMENT, "WARPLAB_LAB_FOLDER": str(lab.folder)}
        with redirect_stdout(io.StringIO()) as log, patch.dict(os.environ, variables):
            status = pytest.main([*ISOLATED, "--rootdir=$WARPLAB_LAB_FOLDER", *checks], [grading])
        if grading.error:
            raise grading.error
        if status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            raise CourseError(f"pytest could not run the checks:\n{log.getvalue()}")
        afterwards(grading.attempt)
    return LabResult(lab, list(grading.results.values()), lack.text if lack else "")
