"""The three kinds of course folder: the installed one, a user's, and one to build in."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from warplab.contents import course_files

PACKAGE = Path(__file__).resolve().parent
# In a checkout, and so in an editable install, the course lies around the package.
INSTALLED = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent


class Refusal(Exception):
    """Ends a command with one line, and status 2."""


def run_command(name: str, main: Callable[[], int]) -> NoReturn:
    try:
        if sys.platform != "linux":
            raise Refusal("this needs Linux: use WSL on Windows, and a container on macOS")
        sys.exit(main())
    except (Refusal, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def find_course() -> Path:
    """The one that holds the current folder."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "grader" / "run_all.sh").is_file() and (folder / "labs").is_dir():
            return folder
    raise Refusal("this is not inside a course folder; make one with: warplab new DIR")


def require_free(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder} is there already, and is not an empty folder")


def _installed_files() -> dict[Path, bytes]:
    paths = {name: INSTALLED / name for name in course_files(INSTALLED)}
    paths |= {Path("warplab", path.name): path for path in sorted(PACKAGE.glob("*.py"))}
    return {name: path.read_bytes() for name, path in paths.items()}


def copy_course(to: Path) -> None:
    """A wheel keeps no links, and an installer need not keep run bits, so both are made anew."""
    for name, content in _installed_files().items():
        copy = to / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        if content.startswith(b"#!"):
            copy.chmod(copy.stat().st_mode | 0o111)
    for lab in to.glob("labs/[0-9][0-9]_*/"):
        with suppress(OSError):  # nothing depends on them, and some file systems have none
            (lab / "starter").symlink_to(f"../../starter/{lab.name}")
            (lab / "solution").symlink_to(f"../../solutions/{lab.name}")


def fill(folder: Path, write: Callable[[Path], None]) -> None:
    """`write` makes a draft. An empty folder is not replaced, as a shell may be in it."""
    there = folder.is_dir()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".new-", dir=folder if there else folder.parent
    ) as name:
        draft = Path(name, "course")
        write(draft)
        if there:
            for part in list(draft.iterdir()):
                part.rename(folder / part.name)
        else:
            draft.rename(folder)


def workshop() -> Path:
    """A copy in the user's cache, as the installed files may be read-only."""
    digest = hashlib.sha256()
    for name, content in _installed_files().items():
        digest.update(os.fsencode(name) + content)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = cache / "warplab" / digest.hexdigest()[:16]
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            copy_course(Path(draft, "course"))
            try:
                Path(draft, "course").rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another command was quicker
                    raise
    return folder


def make_command(course: Path, *words: str) -> list[str]:
    if not shutil.which("make"):
        raise Refusal("there is no make. On Debian or Ubuntu: sudo apt install make g++")
    return ["make", "--no-print-directory", "-C", str(course), *words]


def make_quietly(course: Path, *words: str) -> bool:
    """For a build that the user did not ask for, and so keeps off stdin and stdout."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = make_command(course, "-s", f"-j{os.cpu_count() or 1}", *words)
    made = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    return made.returncode == 0


def become(command: list[str]) -> NoReturn:
    # Python ignores these, and a program that it starts would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)
