"""Finds the students' uploads in a download, through wrappers, sections and repeated downloads."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from grader.intake.names import Label, Owner, copy_number, plain_name, platform_label, words
from grader.intake.pick import SHELVED, pick_work
from grader.intake.recognise import SOURCES, LabFile
from grader.intake.search import Upload
from grader.intake.tree import Node, Unreadable, opened

DEPTH_LIMIT = 5
# What people call the parts and versions of their own work.
PARTS = {"starter", "src", "source", "code", "lab", "labs", "part", "point", "task", "v", "version"}
PARTS |= {"new", "final", "latest", "first", "second", "try", "attempt", "work", "my", "project"}
PARTS |= {"solution", "solutions", "answers", "include", "test", "tests", "docs", "report", "build"}
PARTS |= {"fixed", "main", "master", "cuda", "files", "data", "results", "images", *SHELVED}
# And what they call a download, or a part of a class.
DOWNLOADS = {"submissions", "downloads", "download", "batch", "late", "week", "lab", "hw"}
DOWNLOADS |= {"homework", "assignment"}
SECTION = re.compile(r"(?i)(?:sec|section|class|cohort|tutorial)[\W_]*[a-z]?\d*")
ROUNDS = 100  # a student's second upload is earlier than their first in a second download


def _names_a_download(name: str) -> bool:
    own = set(words(name))
    return "submissions" in own or (bool(own) and own <= DOWNLOADS)


def _names_a_class(node: Node) -> bool:
    name = plain_name(node.name, node.is_folder)[0]
    return _names_a_download(name) or bool(SECTION.fullmatch(name))


@dataclass(frozen=True)
class Found:
    label: Label
    upload: Upload
    name: str  # as it stands in the download
    folder: str  # the section or download that it is in

    @property
    def section(self) -> str:
        """Less the folders that only say which download it is."""
        return "/".join(p for p in self.folder.split("/") if p and not _names_a_download(p))


class Layout:
    """Archives that hold a class stay open until `stack` ends."""

    def __init__(
        self, files: Sequence[LabFile], prefix: str, stack: ExitStack, warn: Callable[[str], None]
    ) -> None:
        self.files = files
        self.prefix = prefix
        self.stack = stack
        self.warn = warn
        names = " ".join(f"{file.lab.name} {file.name}" for file in files)
        self.course_words = {"lab", *words(names)}

    def is_one_submission(self, children: Sequence[Node]) -> bool:
        def is_part(node: Node) -> bool:
            return node.name == "starter" or any(
                node.name == file.lab.name or copy_number(node.name, file.name) is not None
                for file in self.files
            )

        if {"starter", "Makefile"} <= {child.name for child in children}:
            return True
        others = (child for child in children if child.holds_files and not is_part(child))
        return any(map(is_part, children)) and not any(map(self._may_be_a_name, others))

    def _may_be_a_name(self, node: Node, parent: str = "") -> bool:
        own = set(words(plain_name(node.name, node.is_folder)[0]))
        if rest := own - PARTS - self.course_words:
            return not rest <= set(words(parent))
        return not own

    def _share_a_lab(self, nodes: Sequence[Node]) -> bool:
        labs: set[str] = set()
        for node in nodes:
            own = pick_work([Upload(node)], self.files).files
            if labs & own.keys():
                return True
            labs |= own.keys()
        return False

    def _likeness(self, node: Node, depth: int, expected: bool) -> int:
        """2 if it holds a class, 1 if it may, 0 if it is one student's."""
        expected = expected or _names_a_class(node)
        try:
            with opened(node) as folder:
                children = folder.children()
                owners = {label.owner for c in children if (label := platform_label(c.name))}
                if len(owners) > (not expected):
                    return 2
                if depth > DEPTH_LIMIT or self.is_one_submission(children):
                    return 0
                holders = [child for child in children if child.holds_files]
                named = [child for child in holders if self._may_be_a_name(child, node.name)]
                alone = expected and len(holders) == 1
                inner = (self._likeness(child, depth + 1, alone) for child in holders)
                if len(named) > 1 and (expected or self._share_a_lab(named)):
                    return 1 + expected
                return max(inner, default=0)
        except Unreadable:
            return 0

    def _wraps_a_student(self, node: Node) -> bool:
        try:
            with opened(node) as folder:
                children = folder.children()
                return len(children) == 1 and (
                    children[0].holds_files and self._may_be_a_name(children[0], node.name)
                )
        except Unreadable:
            return False

    def _sections(self, holders: Sequence[Node], depth: int) -> list[Node]:
        """Folders that only may hold a class are taken to if none beside them is a student's."""
        likeness = [self._likeness(node, depth, len(holders) == 1) for node in holders]
        if not any(likeness):
            return []
        wraps = [self._wraps_a_student(node) for node in holders]
        all_alike = all(like or wrap for like, wrap in zip(likeness, wraps, strict=True))
        return [
            node
            for node, like, wrap in zip(holders, likeness, wraps, strict=True)
            if all_alike or like == 2 or ((like or wrap) and _names_a_class(node))
        ]

    def _loose_owner(self, node: Node) -> str:
        """Whose hello_jsmith.cu is."""
        if not node.name.lower().endswith(SOURCES):
            return ""
        pieces = re.split(r"([\W_]+)", plain_name(node.name, False)[0])
        kept = (p for p in pieces if not words(p) or not set(words(p)) <= self.course_words)
        return re.sub(r"^[\W_]+|[\W_]+$", "", "".join(kept))

    def as_student(self, node: Node, folder: str = "", round: int = 0, name: str = "") -> Found:
        stem, again = plain_name(node.name, node.is_folder)
        name = name or stem
        label = Label(Owner(name.removeprefix(self.prefix) or name), node.name)
        return Found(label, Upload(node, round + again), node.name, folder)

    def uploads(self, folder: Node, path: str = "", round: int = 0) -> Iterator[Found]:
        """`round` is higher in a later copy of a download."""
        labels = [(child, platform_label(child.name)) for child in folder.children(not path)]
        # Canvas numbers each file, so lab_3_1_ada.zip and lab_3_1_bo.zip are not named by it.
        numbers = Counter((label.upload, child.is_folder) for child, label in labels if label)
        holders = []
        for child, label in labels:
            if label and (not label.upload or numbers[label.upload, child.is_folder] == 1):
                upload = Upload(replace(child, name=label.file), round, label.upload)
                yield Found(label, upload, child.name, path)
            elif child.holds_files:
                holders.append(child)
            elif name := self._loose_owner(child):
                yield self.as_student(child, path, round, name)
            else:
                self.warn(f"{child.name} is no student's folder, archive or source; it was ignored")
        for escaping in folder.escaping:
            self.warn(f"{escaping} leads out of its archive; it was ignored")
        sections = self._sections(holders, path.count("/"))
        for node in holders:
            if any(node is section for section in sections):
                name, again = plain_name(node.name, node.is_folder)
                inner = self.stack.enter_context(opened(node))
                later = ROUNDS * (again + ("late" in words(name)))
                yield from self.uploads(inner, f"{path}/{name}", round + later)
            else:
                yield self.as_student(node, path, round)
