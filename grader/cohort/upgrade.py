"""Makes a term's record from a DIR of version 0.1.0, which kept only its last run.

That version stored each distinct piece of work with its result, but not whose it was. A student's
work is one of those that gave the result in their feedback. The download tells which, if it is
still where it was; or else all of them are graded again, and must agree.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import permutations
from pathlib import Path

from grader.cohort.changes import basis
from grader.cohort.imports import grade_key
from grader.cohort.roster import parse_roster
from grader.cohort.tables import figure, number, read_text
from grader.cohort.term import Account, HandIn, Term
from grader.course.functions import Files
from grader.course.labs import CourseError, Lab
from grader.intake.names import Owner
from grader.intake.recognise import lab_files
from grader.intake.students import Reading, Submission, read_class
from grader.report.export import Json

LATE = "Canvas marks it as late"


def _graded(out: Path, run: Json) -> Iterator[tuple[Json, Files]]:
    for path in sorted(out.glob("state/*/result.json")):
        task = json.loads(path.with_name("task.json").read_text())
        files = {each.name: each.read_bytes() for each in path.with_name("files").iterdir()}
        sums = [(name, hashlib.sha256(content).hexdigest()) for name, content in files.items()]
        terms = [task["version"], task["seed"], task["timeout"], task["sandbox"] == "none"]
        # The reference's key alone was made with a salt.
        texts = (json.dumps([*terms, dict(order), ""]) for order in permutations(sums))
        keys = (f"{task['lab']}-{hashlib.sha256(t.encode()).hexdigest()[:20]}" for t in texts)
        is_last = task["version"].partition(" ")[0] == run["labs"].get(task["lab"])
        if is_last and task["seed"] == run["seed"] and path.parent.name in keys:
            yield json.loads(path.read_text()), files


def _downloaded(out: Path, course: Sequence[Lab]) -> list[Submission]:
    tasks = (json.loads(path.read_text()) for path in out.glob("state/*/task.json"))
    found = []
    for path in sorted({task["private"][1] for task in tasks}):
        with suppress(CourseError, OSError):
            found += read_class(Path(path), Reading(lab_files(course)), out, lambda _: None)
    return found


def _owner(student: str, everyone: Sequence[str]) -> Owner:
    """Namesakes were told apart by the platform's id."""
    named = re.fullmatch(r"(.+) \((\d+)\)", student)
    if not named or sum(name.startswith(f"{named[1]} (") for name in everyone) < 2:
        return Owner(student)
    is_canvas = named[1] == named[1].lower() and " " not in named[1]
    return Owner(named[1], "canvas" if is_canvas else "moodle", named[2])


def _add_student(
    term: Term, report: Json, graded: list[tuple[Json, Files]], own: list[Files], run: Json
) -> None:
    """`own` are the labs that their download holds."""
    student = report["student"]
    notes = [n for n in report["note"].split(" | ") if n and not n.startswith(("lab ", "not in "))]
    term.published[student] = {}
    for lab in report["labs"]:
        kinds = {point["kind"] for point in lab["points"]}
        fitting = [files for result, files in graded if result == lab]
        alike = list(map(term.store, [files for files in fitting if files in own] or fitting))
        hand_in = HandIn(student, lab["lab"], 0, alike, notes=notes, late=LATE in notes)
        hand_in.edited = not kinds <= {"missing-file", "unwritten", "needs"}
        hand_in.received = datetime.now(UTC).isoformat(timespec="seconds")
        if hand_in.edited and not alike:
            hand_in.doubt = "its files were not kept; give that download again"
        term.hand_ins.append(hand_in)
        was_graded = bool(alike) or "grader-error" not in kinds
        mark = str(lab["score"]) if was_graded else ""
        version = f"{run['labs'][lab['lab']]} {run['seed']}"
        term.published[student][lab["lab"]] = basis(mark, lab, alike, version)


def upgrade(out: Path, run: Json, term: Term, course: Sequence[Lab]) -> None:
    try:
        reports = [json.loads(path.read_text()) for path in sorted(out.glob("feedback/*.json"))]
        graded, downloaded = list(_graded(out, run)), _downloaded(out, course)
        names = [report["student"] for report in reports]
        for name, report in zip(names, reports, strict=True):
            term.accounts[name] = Account(_owner(name, names), "", "")
            theirs = [each for each in downloaded if each.student == name]
            theirs = theirs or [
                each for each in downloaded if each.student.endswith(name)
            ]  # prefix
            own = [files for each in theirs for files in each.work.files.values()]
            _add_student(term, report, graded, own, run)
        term.labs = sorted({lab["lab"] for report in reports for lab in report["labs"]})
        term.timeout = run["timeout"]
    except (ValueError, LookupError, TypeError) as error:
        raise CourseError(f"{out} is from version 0.1.0, and damaged: {error!r}") from error
    for path in (out / name for name in ("canvas.csv", "moodle.csv") if (out / name).exists()):
        with suppress(CourseError):  # one that lists nobody holds no grade
            roster = parse_roster(path, read_text(path))
            last = len(roster.header) - 1
            grades = [at for at, title in enumerate(roster.header) if title == "Grade"] or [last]
            for person in roster.people:
                key = grade_key(roster, person, roster.header[grades[0]])
                term.exported[key] = [figure(number(person.row[grades[0]]))]
