"""What an update asks of Git. It only reads a student's repository, and makes no commit."""

import shutil
import subprocess
from pathlib import Path

from grader.course.labs import CourseError


def _ask(root: Path, *words: str) -> bytes | None:
    """None if there is no answer, no repository or no Git."""
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    done = subprocess.run(["git", *words], cwd=root, capture_output=True)
    return None if done.returncode else done.stdout


def remote_address(root: Path) -> str | None:
    """A fork's or a template's `origin` is the student's own, so `upstream` goes first."""
    names = (_ask(root, "remote") or b"").decode().split()
    for name in ("upstream", "origin", *names):
        if address := _ask(root, "remote", "get-url", "--", name):
            return address.decode().strip()
    return None


def has_conflicts(root: Path) -> bool:
    return bool(_ask(root, "ls-files", "--unmerged"))


def stored_file(root: Path, id: str) -> bytes | None:
    return _ask(root, "cat-file", "blob", id)


def clone(address: str, to: Path) -> None:
    if not shutil.which("git"):
        raise CourseError(f"{address} is no folder or zip, and there is no git to fetch it")
    depth = [] if Path(address).exists() else ["--depth=1"]
    command = ["git", "clone", "--quiet", *depth, "--", address, str(to)]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        raise CourseError(f"{address} is no folder or zip, and git says:\n{done.stderr.strip()}")
