"""Reads a student's Git repository. No Git command runs, and none of its settings is read."""

import io
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from dulwich import errors
from dulwich.objects import Commit, ObjectID, Tree
from dulwich.repo import Repo

from grader.intake.pick import Work, pick_work
from grader.intake.recognise import LabFile
from grader.intake.search import DEPTH_LIMIT, ENTRY_LIMIT, Upload
from grader.intake.tree import ARCHIVE_ERRORS, ARCHIVE_LIMIT, Node, Unreadable, opened

COMMIT_LIMIT = 500
COPIED = ("HEAD", "objects", "refs", "packed-refs", "shallow")
GIT_ERRORS = (errors.NotGitRepository, errors.FileFormatException, errors.ChecksumMismatch)
DAMAGE = (*ARCHIVE_ERRORS, *GIT_ERRORS, errors.ApplyDeltaError, KeyError, AssertionError)


@dataclass(frozen=True)
class Snapshot:
    commit: str
    date: datetime
    work: Work
    is_first: bool  # no commit came before it


def _copy(node: Node, path: Path, room: int) -> int:
    """Returns the room that is left."""
    if node.is_folder and node.name != "info":  # which may name objects elsewhere
        path.mkdir()
        for child in node.children():
            room = _copy(child, path / child.name, room)
    elif node.opener:
        if (room := room - node.size) < 0:
            raise Unreadable(f"is larger than {ARCHIVE_LIMIT >> 30} GiB")
        with node.opener() as source, open(path, "wb") as copy:
            shutil.copyfileobj(source, copy)
    return room


@contextmanager
def _git_folder(node: Node, depth: int = 0) -> Iterator[Node | None]:
    with opened(node) as folder:
        git = next((c for c in folder.all_children() if c.name == ".git" and c.is_folder), None)
        children = folder.children()
        if git or depth > 2 or len(children) != 1 or not children[0].is_folder:
            yield git
        else:
            with _git_folder(children[0], depth + 1) as inner:
                yield inner


def _tree(repository: Repo, top: ObjectID, name: str) -> Node:
    def read(blob: ObjectID) -> io.BytesIO:
        return io.BytesIO(repository[blob].as_raw_string())

    root = Node(name, is_folder=True)
    waiting, count = [(root, top, 0)], 0
    while waiting and count <= ENTRY_LIMIT:
        folder, sha, depth = waiting.pop()
        tree = repository[sha]
        assert isinstance(tree, Tree)
        for path, mode, entry in tree.items():
            node = Node(path.decode(errors="replace"), stat.S_ISDIR(mode), stat.S_ISLNK(mode))
            folder.members[node.name], count = node, count + 1
            if stat.S_ISREG(mode):
                node.opener = partial(read, entry)
            elif node.is_folder and depth <= DEPTH_LIMIT:
                waiting.append((node, entry, depth + 1))
    return root


def _snapshots(
    repository: Repo, name: str, files: Sequence[LabFile], since: datetime | None
) -> Iterator[Snapshot]:
    sha, cut_off = repository.head(), repository.get_shallow()
    for _ in range(COMMIT_LIMIT):
        commit = repository[sha]
        assert isinstance(commit, Commit)
        date = datetime.fromtimestamp(commit.commit_time, UTC)
        work = pick_work([Upload(_tree(repository, commit.tree, name))], files)
        yield Snapshot(sha.decode(), date, work, is_first=not commit.parents)
        if since is None or date <= since or not commit.parents or sha in cut_off:
            return
        sha = commit.parents[0]


def read_history(node: Node, files: Sequence[LabFile], since: datetime | None) -> list[Snapshot]:
    """Oldest first, from the last commit that is not after `since`, or else just the last one.

    Empty if this is not a repository. Raises Unreadable if it is a damaged one.
    """
    with _git_folder(node) as git, tempfile.TemporaryDirectory() as folder:
        if git is None:
            return []
        try:
            room = ARCHIVE_LIMIT
            for child in (child for child in git.children() if child.name in COPIED):
                room = _copy(child, Path(folder, child.name), room)
            Path(folder, "refs").mkdir(exist_ok=True)
            with Repo(folder, bare=True) as repository:
                return list(_snapshots(repository, node.name, files, since))[::-1]
        except DAMAGE as error:
            raise Unreadable("has no commits that can be read") from error
