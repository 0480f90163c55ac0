"""Where a student is in the course."""

from collections.abc import Mapping, Sequence

from grader.course.functions import find_function, read_files
from grader.course.labs import Lab, Point
from grader.course.starter import fresh_starter
from grader.judge.results import PointResult
from grader.report.terminal import WIDTH, verdict

Results = Mapping[int, PointResult]  # by POINT
SIGNS = {"PASSED": "#", "FAILED": "x", "TO DO": ".", "NOT RUN": "."}


def is_started(lab: Lab) -> bool:
    """Whether any file differs from the starter's, other than in its line ends."""
    files = read_files(lab)
    return any(
        files.get(name, b"").splitlines() != fresh_starter(lab, name).splitlines()
        for name in lab.files
    )


def in_working_order(labs: Sequence[Lab]) -> list[Lab]:
    """The labs that were started, the last saved first; then the others in the course's order."""

    def saved(lab: Lab) -> float:
        paths = [lab.starter / name for name in lab.files if is_started(lab)]
        return max((path.stat().st_mtime for path in paths if path.exists()), default=-1)

    return sorted(labs, key=saved, reverse=True)


def where_is(lab: Lab, point: Point) -> str:
    """A place that terminals and editors can follow."""
    if function := find_function(read_files(lab), point):
        return f"starter/{lab.name}/{function.file}:{function.line}"
    return ", ".join(f"starter/{lab.name}/{name}" for name in lab.files)


def progress_lines(labs: Sequence[Lab], results: Mapping[str, Results]) -> list[str]:
    """A sign for each POINT, and the marks so far."""
    lines = [""]
    for lab in labs:
        known = results[lab.name]
        signs = [SIGNS[verdict(known[p.number])] if p.number in known else "?" for p in lab.points]
        bar = f"{lab.number} [{''.join(signs)}]"
        if len(lines[-1]) + 2 + len(bar) > WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]}  {bar}".lstrip()
    judged = [result for lab in labs for result in results[lab.name].values()]
    points = [point for lab in labs for point in lab.points]
    passed = sum(result.status == "passed" for result in judged)
    marks = f"{sum(result.score for result in judged)}/{sum(point.marks for point in points)}"
    return [*lines, f"{passed} of {len(points)} POINTs, {marks} marks   (# passed, x failed)"]
