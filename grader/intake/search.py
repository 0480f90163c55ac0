"""Looks through one student's uploads for all that could be a lab's file."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.intake.names import copy_number
from grader.intake.recognise import HEADERS, SOURCES, LabFile, by_content, may_be_source
from grader.intake.tree import Node, Unreadable, is_archive, opened

SOURCE_LIMIT = 1 << 20
TEXT_LIMIT = 32 << 20  # of all the sources that are read
ENTRY_LIMIT = 50_000
DEPTH_LIMIT = 30
ARCHIVE_DEPTH_LIMIT = 3
SKIPPED = ("build", "venv", "site-packages")
# Beside a starter/ folder, these hold the course's files and not the student's.
THE_COURSES = {"solutions", "labs", "lib", "tests", "sim", "grader", "bench", "records", "mk"}
THE_COURSES |= {"docs", "datasets", "requirements", "warplab"}


@dataclass(frozen=True)
class Upload:
    node: Node
    round: int = 0  # a later round replaces an earlier
    number: int = 0  # within a round, a higher one was sent later


@dataclass(frozen=True)
class Source:
    parts: tuple[str, ...]
    upload: Upload
    content: bytes

    @property
    def path(self) -> str:
        return shown(self.parts)


def shown(parts: Sequence[str]) -> str:
    return "/".join(filter(None, parts))


def as_source(content: bytes) -> bytes:
    """The same text, whichever editor saved it."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = content.decode("utf-16", "replace").encode()
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


class Search:
    def __init__(self, files: Sequence[LabFile], uploads: Sequence[Upload]) -> None:
        self.files = files
        self.found: dict[tuple[str, str], list[Source]] = {(f.lab.name, f.name): [] for f in files}
        self.others: list[Source] = []  # sources that are no lab's file, such as headers
        self.seen: list[str] = []
        self.notes: list[str] = []
        self.unread: list[tuple[int, str]] = []  # an upload's round, and what could not be read
        self.entries = self.text = 0
        for upload in uploads:
            self._visit(upload.node, (), upload)

    def _visit(self, node: Node, above: tuple[str, ...], upload: Upload) -> None:
        parts = (*above, node.name)
        self.entries += 1
        try:
            if self.entries > ENTRY_LIMIT or self.text > TEXT_LIMIT:
                limits = f"{ENTRY_LIMIT} files or {TEXT_LIMIT >> 20} MiB of sources"
                self.unread.append((upload.round, f"only the first {limits} were looked at"))
            elif node.holds_files:
                self._enter(node, parts, upload)
            else:
                self.seen.append(shown(parts))
                self._take(node, parts, upload)
        except Unreadable as error:
            self.seen.append(shown(parts))
            self.unread.append((upload.round, f"{shown(parts)} {error}"))

    def _enter(self, node: Node, parts: tuple[str, ...], upload: Upload) -> None:
        if len(parts) > DEPTH_LIMIT or sum(map(is_archive, parts)) > ARCHIVE_DEPTH_LIMIT:
            raise Unreadable("is nested too deeply")
        with opened(node) as folder:
            if folder.escaping:
                paths = f"paths that lead out of it, such as {folder.escaping[0][:80]}"
                self.unread.append(
                    (upload.round, f"{shown(parts)} has {paths}; those were ignored")
                )
            children = folder.children()
            is_course = any(child.name == "starter" and child.is_folder for child in children)
            for child in children:
                if is_course and child.name == "labs":
                    self._compare_checks(child)
                theirs = is_course and child.name in THE_COURSES
                if child.name not in SKIPPED and not theirs:
                    self._visit(child, parts, upload)

    def _compare_checks(self, labs: Node) -> None:
        folders = {file.lab.name: file.lab.folder for file in self.files}
        for folder in (child for child in labs.children() if child.name in folders):
            for node in folder.children():
                given = folders[folder.name] / node.name
                is_check = node.name.startswith("check_") or node.name == "lab.toml"
                if not is_check or not given.is_file() or node.is_link:
                    continue
                if as_source(node.read(SOURCE_LIMIT)) != as_source(given.read_bytes()):
                    self.notes.append(f"{node.name} differs from the course's and was ignored")

    def _take(self, node: Node, parts: tuple[str, ...], upload: Upload) -> None:
        named = [file for file in self.files if copy_number(node.name, file.name) is not None]
        is_source = node.name.lower().endswith((*SOURCES, *HEADERS))
        if not (named or is_source or (may_be_source(node.name) and node.size <= SOURCE_LIMIT)):
            return
        try:
            source = Source(parts, upload, as_source(node.read(SOURCE_LIMIT)))
        except Unreadable:
            if named or is_source:
                raise
            return  # most likely a program that was built
        self.text += len(source.content)
        files = self._whose(source, named)
        for file in files:
            self.found[file.lab.name, file.name].append(source)
        if is_source and not files:
            self.others.append(source)

    def _whose(self, source: Source, named: list[LabFile]) -> list[LabFile]:
        """Its name decides, unless its POINTs are another file's. Labs may share a file name."""
        if len(named) > 1:
            folder = [part.lower() for part in source.parts[-2:-1]]
            named = [file for file in named if [file.lab.name.lower()] == folder] or named
        if meant := by_content(named, source.path, source.content):
            return meant
        meant = by_content(self.files, source.path, source.content)
        return meant if len(meant) == 1 else named
