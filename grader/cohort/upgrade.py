"""Makes a term's record from a DIR of version 0.1.0, which kept only its last run.

That version stored each distinct piece of work with its result, but not whose it was. A student's
work is one of those that gave the result in their feedback, and all of them are graded again.
"""

import hashlib
import json
from collections.abc import Iterator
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
from grader.course.labs import CourseError
from grader.intake.names import Owner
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


def _add_student(term: Term, report: Json, graded: list[tuple[Json, Files]], run: Json) -> None:
    student = report["student"]
    notes = [n for n in report["note"].split(" | ") if n and not n.startswith(("lab ", "not in "))]
    term.accounts[student] = Account(Owner(student), "", "")
    term.published[student] = {}
    for lab in report["labs"]:
        kinds = {point["kind"] for point in lab["points"]}
        alike = [term.store(files) for result, files in graded if result == lab]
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


def upgrade(out: Path, run: Json, term: Term) -> None:
    try:
        reports = [json.loads(path.read_text()) for path in sorted(out.glob("feedback/*.json"))]
        graded = list(_graded(out, run))
        for report in reports:
            _add_student(term, report, graded, run)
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
