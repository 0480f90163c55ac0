"""Finds the students' uploads in a download, through wrappers, sections and repeated downloads."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from enum import IntEnum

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
COPY_OF = re.compile(r"(?i)(.+?)[ _-]+(?:copy|(\d))")
ROUNDS = 100  # a student's second upload is earlier than their first in a second download


class Holds(IntEnum):
    WORK = 0  # one student's
    NAMES = 1  # only folders that could be people's
    RIVALS = 2  # such folders, of which two answer the same lab
    A_CLASS = 3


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

    def _is_part(self, node: Node) -> bool:
        return node.name == "starter" or any(
            node.name == file.lab.name or copy_number(node.name, file.name) is not None
            for file in self.files
        )

    def _person(self, node: Node, parent: str = "") -> str:
        """What in its name could be a person's: nothing in ada/ada_v2 or in lab1-final."""
        known = PARTS | self.course_words | set(words(parent))
        pieces = re.findall(r"[^\W_]+", plain_name(node.name, node.is_folder)[0].casefold())
        kept = [each for each in pieces if each.isdigit() or not set(words(each)) <= known]
        return " ".join(kept) if node.holds_files and (kept == pieces or words(str(kept))) else ""

    def is_one_submission(self, children: Sequence[Node]) -> bool:
        if {"starter", "Makefile"} <= {child.name for child in children}:
            return True
        others = (child for child in children if not self._is_part(child))
        return any(map(self._is_part, children)) and not any(map(self._person, others))

    def _share_a_lab(self, nodes: Iterable[Node]) -> bool:
        labs: set[str] = set()
        for node in nodes:
            own = pick_work([Upload(node)], self.files).files
            if labs & own.keys():
                return True
            labs |= own.keys()
        return False

    def _holds(self, node: Node, depth: int, expected: bool) -> Holds:
        """A class is `expected` in what lies alone in a download, or is named like a class."""
        is_named = _names_a_class(node)
        expected |= is_named
        with suppress(Unreadable), opened(node) as folder:
            children = folder.children()
            owners = {label.owner for child in children if (label := platform_label(child.name))}
            # One file of a student's may be named like Canvas's by chance.
            is_sure = expected or not node.is_folder or any(o.platform == "moodle" for o in owners)
            if len(owners) > 1 or (owners and is_sure):
                return Holds.A_CLASS
            has_work = any(map(self._is_part, children)) and not expected
            if depth > DEPTH_LIMIT or has_work or self.is_one_submission(children):
                return Holds.WORK
            people = {self._person(child, node.name): child for child in children}
            only_people = bool(people) and people.pop("", None) is None
            if (len(people) > 1 and expected) or (only_people and is_named):
                return Holds.A_CLASS
            named = [child for name, child in people.items() if not re.fullmatch(r"\d\d?", name)]
            if len(named) > 1 and self._share_a_lab(named):
                return Holds.RIVALS
            holders = [child for child in children if child.holds_files]
            inner = (self._holds(c, depth + 1, expected and len(holders) == 1) for c in holders)
            if (most := max(inner, default=Holds.WORK)) > Holds.NAMES:
                return most
            return Holds.NAMES if only_people else Holds.WORK
        return Holds.WORK

    def _sections(self, holders: Sequence[Node], depth: int) -> list[bool]:
        """Which hold a class. Where that is unclear, the folders beside them decide."""
        holds = [self._holds(node, depth, len(holders) == 1) for node in holders]
        likely, plain = sum(each > Holds.NAMES for each in holds), holds.count(Holds.WORK)
        is_split = 2 * likely >= len(holds) and (likely > 1 or not plain)
        for node, each in zip(holders, holds, strict=True):
            if each == Holds.RIVALS and not is_split:
                self.warn(f"{node.name} is taken for one student; if it is more, grade it alone")
        return [each >= (Holds.NAMES if is_split else Holds.A_CLASS) for each in holds]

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
        names = {plain_name(node.name, node.is_folder)[0] for node in holders}
        for node, is_section in zip(holders, self._sections(holders, path.count("/")), strict=True):
            if not is_section:
                yield self.as_student(node, path, round)
                continue
            name, again = plain_name(node.name, node.is_folder)
            if (copy := COPY_OF.fullmatch(name)) and copy[1] in names:
                name, again = copy[1], int(copy[2] or 1)
            later = ROUNDS * (again + ("late" in words(name)))
            inner = self.stack.enter_context(opened(node))
            yield from self.uploads(inner, f"{path}/{name}", round + later)
