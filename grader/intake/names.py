"""What the names of downloaded files say about their owner, and about being a later copy."""

import re
from dataclasses import dataclass

CANVAS = re.compile(r"(?P<name>\w*?)(?:_LATE)?_(?P<id>[1-9]\d*)_(?P<upload>[1-9]\d*)_(?P<file>.+)")
CANVAS_ANONYMOUS = re.compile(r"(?:LATE_)?anon_(?P<id>[^\W_]+)_(?P<upload>\d+)_(?P<file>.+)")
CANVAS_TEXT = re.compile(r"(?P<name>\w*?)(?:_LATE)?_(?P<id>\d+)_(?P<file>(?:text|link)\.html)")
# Those who are in no group hand in as "Default group", which has no id.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# "x (2)", "x(2)", "x-2", "x_2", "x 2", "x copy", "x - Copy (2)"
COPY = re.compile(r"(?:[ _-]*(?P<word>copy))?(?:[ _-]?\((?P<n>\d+)\)|[ _-](?P<m>\d+))?")


@dataclass(frozen=True)
class Owner:
    name: str
    platform: str = ""  # "canvas" or "moodle", which `id` belongs to
    id: str = ""  # with no platform, the folder that tells two of one name apart


@dataclass(frozen=True)
class Label:
    owner: Owner
    file: str  # its name before the platform renamed it
    upload: int = 0  # Canvas's number for the file; higher is later
    late: bool = False


def platform_label(name: str) -> Label | None:
    if match := MOODLE.fullmatch(name):
        return Label(Owner(match["name"], "moodle", match["id"] or ""), match["file"] or "")
    match = CANVAS_ANONYMOUS.fullmatch(name) or CANVAS_TEXT.fullmatch(name)
    if match := match or CANVAS.fullmatch(name):
        parts = match.groupdict()
        owner = Owner(parts.get("name") or f"anon_{parts['id']}", "canvas", parts["id"])
        late = "LATE_" in name[: match.start("id")]
        # Canvas adds -1, -2 to a name that the student has uploaded before.
        file = re.sub(r"-\d{1,2}(?=\.\w+$)", "", parts["file"])
        return Label(owner, file, int(parts.get("upload", 0)), late)
    return None


def plain_name(name: str, is_folder: bool) -> tuple[str, int]:
    """A name less its extension, and the number that a browser gives a second download of it."""
    stem = name if is_folder else re.sub(r"(?i)(\.tar)?\.\w+$", "", name)
    again = re.fullmatch(r"(.+?) ?\((\d{1,2})\)", stem)
    return (again[1], int(again[2])) if again else (stem, 0)


def words(name: str) -> list[str]:
    """In lower case, and without digits."""
    return re.findall(r"[^\W\d_]+", name.casefold())


def copy_number(name: str, wanted: str) -> int | None:
    """0 if the name is the wanted one, more for a renamed copy of it, None for another file."""
    stem, _, extension = wanted.lower().rpartition(".")
    shape = rf"{re.escape(stem)}(.*?)(?:\.{extension})+(?:\.txt)?"
    named = re.fullmatch(shape, name.lower())
    copy = COPY.fullmatch(named[1]) if named else None
    if copy is None:
        return None
    return int(copy["n"] or copy["m"] or bool(copy["word"]))
