"""Each student's page, and the zips in which Canvas and Moodle take all pages back at once."""

import hashlib
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from grader.base.files import json_text, write_whole
from grader.cohort.marks import LabMark, Marks
from grader.cohort.people import Student
from grader.intake.names import Owner, platform_label
from grader.report.export import Json, marks_json

ZIPS = {"canvas": "canvas-feedback.zip", "moodle": "moodle-feedback.zip"}
# Renders a template, which is named, for some marks.
Render = Callable[[str, Marks], str]


def page_name(student: str) -> str:
    """A name that is safe as a file's, and that no other student's comes to."""
    plain = re.sub(r"[^\w-]+", "_", student).strip("_-").encode()[:150].decode(errors="ignore")[:50]
    if plain == student and student == student.lower():
        return student
    return f"{plain or 'student'}.{hashlib.sha256(student.encode()).hexdigest()[:6]}"


def _value(mark: Decimal | None) -> float | None:
    return None if mark is None else int(mark) if mark == int(mark) else float(mark)


def _lab_report(mark: LabMark) -> Json:
    commit = mark.hand_in.commit if mark.hand_in else ""
    more = {"mark": _value(mark.mark), "remarks": mark.explanations, "commit": commit or None}
    return mark.result | more


def write_pages(folder: Path, everyone: Sequence[Marks], seed: int, render: Render) -> None:
    for marks in everyone:
        name = page_name(marks.student)
        report = {"student": marks.student, "note": marks.note, "total": _value(marks.total)}
        report |= marks_json(list(map(_lab_report, marks.book.values())), seed)
        write_whole(folder / f"{name}.json", json_text(report))
        write_whole(folder / f"{name}.html", render("feedback.html", marks))


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _for_all(marks: Marks, group: str) -> Marks:
    """A group's page says nothing of one member's adjustments or free days."""
    book = {
        lab: LabMark(each.result, Decimal(each.result["score"]), each.hand_in)
        for lab, each in marks.book.items()
    }
    return Marks(Student(group), book)


def _reply(owner: Owner, name: str, marks: Marks, render: Render) -> tuple[str, bytes]:
    """Both platforms find the student by the name that they gave the download."""
    page = render("feedback.html", marks).encode()
    if owner.platform == "moodle":
        return f"{owner.name}_{owner.id}_assignsubmission_file_/feedback.html", page
    # Canvas shows it under the name of the student's upload, so it must open as such a file does.
    if name.lower().endswith(".zip"):
        return name, _zipped({"feedback.html": page})
    return name, render("feedback.txt", marks).encode()


def feedback_zips(everyone: Sequence[Marks], render: Render) -> dict[str, bytes]:
    uploads: dict[str, list[Marks]] = defaultdict(list)
    for marks in everyone:
        for lab, each in marks.book.items():
            uploads[each.upload].append(marks.only([lab]))
    files: dict[str, dict[str, bytes]] = defaultdict(dict)
    for name, parts in uploads.items():
        label = platform_label(name)
        marks = replace(parts[0], book={lab: m for part in parts for lab, m in part.book.items()})
        # Canvas takes nothing back for a link or a text, and Moodle nothing for "Default group".
        is_taken = label and (label.upload or (label.owner.platform == "moodle" and label.owner.id))
        if label and is_taken and not marks.missing:
            if len({part.student for part in parts}) > 1:
                marks = _for_all(marks, label.owner.name)
            files[ZIPS[label.owner.platform]].update([_reply(label.owner, name, marks, render)])
    return {name: _zipped(pages) for name, pages in files.items()}
