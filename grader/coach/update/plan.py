"""Works out what an update changes in a student's copy, before anything is touched."""

from dataclasses import dataclass, field
from pathlib import Path

from grader.coach.update import git
from grader.coach.update.contents import CONTENTS, Contents, file_id
from grader.coach.update.merge import merge
from grader.coach.update.source import Handout
from grader.course.labs import FRESH


@dataclass
class Plan:
    # In the order of writing. A starter goes before the record of what it came from, and the list
    # of contents last, so that an update that was cut short can be run again.
    write: dict[str, bytes] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)
    displaced: list[str] = field(default_factory=list)  # given files whose edits do not stay
    left_out: dict[str, list[tuple[bytes, bytes]]] = field(default_factory=dict)  # by starter
    unmerged: dict[str, str] = field(default_factory=dict)  # starter: its fresh copy
    labs_left: list[str] = field(default_factory=list)  # which the new handout lacks


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _plan_starter(plan: Plan, root: Path, record: str, new: bytes) -> None:
    name = record.replace("records/", "starter/", 1).removesuffix(FRESH)
    old, own = _read(root / record), _read(root / name)
    if own is None:
        plan.write[name] = new
    elif old is not None and (merged := merge(old, own, new)):
        plan.write[name] = merged.text
        if merged.left_out:
            plan.left_out[name] = merged.left_out
    elif own != new:
        plan.unmerged[name] = record


def _is_edited(root: Path, name: str, contents: Contents) -> bool:
    own = None if name.startswith("records/") else _read(root / name)
    return own is not None and file_id(own) != contents.files.get(name)


def _plan_given(plan: Plan, root: Path, name: str, before: Contents, handout: Handout) -> None:
    new, old_id = handout.files[name], before.files.get(name)
    if _is_edited(root, name, before):
        own = (root / name).read_bytes()
        # The same export, with other files, is the student's own repository.
        if file_id(new) in (old_id, file_id(own)) or handout.contents.made == before.made:
            return
        old = git.stored_file(root, old_id) if old_id else None
        merged = merge(old, own, new, is_code=False) if old else None
        if merged and not merged.left_out:
            new = merged.text
        else:
            plan.displaced.append(name)
    plan.write[name] = new


def plan_update(root: Path, before: Contents, handout: Handout) -> Plan:
    plan = Plan()
    fresh = [name for name in handout.files if name.startswith("records/") and name.endswith(FRESH)]
    for name in fresh:
        _plan_starter(plan, root, name, handout.files[name])
    for name in handout.files:
        _plan_given(plan, root, name, before, handout)

    own_labs = {path.parent.name for path in root.glob(f"records/*/*{FRESH}")}
    plan.labs_left = sorted(own_labs - {Path(name).parent.name for name in fresh})
    stays = tuple(f"{top}/{lab}/" for top in ("labs", "records") for lab in plan.labs_left)
    records = [path.relative_to(root).as_posix() for path in root.glob("records/*/*")]
    for name in sorted({*before.files, *records} - handout.contents.files.keys()):
        if (root / name).is_file() and not name.startswith(stays):
            plan.remove.append(name)
            if _is_edited(root, name, before):
                plan.displaced.append(name)

    listed = {name: id for name, id in before.files.items() if name.startswith(stays)}
    after = Contents(handout.contents.made, handout.contents.files | listed)
    plan.write[CONTENTS] = after.text().encode()
    plan.write = {name: text for name, text in plan.write.items() if text != _read(root / name)}
    return plan
