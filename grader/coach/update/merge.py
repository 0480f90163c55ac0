"""Brings a handout's changes into a file that a student has edited. The student's lines win.

Git's merge gives up where two changes merely touch, as a new signature and an answer do, and takes
a file with other indentation or line ends as changed throughout.
"""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from grader.course.functions import only_code, outermost_blocks

# Where an answer has taken the place of these, a change to them is of no interest.
STUB = re.compile(rb"// TODO: your code here|NOT_WRITTEN\(|^\s*$")
HEADING = re.compile(rb"(?<!\w)(?!__\w+__\b)(\w+)\s*\([^;]*\)\s*\Z")
BODY = re.compile(rb"\n?\0(\w+)\0\n")


@dataclass(frozen=True)
class Edit:
    """The old lines from `start` up to `end` become `lines`."""

    start: int
    end: int
    lines: list[bytes]

    def overlaps(self, other: "Edit") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass
class Merged:
    text: bytes
    left_out: list[tuple[bytes, bytes]] = field(default_factory=list)  # each: before and after


def _bare(lines: list[bytes]) -> list[bytes]:
    return [b"".join(line.split()) for line in lines]


def _edits(old: list[bytes], new: list[bytes]) -> list[Edit]:
    """One for each old line where the lines pair up, so that two edits seldom overlap."""
    edits = []
    for _, start, end, first, last in SequenceMatcher(
        None, _bare(old), _bare(new), autojunk=False
    ).get_opcodes():
        if end - start == last - first:
            edits += [Edit(at, at + 1, [line]) for at, line in enumerate(new[first:last], start)]
        else:
            edits.append(Edit(start, end, new[first:last]))
    return edits


def _merge_lines(old_text: bytes, own_text: bytes, new_text: bytes) -> Merged:
    old, own, new = (text.splitlines(keepends=True) for text in (old_text, own_text, new_text))

    def changes(edit: Edit) -> bool:
        return _bare(edit.lines) != _bare(old[edit.start : edit.end])

    def is_made_already(edit: Edit) -> bool:
        if not (added := b"".join(_bare(edit.lines))):
            return edit in own_changes
        near = (each for each in own_changes if each.start <= edit.start and edit.end <= each.end)
        return any(added in b"".join(_bare(each.lines)) for each in near)

    own_edits, taken, left_out = _edits(old, own), [], []
    own_changes = list(filter(changes, own_edits))
    for edit in filter(changes, _edits(old, new)):
        before = old[edit.start : edit.end]
        if is_made_already(edit):
            continue
        if not any(map(edit.overlaps, own_changes)):
            taken.append(edit)
        elif not all(map(STUB.search, before + edit.lines)):
            left_out.append((b"".join(before), b"".join(edit.lines)))
    kept = [edit for edit in own_edits if not any(map(edit.overlaps, taken))]
    # Where both add lines at one place, the student's are first.
    edits = sorted(kept + taken, key=lambda edit: (edit.start, edit.end))
    return Merged(b"".join(line for edit in edits for line in edit.lines), left_out)


def _bodies(text: bytes) -> dict[bytes, slice]:
    """Of each function, by its name. The space before a body goes with it."""
    code = only_code(text)
    return {
        heading[1]: slice(len(text[:start].rstrip()), end)
        for outside, start, end in outermost_blocks(code)
        if (heading := HEADING.search(code, outside, start))
    }


def _outline(text: bytes, bodies: dict[bytes, slice], names: set[bytes]) -> bytes:
    """With a line that BODY matches in place of each of these functions' bodies."""
    for name in sorted(names, key=lambda name: -bodies[name].start):
        text = b"%b\n\0%b\0\n%b" % (text[: bodies[name].start], name, text[bodies[name].stop :])
    return text


def _merge_functions(texts: list[bytes]) -> Merged | None:
    """Bodies go by their function's name, so that no answer can slip into another POINT."""
    found = [(text, _bodies(text)) for text in texts]
    names = set.intersection(*(set(bodies) for _, bodies in found))
    outline = _merge_lines(*(_outline(text, bodies, names) for text, bodies in found))
    if sorted(BODY.findall(outline.text)) != sorted(names):
        return None
    merged = {name: _merge_lines(*(text[at[name]] for text, at in found)) for name in sorted(names)}
    left_out = [pair for part in (outline, *merged.values()) for pair in part.left_out]
    return Merged(
        BODY.sub(lambda body: merged[body[1]].text, outline.text),
        [(BODY.sub(b"{ ... }", before), BODY.sub(b"{ ... }", after)) for before, after in left_out],
    )


def merge(old: bytes, own: bytes, new: bytes, is_code: bool = True) -> Merged | None:
    """`own` and `new` both came from `old`. None if they cannot be brought together at all."""
    if own == old or new in (old, own):
        return Merged(new if own == old else own)
    if b"\0" in old + own + new:
        return None
    texts = [
        b"".join(line + b"\n" for line in text.removeprefix(BOM_UTF8).splitlines())
        for text in (old, own, new)
    ]
    merged = _merge_functions(texts) if is_code else _merge_lines(*texts)
    if merged and b"\r\n" in own:
        merged.text = merged.text.replace(b"\n", b"\r\n")
    if merged and own.startswith(BOM_UTF8):
        merged.text = BOM_UTF8 + merged.text
    return merged
