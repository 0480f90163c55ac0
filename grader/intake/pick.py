"""Takes from one student's uploads the files to grade, and says where that is in doubt."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.course.functions import Files
from grader.course.labs import Lab
from grader.intake.names import copy_number, words
from grader.intake.recognise import SOURCES, LabFile
from grader.intake.search import Search, Source, Upload
from grader.run.sources import own_headers

SEEN_LIMIT = 12
NOTE_LIMIT = 10
SHELVED = {"old", "older", "backup", "backups", "bak", "copy", "orig", "original", "previous"}
SHELVED |= {"archive", "tmp", "temp", "draft", "drafts", "trash", "broken", "unused"}


@dataclass
class Work:
    files: dict[str, Files] = field(default_factory=dict)  # by lab
    edited: set[str] = field(default_factory=set)  # the labs that are more than their starters
    doubts: dict[str, str] = field(default_factory=dict)  # by lab: why work may have been missed
    notes: list[str] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)


def _rank(file: LabFile, source: Source) -> tuple[int, ...]:
    """The exact name nearest the top of the last upload, if it was not put away as an old one."""
    name, folders = source.parts[-1], source.parts[1:-1]
    copy = copy_number(name, file.name)
    in_place = folders[-2:] == ("starter", file.lab.name)
    return (
        source.upload.round,
        SHELVED.isdisjoint(words("/".join(source.parts[1:]))),
        copy == 0,
        source.upload.number,
        -len(folders) + 2 * in_place,
        not in_place,
        name == file.name,
        copy or 0,
    )


def _header(search: Search, beside: Source, name: str) -> bytes | None:
    """Canvas drops folders, so failing one in its place, the last of that name is taken."""
    named = [each for each in search.others if each.parts[-1] == posixpath.basename(name)]
    place = (*beside.parts[:-1], *name.split("/"))
    best = max(
        named,
        key=lambda each: (each.upload.round, each.parts == place, each.upload.number),
        default=None,
    )
    return best.content if best else None


def _choose(file: LabFile, search: Search, work: Work) -> Source | None:
    lab, copies = file.lab.name, search.found[file.lab.name, file.name]
    edited = [copy for copy in copies if not file.is_untouched(copy.content)]
    ranked = sorted(edited or copies, key=lambda copy: _rank(file, copy), reverse=True)
    if not edited:
        return next(iter(ranked), None)
    best, rivals = ranked[0], [copy for copy in ranked if copy.content != ranked[0].content]
    work.edited.add(lab)
    if rivals:
        versions = len({copy.content for copy in ranked})
        work.notes.append(f"of {versions} versions of {file.name}, {best.path} was graded")
        if _rank(file, rivals[0]) == _rank(file, best):
            work.doubts[lab] = f"{rivals[0].path} may be meant in place of {best.path}"
    elif copy_number(best.parts[-1], file.name) is None:
        work.notes.append(f"{best.path} was graded as {file.name}")
    if not best.content.strip() or b"\0" in best.content:
        work.doubts[lab] = f"{best.path} is empty or not text"
    if later := [what for round, what in search.unread if round > best.upload.round]:
        work.doubts[lab] = later[0]
    return best


def _take_lab(lab: Lab, search: Search, work: Work) -> None:
    files = [file for file in search.files if file.lab.name == lab.name]
    chosen = {file.name: _choose(file, search, work) for file in files}
    missing = [name for name, source in chosen.items() if source is None]
    if first := next(filter(None, chosen.values()), None):
        own = {f.name: source.content if (source := chosen[f.name]) else f.fresh for f in files}
        work.files[lab.name] = own | own_headers(lab, own, lambda n: _header(search, first, n))
        work.notes += [f"{name} is missing, so the starter's was used" for name in missing]
    strays = [each.path for each in search.others if each.path.lower().endswith(SOURCES)]
    if search.unread and (missing or lab.name not in work.edited):
        work.doubts[lab.name] = search.unread[0][1]
    elif missing and strays:
        work.doubts[lab.name] = f"there is no {missing[0]}, and {strays[0]} is no lab's file"
    elif not any(search.found.values()):
        work.doubts[lab.name] = "no files of any lab"


def pick_work(uploads: Sequence[Upload], files: Sequence[LabFile]) -> Work:
    search, work = Search(files, uploads), Work()
    notes = [*search.notes, *(what for _, what in search.unread)]
    work.notes = list(dict.fromkeys(notes))[:NOTE_LIMIT]
    for lab in {file.lab.name: file.lab for file in files}.values():
        _take_lab(lab, search, work)
    seen = list(dict.fromkeys(search.seen))
    more = len(seen) - SEEN_LIMIT
    work.seen = seen[:SEEN_LIMIT] + ([f"{more} more"] if more > 0 else [])
    return work
