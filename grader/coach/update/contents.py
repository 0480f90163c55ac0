"""A handout's list of what it gives, by which an update tells the course's files from yours."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from grader.base.files import json_text
from grader.course.labs import CourseError

CONTENTS = "records/contents.json"
# Handouts of release 0.1.0 carry no list. This is the list of one with all five labs.
FIRST_RELEASE = Path(__file__).with_name("contents-0.1.0.json")


@dataclass(frozen=True)
class Contents:
    made: datetime
    files: dict[str, str]  # the id of each, by path; starter/ is the student's, and not listed

    def text(self) -> str:
        return json_text({"made": self.made.isoformat(), "files": self.files})


def file_id(content: bytes) -> str:
    """The start of Git's name for it, so a repository that holds it can hand it back."""
    plain = content.replace(b"\r\n", b"\n")
    return hashlib.sha1(b"blob %d\0%b" % (len(plain), plain)).hexdigest()[:12]


def contents_of(files: Mapping[str, bytes]) -> Contents:
    given = sorted(name for name in files if not name.startswith("starter/"))
    return Contents(datetime.now(UTC), {name: file_id(files[name]) for name in given})


def _may_be_given(name: str) -> bool:
    parts = PurePosixPath(name.lower()).parts
    return parts[0] not in ("/", "starter", ".backup") and not {"..", ".git"} & set(parts)


def parse_contents(text: bytes, where: str) -> Contents:
    try:
        stored = json.loads(text)
        if all(_may_be_given(name) and id.isalnum() for name, id in stored["files"].items()):
            return Contents(datetime.fromisoformat(stored["made"]).astimezone(UTC), stored["files"])
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise CourseError(f"the {CONTENTS} of {where} is damaged")


def own_contents(root: Path) -> Contents:
    path = root / CONTENTS
    return parse_contents((path if path.exists() else FIRST_RELEASE).read_bytes(), "your copy")
