"""Tells whose each thing in a class's folder or zip is."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.labs import CourseError, Lab
from grader.intake.names import Label, Owner, copy_number, plain_label, platform_label
from grader.intake.pick import OTHER_ARCHIVES, Work, pick_work
from grader.intake.tree import Node, Unreadable, on_disk, opened

WRAPPER_LIMIT = 4


@dataclass(frozen=True)
class Submission:
    student: str  # unique in the class
    owner: Owner
    work: Work


def _holds_work(node: Node) -> bool:
    return node.is_folder or node.name.lower().endswith((".zip", *OTHER_ARCHIVES))


def _is_one_submission(children: list[Node], labs: Sequence[Lab]) -> bool:
    def is_part(node: Node) -> bool:
        named = node.name == "starter" or any(node.name == lab.name for lab in labs)
        files = (name for lab in labs for name in lab.files)
        return named or any(copy_number(node.name, name) is not None for name in files)

    if {"starter", "Makefile"} <= {child.name for child in children}:
        return True
    return any(map(is_part, children)) and not any(
        _holds_work(child) and not is_part(child) for child in children
    )


def _class_folder(node: Node, labs: Sequence[Lab], stack: ExitStack, depth: int) -> Node | None:
    """The folder, perhaps inside wrappers, that plainly holds a class."""
    folder = stack.enter_context(opened(node))
    children = folder.children(follow_links=depth == 0)
    holders = [child for child in children if _holds_work(child)]
    if _is_one_submission(children, labs):
        return None
    if len(holders) > 1 or any(platform_label(child.name) for child in children):
        return folder
    if holders and depth < WRAPPER_LIMIT:
        with suppress(Unreadable):
            if inner := _class_folder(holders[0], labs, stack, depth + 1):
                inner.escaping += folder.escaping
                return inner
    return None


def _labelled(folder: Node, prefix: str, warn: Callable[[str], None]) -> list[tuple[Label, Node]]:
    labelled = []
    named = [(child, platform_label(child.name)) for child in folder.children(follow_links=True)]
    # Canvas numbers each file, so lab_3_1_ada.zip and lab_3_1_bo.zip are not named by it.
    uploads = Counter((label.upload, child.is_folder) for child, label in named if label)
    for child, label in named:
        if label and (not label.upload or uploads[label.upload, child.is_folder] == 1):
            labelled.append((label, replace(child, name=label.file)))
        elif _holds_work(child):
            labelled.append((plain_label(child.name, child.is_folder, prefix), child))
        else:
            warn(f"{child.name} is not a folder or a zip and names no student; it was ignored")
    for path in folder.escaping:
        warn(f"{path} leads out of the zip; it was ignored")
    return labelled


def _submissions(labelled: list[tuple[Label, Node]], labs: Sequence[Lab]) -> list[Submission]:
    uploads: dict[Owner, list[tuple[Label, Node]]] = {}
    for label, node in labelled:
        uploads.setdefault(label.owner, []).append((label, node))
    namesakes = Counter(owner.name for owner in uploads)
    submissions = []
    for owner, own in uploads.items():
        work = pick_work([(node, label.upload) for label, node in own], labs)
        if any(label.late for label, _ in own):
            work.notes.insert(0, "Canvas marks it as late")
        if not owner.platform and len(own) > 1:
            work.notes.insert(0, f"{' and '.join(n.name for _, n in own)} count as one student's")
        unique = namesakes[owner.name] == 1 or not owner.id
        student = owner.name if unique else f"{owner.name} ({owner.id})"
        submissions.append(Submission(student, owner, work))
    return sorted(submissions, key=lambda each: (each.student.casefold(), each.student))


def read_class(
    source: Path, labs: Sequence[Lab], prefix: str, out: Path, warn: Callable[[str], None]
) -> list[Submission]:
    """`prefix` is taken off students' names; `out` is passed over if it lies inside."""
    if not source.exists():
        raise CourseError(f"there is no folder or zip {source}")
    top = on_disk(source)
    try:
        with ExitStack() as stack:
            folder = stack.enter_context(opened(top))
            if _is_one_submission(folder.children(follow_links=True), labs):
                labelled = [(plain_label(top.name, top.is_folder, prefix), folder)]
            else:
                if folder.path:  # leave the results out before telling a wrapper from a class
                    kept = (n for n in folder.children(True) if n.path and n.path.resolve() != out)
                    folder = replace(folder, path=None, members={str(n.path): n for n in kept})
                folder = _class_folder(folder, labs, stack, 0) or folder
                labelled = _labelled(folder, prefix, warn)
            submissions = _submissions(labelled, labs)
    except Unreadable as error:
        raise CourseError(f"{source} {error}") from error
    if not submissions:
        raise CourseError(f"{source} holds no submissions: no folders, zips or platform downloads")
    return submissions
