"""What a class run leaves in DIR. A table that was edited or had other marks is kept."""

import hashlib
import itertools
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from grader.base.files import json_text, write_whole
from grader.base.templates import templates_in
from grader.cohort.imports import ImportFile
from grader.cohort.marks import Marks
from grader.cohort.summary import summarise, summary_table
from grader.cohort.tables import gradebook
from grader.course.labs import CourseError, Lab
from grader.report.export import Json, marks_json, reason

RUN_FILE = "run.json"
IMPORTS = ("canvas.csv", "moodle.csv")
OWN_NAMES = ("gradebook.csv", "summary.csv", "summary.html", "feedback", *IMPORTS)
PAGES = templates_in(Path(__file__).parent / "templates")
PAGES.filters["reason"] = reason


def earlier_seed(out: Path) -> int | None:
    """Refuses a folder in which this run would overwrite what no run wrote."""
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is not a folder")
    if not (out / RUN_FILE).exists():
        if taken := [name for name in OWN_NAMES if (out / name).exists()]:
            raise CourseError(f"{out} holds a {taken[0]} that no run wrote; choose another --out")
        return None
    try:
        return int(json.loads((out / RUN_FILE).read_text("utf-8-sig"))["seed"])
    except (ValueError, LookupError, TypeError):
        raise CourseError(f"{out / RUN_FILE} names no seed; choose another --out") from None


def page_name(student: str) -> str:
    """A name that is safe as a file's, and that no other student's comes to."""
    plain = re.sub(r"[^\w-]+", "_", student).strip("_-")[:50]
    if plain == student and student == student.lower():
        return student
    return f"{plain or 'student'}.{hashlib.sha256(student.encode()).hexdigest()[:6]}"


def _put_aside(path: Path) -> None:
    names = (path.parent / "earlier" / f"{path.stem}.{n}{path.suffix}" for n in itertools.count(1))
    write_whole(next(name for name in names if not name.exists()), path.read_bytes())


def write_and_keep(path: Path, text: str) -> None:
    if path.exists() and path.read_bytes() != text.encode():
        _put_aside(path)
    write_whole(path, text)


def _write_feedback(folder: Path, everyone: Sequence[Marks], facts: Json) -> None:
    template, names = PAGES.get_template("feedback.html"), set()
    for marks in everyone:
        names.add(name := page_name(marks.student))
        report = {"student": marks.student, "note": marks.note}
        report |= marks_json(marks.labs, facts["run"]["seed"])
        write_whole(folder / f"{name}.json", json_text(report))
        write_whole(folder / f"{name}.html", template.render(marks=marks, **facts))
    for old in folder.glob("*.json"):
        if old.stem not in names and old.with_suffix(".html").exists():
            old.with_suffix(".html").unlink()
            old.unlink()


def write_outputs(
    out: Path,
    run: Json,
    labs: Sequence[Lab],
    everyone: Sequence[Marks],
    imports: Sequence[ImportFile],
    warn: Callable[[str], None],
) -> None:
    for file in imports:
        write_and_keep(out / file.name, file.text(everyone, warn))
    # An import file that this run did not fill in could hold old marks.
    for stale in (out / name for name in set(IMPORTS) - {file.name for file in imports}):
        if stale.exists():
            _put_aside(stale)
            stale.unlink()
    facts = {"run": run, "titles": {lab.name: f"Lab {lab.number}: {lab.title}" for lab in labs}}
    _write_feedback(out / "feedback", everyone, facts)
    points, template = summarise(everyone), PAGES.get_template("summary.html")
    page = template.render(everyone=everyone, points=points, page_name=page_name, **facts)
    write_whole(out / "summary.html", page)
    write_whole(out / "summary.csv", summary_table(points))
    write_and_keep(out / "gradebook.csv", gradebook(everyone))
