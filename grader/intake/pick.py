"""Takes from one student's uploads the files that a student edits, and nothing else."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.course.labs import Lab
from grader.course.starter import fresh_starter
from grader.intake.names import copy_number
from grader.intake.tree import Node, Unreadable, opened

SOURCE_LIMIT = 1 << 20
ENTRY_LIMIT = 50_000
DEPTH_LIMIT = 30
ZIP_DEPTH_LIMIT = 3
COPY_LIMIT = 100
OTHER_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".7z", ".rar")
SKIPPED = ("build", "venv", "site-packages")
# Beside a starter/ folder, these hold the course's files and not the student's.
NOT_THE_STUDENTS = ("solutions", "labs", "lib", "tests", "sim")


@dataclass
class Work:
    files: dict[str, dict[str, bytes]] = field(default_factory=dict)  # by lab, then by name
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Candidate:
    parts: tuple[str, ...]
    upload: int
    copy: int
    content: bytes

    @property
    def folders(self) -> set[str]:
        return {part.lower() for part in self.parts[:-1]}


def as_source(content: bytes) -> bytes:
    """The same text, whichever editor saved it."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _shown(parts: Sequence[str]) -> str:
    return "/".join(filter(None, parts))


class _Search:
    def __init__(self, labs: Sequence[Lab]) -> None:
        self.labs = labs
        self.found: dict[str, list[Candidate]] = {name: [] for lab in labs for name in lab.files}
        self.notes: list[str] = []
        self.entries = 0

    def visit(self, node: Node, above: tuple[str, ...], upload: int) -> None:
        parts = (*above, node.name)
        self.entries += 1
        try:
            if self.entries > ENTRY_LIMIT:
                self.notes.append(f"only the first {ENTRY_LIMIT} files were looked at")
            elif node.is_folder or node.is_zip:
                self._enter(node, parts, upload)
            else:
                self._take(node, parts, upload)
        except Unreadable as error:
            self.notes.append(f"{_shown(parts)} {error}")

    def _enter(self, node: Node, parts: tuple[str, ...], upload: int) -> None:
        zips = sum(part.lower().endswith(".zip") for part in parts)
        if len(parts) > DEPTH_LIMIT or zips > ZIP_DEPTH_LIMIT:
            raise Unreadable("is nested too deeply")
        with opened(node) as folder:
            if folder.escaping:
                paths = f"paths that lead out of it, such as {folder.escaping[0][:80]}"
                self.notes.append(f"{_shown(parts)} has {paths}; those were ignored")
            for child in folder.children():
                if child.name not in SKIPPED:
                    self.visit(child, parts, upload)

    def _take(self, node: Node, parts: tuple[str, ...], upload: int) -> None:
        if node.name.lower().endswith(OTHER_ARCHIVES):
            raise Unreadable("was not opened: only zips are")
        for wanted, candidates in self.found.items():
            if (copy := copy_number(node.name, wanted)) is not None:
                if len(candidates) >= COPY_LIMIT:
                    raise Unreadable(f"is past the limit of {COPY_LIMIT} copies")
                content = as_source(node.read(SOURCE_LIMIT))
                candidates.append(Candidate(parts, upload, copy, content))
        for given in (lab.folder / node.name for lab in self.labs if lab.name in parts):
            is_check = node.name.startswith("check_") or node.name == "lab.toml"
            if is_check and given.is_file() and not node.is_link:
                if as_source(node.read(SOURCE_LIMIT)) != as_source(given.read_bytes()):
                    self.notes.append(f"{node.name} differs from the course's and was ignored")
                return


def _ranked(lab: Lab, name: str, search: _Search) -> list[Candidate]:
    """The copies of a file that hold the student's work, best first, or else the untouched ones."""
    others = {other.name.lower() for other in search.labs} - {lab.name.lower()}
    mine = [c for c in search.found[name] if not others & {p.lower() for p in c.parts[-2:-1]}]
    for course in {c.parts[:-3] for c in mine if c.parts[-3:-2] == ("starter",)}:
        theirs = {(*course, folder) for folder in NOT_THE_STUDENTS}
        mine = [c for c in mine if c.parts[: len(course) + 1] not in theirs]
    untouched = fresh_starter(lab, name)

    def rank(c: Candidate) -> tuple[int, bool, int, int]:
        # In starter/, the file that make builds; elsewhere, the last one saved or uploaded.
        in_place = "starter" in c.folders and c.copy == 0
        return c.upload, in_place, c.copy, -len(c.parts)

    return sorted([c for c in mine if c.content != untouched] or mine, key=rank, reverse=True)


def pick_work(uploads: Sequence[tuple[Node, int]], labs: Sequence[Lab]) -> Work:
    """Each upload comes with a number that is higher if it is later."""
    search, work = _Search(labs), Work()
    for node, upload in uploads:
        search.visit(node, (), upload)
    work.notes = list(dict.fromkeys(search.notes))[:10]
    for lab in labs:
        ranked = {name: _ranked(lab, name, search) for name in lab.files}
        if not any(ranked.values()):
            continue
        files = work.files[lab.name] = {}
        for name, copies in ranked.items():
            files[name] = copies[0].content if copies else fresh_starter(lab, name)
            if not copies:
                work.notes.append(f"{name} is missing, so the starter's was used")
            elif versions := len({copy.content for copy in copies}) - 1:
                chosen = _shown(copies[0].parts)
                work.notes.append(f"of {versions + 1} versions of {name}, {chosen} was graded")
    return work
