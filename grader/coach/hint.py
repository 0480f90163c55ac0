"""Shows one more hint for a POINT: by default, for the first to fail in the lab saved last."""

from pathlib import Path

from grader.coach.progress import in_working_order, is_started
from grader.course.cli import Parser, chosen_labs, run_command
from grader.course.labs import Lab, Point
from grader.judge.attempt import Settings
from grader.judge.plugin import grade_lab
from grader.report.terminal import explain, wrap


def _counter(lab: Lab, point: Point) -> Path:
    return lab.root / "build" / "hints" / f"{lab.name}-{point.number}"


def next_hint_number(lab: Lab, point: Point) -> int:
    try:
        shown = int(_counter(lab, point).read_text())
    except (OSError, ValueError):
        shown = 0
    return min(max(shown, 0) + 1, len(point.hints))


def next_hints(lab: Lab, point: Point) -> list[str]:
    """The lines of those that were shown before, and of one more."""
    count = next_hint_number(lab, point)
    lines = [f"Lab {lab.number}, POINT {point.number} {point.title}"]
    for number, hint in enumerate(point.hints[:count], 1):
        lines += wrap(" ".join(hint.split()), f"  Hint {number} of {len(point.hints)}: ")
    _counter(lab, point).parent.mkdir(parents=True, exist_ok=True)
    _counter(lab, point).write_text(str(count))
    return lines


def advice(lab: Lab) -> list[str]:
    """For the first POINT that does not pass; nothing if all do."""
    if not is_started(lab):
        return next_hints(lab, lab.points[0])
    graded = grade_lab(lab, lab.starter, Settings())
    failure = graded.points[0].failure
    if failure and failure.kind in ("compile-error", "missing-file"):
        return [f"Lab {lab.number} does not build, so mend that first:", *explain(failure)]
    return next_hints(lab, point) if (point := graded.first_unpassed) else []


def main() -> int:
    arguments = Parser("make hint", __doc__).parse_args()
    for lab in in_working_order(chosen_labs(arguments)):
        asked = arguments.point
        if lines := advice(lab) if asked is None else next_hints(lab, lab.point(asked)):
            print(*lines, sep="\n")
            return 0
    print("Every POINT passes, so there is no hint to give.")
    return 0


if __name__ == "__main__":
    run_command(main)
