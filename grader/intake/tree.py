"""Folders and archives, also nested, as one kind of tree. Nothing is unpacked by name."""

import errno
import lzma
import os
import shutil
import stat
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

ARCHIVE_LIMIT = 1 << 30  # for a zip inside an archive, and for all that a tar holds
TAR_ENTRY_LIMIT = 200_000
TARS = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2")
NOT_OPENED = (".7z", ".rar", ".gz", ".xz", ".bz2", ".zst", ".zipx", ".bundle")
# What reading a damaged, encrypted or exotic archive can raise.
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
ARCHIVE_ERRORS = (*DAMAGE, tarfile.TarError, RuntimeError, OverflowError)
CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini")


class Unreadable(Exception):
    """Says what is wrong with a file, as the end of a sentence that starts with its name."""


@dataclass
class Node:
    name: str
    is_folder: bool = False
    is_link: bool = False
    size: int = 0
    path: Path | None = None  # where it is on disk, unless it is in a zip
    opener: Callable[[], IO[bytes]] | None = None
    members: dict[str, "Node"] = field(default_factory=dict)
    escaping: list[str] = field(default_factory=list)  # of an opened zip: paths that lead out of it

    @property
    def holds_files(self) -> bool:
        return self.is_folder or is_archive(self.name)

    def all_children(self, follow_links: bool = False) -> list["Node"]:
        if not self.path or not self.is_folder:
            return list(self.members.values())
        try:
            return [on_disk(path, follow_links) for path in self.path.iterdir()]
        except OSError as error:
            raise Unreadable(f"cannot be read ({error.strerror})") from error

    def children(self, follow_links: bool = False) -> list["Node"]:
        """Less what is hidden, and what tools leave behind."""
        nodes = self.all_children(follow_links)
        kept = (n for n in nodes if not n.name.startswith(".") and n.name not in CLUTTER)
        return sorted(kept, key=lambda node: node.name)

    def read(self, limit: int) -> bytes:
        if self.opener is None:
            raise Unreadable("is a link or a special file")
        try:
            with self.opener() as file:
                content = file.read(limit + 1)
        except NotImplementedError as error:
            raise Unreadable("is packed in a way that is not opened, such as Deflate64") from error
        except ARCHIVE_ERRORS as error:
            raise Unreadable("is damaged, encrypted or unreadable") from error
        if len(content) > limit:
            raise Unreadable(f"is larger than {limit >> 20} MiB")
        return content


def is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", *TARS, *NOT_OPENED))


def _tidy(name: str) -> str:
    """macOS stores an accent apart from its letter; a name on disk need not be UTF-8 at all."""
    name = unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
    return "".join(c if unicodedata.category(c) != "Cc" else " " for c in name)


def on_disk(path: Path, follow_link: bool = True) -> Node:
    about = path.stat() if follow_link and path.exists() else path.lstat()
    mode = about.st_mode
    opener = (lambda: path.open("rb")) if stat.S_ISREG(mode) else None
    name = _tidy(Path(os.path.abspath(path)).name)
    return Node(name, stat.S_ISDIR(mode), stat.S_ISLNK(mode), about.st_size, path, opener)


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS and Info-ZIP write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return _tidy(name).replace("\\", "/")


def _zip_tree(name: str, archive: zipfile.ZipFile) -> Node:
    top = Node(name, is_folder=True)
    for member in archive.infolist():
        path = _member_name(member)
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if ".." in parts:
            top.escaping.append(path)
            continue
        node = top
        for part in parts:
            node.is_folder = True
            node = node.members.setdefault(part, Node(part, is_folder=True))
        if parts and not path.endswith("/") and not node.members:
            node.is_folder, node.size = False, member.file_size
            node.is_link = stat.S_ISLNK(member.external_attr >> 16)
            node.opener = None if node.is_link else partial(archive.open, member)
    return top


def _repack(packed: IO[bytes], copy: IO[bytes]) -> None:
    """A tar can be read only from its start, so it is made a zip. Links are left out."""
    with tarfile.open(fileobj=packed, mode="r|*") as tar, zipfile.ZipFile(copy, "w") as archive:
        for count, member in enumerate(tar):
            if member.offset_data + member.size > ARCHIVE_LIMIT or count > TAR_ENTRY_LIMIT:
                raise Unreadable(f"holds over {ARCHIVE_LIMIT >> 30} GiB or {TAR_ENTRY_LIMIT} files")
            name = _tidy(member.name)
            is_plain = member.isfile() and not member.issparse() and name not in archive.NameToInfo
            if is_plain and (content := tar.extractfile(member)):
                with archive.open(name, "w") as entry:
                    shutil.copyfileobj(content, entry)


@contextmanager
def opened(node: Node) -> Iterator[Node]:
    """A folder as it is, or an archive as a folder whose files can be read until the block ends."""
    if node.is_folder:
        yield node
        return
    is_tar = node.name.lower().endswith(TARS)
    if not is_tar and node.name.lower().endswith(NOT_OPENED):
        raise Unreadable("was not opened: only zip and tar files are")
    if not node.path and node.size > ARCHIVE_LIMIT:
        raise Unreadable(f"is larger than {ARCHIVE_LIMIT >> 30} GiB")
    if node.opener is None:
        raise Unreadable("is a link or a special file")
    in_place = None if is_tar else node.path
    with tempfile.TemporaryFile() as copy:
        try:
            if not in_place:
                with node.opener() as packed:
                    (_repack if is_tar else shutil.copyfileobj)(packed, copy)
            archive = zipfile.ZipFile(in_place or copy)
        except ARCHIVE_ERRORS as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            kind = "tar" if is_tar else "zip"
            raise Unreadable(f"is damaged, encrypted or not a {kind}") from error
        with archive:
            yield _zip_tree(node.name, archive)
