"""Reads a new handout from a folder, a zip or a Git repository."""

import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from grader.coach.update import git
from grader.coach.update.contents import CONTENTS, Contents, parse_contents
from grader.course.labs import CourseError


@dataclass(frozen=True)
class Handout:
    contents: Contents
    files: dict[str, bytes]


def _read(top: Path | zipfile.Path, source: str) -> Handout:
    """Only what it lists: its starter/ may hold someone's answers, and records/ has fresh ones."""
    # A zip often has all in one folder.
    inside = [folder for folder in top.iterdir() if (folder / CONTENTS).is_file()]
    if not (top / CONTENTS).is_file():
        if len(inside) != 1:
            raise CourseError(f"{source} is no new handout, as it has no {CONTENTS}")
        top = inside[0]
    contents = parse_contents((top / CONTENTS).read_bytes(), source)
    files = {name: (top / name).read_bytes() for name in contents.files if (top / name).is_file()}
    # Hidden files are often lost in zipping, and no lab needs them or a page.
    for name in contents.files:
        if name not in files and not name.startswith(".") and not name.endswith(".md"):
            raise CourseError(f"{source} is not whole: it lacks {name}")
    return Handout(contents, files)


def read_repository(address: str) -> Handout:
    with tempfile.TemporaryDirectory() as folder:
        git.clone(address, Path(folder))
        return _read(Path(folder), address)


def read_handout(source: str) -> Handout:
    path = Path(source).expanduser()
    if path.is_file():
        try:
            with zipfile.ZipFile(path) as archive:
                return _read(zipfile.Path(archive), source)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise CourseError(f"{source} cannot be read as a zip: {error}") from error
    if not path.is_dir():
        return read_repository(source)
    is_bare_repository = (path / "HEAD").is_file()
    return read_repository(str(path)) if is_bare_repository else _read(path, source)
