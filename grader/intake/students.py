"""Tells whose each thing in a class's folder or archive is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from grader.course.labs import CourseError
from grader.intake.history import Snapshot, read_history
from grader.intake.layout import Found, Layout
from grader.intake.names import Owner, plain_name
from grader.intake.pick import Work, pick_work
from grader.intake.recognise import SOURCES, LabFile
from grader.intake.tree import Unreadable, on_disk, opened


@dataclass(frozen=True)
class Submission:
    student: str  # unique in the download
    owner: Owner
    work: Work
    folder: str = ""  # the section or download that it is in
    name: str = ""  # that of its last upload, under which the platform takes feedback
    upload: int = 0  # Canvas's number for that
    late: bool = False  # says Canvas
    history: list[Snapshot] = field(default_factory=list)
    lost_history: str = ""  # why a repository has none


@dataclass(frozen=True)
class Reading:
    """How to read a download."""

    files: Sequence[LabFile]  # of all the course's labs
    prefix: str = ""  # is taken off students' names
    since: datetime | None = None  # how far back to read repositories


def _submission(owner: Owner, own: Sequence[Found], reading: Reading) -> Submission:
    work = pick_work([each.upload for each in own], reading.files)
    last = max(own, key=lambda each: (each.upload.round, each.upload.number))
    late = any(each.label.late for each in own if each.upload.round == last.upload.round)
    if late:
        work.notes.insert(0, "Canvas marks it as late")
    if not owner.platform and len(names := dict.fromkeys(each.name for each in own)) > 1:
        work.notes.insert(0, f"{' and '.join(names)} count as one student's")
    made = Submission(owner.name, owner, work, last.folder, last.name, last.label.upload, late)
    # What went through a platform has the platform's date, whatever its commits claim.
    if owner.platform or not last.upload.node.holds_files or not work.files:
        return made
    try:
        return replace(made, history=read_history(last.upload.node, reading.files, reading.since))
    except Unreadable as error:
        return replace(made, lost_history=f"{last.name} {error}")


def _of_one_name(owner: Owner, own: Sequence[Found], reading: Reading) -> Iterator[Submission]:
    """Folders of one name in two sections are two people's if both answer one lab."""
    sections: dict[str, list[Found]] = defaultdict(list)
    for each in own:
        sections["" if owner.platform else each.section].append(each)
    apart = [_submission(owner, found, reading) for found in sections.values()]
    labs = [lab for each in apart for lab in each.work.edited]
    if len(labs) > len(set(labs)):
        for section, submission in zip(sections, apart, strict=True):
            yield replace(submission, owner=replace(owner, id=section))
    else:
        yield apart[0] if len(apart) == 1 else _submission(owner, own, reading)


def _submissions(found: Sequence[Found], reading: Reading) -> list[Submission]:
    uploads: dict[Owner, list[Found]] = defaultdict(list)
    for upload in found:
        uploads[upload.label.owner].append(upload)
    made = [each for owner, own in uploads.items() for each in _of_one_name(owner, own, reading)]
    namesakes = Counter(each.student for each in made)
    for at, each in enumerate(made):
        if namesakes[each.student] > 1 and each.owner.id:
            made[at] = replace(each, student=f"{each.student} ({each.owner.id})")
    return sorted(made, key=lambda each: (each.student.casefold(), each.student))


def read_class(
    source: Path, reading: Reading, out: Path, warn: Callable[[str], None], student: str = ""
) -> list[Submission]:
    """`out` is passed over if it lies inside. If `source` is one submission, it is `student`'s."""
    if not source.exists():
        raise CourseError(f"there is no folder or zip {source}")
    top = on_disk(source)
    try:
        with ExitStack() as stack:
            layout = Layout(reading.files, reading.prefix, stack, warn)
            is_source = not top.is_folder and top.name.lower().endswith(SOURCES)
            folder = top if is_source else stack.enter_context(opened(top))
            if is_source or layout.is_one_submission(folder.children(follow_links=True)):
                name = student or plain_name(top.name, top.is_folder)[0]
                found = [layout.as_student(folder, name=name)]
            else:
                if folder.path:  # leave the results out before telling a wrapper from a class
                    kept = (n for n in folder.children(True) if n.path and n.path.resolve() != out)
                    folder = replace(folder, path=None, members={str(n.path): n for n in kept})
                found = list(layout.uploads(folder))
            submissions = _submissions(found, reading)
    except Unreadable as error:
        raise CourseError(f"{source} {error}") from error
    if not submissions:
        raise CourseError(f"{source} holds no submissions: no folders, zips or platform downloads")
    if len(folders := Counter(each.folder.strip("/") or "." for each in submissions)) > 1:
        warn(f"students by folder: {', '.join(f'{n} in {name}' for name, n in folders.items())}")
    return submissions
