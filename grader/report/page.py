"""Gathers what is known of each lab, and lays it out as one page that needs no other file."""

from dataclasses import dataclass
from pathlib import Path

from grader.base.templates import templates_in
from grader.course.labs import Lab
from grader.judge.attempt import Attempt, Settings
from grader.judge.plugin import grade_lab
from grader.judge.results import LabResult, PointResult
from grader.report.accesses import telling_requests
from grader.report.figures import Picture, lab_pictures
from grader.report.listing import Row, annotate, read_rows
from grader.report.profile import longest_kernel, modelled_roofline
from grader.report.terminal import explain, verdict
from grader.report.timeline import modelled_timeline, timeline_of
from grader.report.traces import Trace, trace_point
from grader.run.sandbox import Program

TEMPLATES = templates_in(Path(__file__).parent / "templates")
TEMPLATES.globals.update(
    explain=explain, verdict=verdict, telling_requests=telling_requests, timeline_of=timeline_of
)
TEMPLATES.globals.update(longest_kernel=longest_kernel, modelled_timeline=modelled_timeline)
TEMPLATES.filters["count"] = "{:,}".format


@dataclass(frozen=True)
class Chapter:
    result: LabResult
    files: dict[str, list[Row]]
    traces: dict[int, Trace]  # by POINT
    pictures: list[Picture]


def gather(lab: Lab, source: Path) -> Chapter:
    files = {name: read_rows(source / name) for name in lab.files}
    results: list[PointResult] = []
    traces: dict[int, Trace] = {}
    pictures: list[Picture] = []

    def look_closer(attempt: Attempt) -> None:
        for result in results:
            if trace := trace_point(attempt, result):
                traces[result.point.number] = trace
        if isinstance(attempt.built, Program):
            pictures.extend(lab_pictures(lab, attempt.built))

    graded = grade_lab(
        lab, source, Settings(timed=True, modelled=True), results.append, look_closer
    )
    annotate(files, results, traces.values())
    return Chapter(graded, files, traces, [*modelled_roofline(results), *pictures])


def render(chapters: list[Chapter], version: str) -> str:
    page = TEMPLATES.get_template("report.html")
    return page.render(chapters=chapters, version=version, seed=Settings.seed)
