"""The record of a term, in DIR/state: all that was ever handed in, and what was last published.

Marks are not kept here: they are worked out afresh from it each time.
"""

import hashlib
import json
from collections.abc import Container, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from grader.base.files import json_text, write_whole
from grader.cohort.roster import Roster, parse_roster
from grader.cohort.tables import read_text
from grader.course.functions import Files
from grader.course.labs import CourseError
from grader.intake.names import Owner
from grader.intake.pick import Work
from grader.intake.students import Submission
from grader.report.export import Json
from grader.run.version import source_files

FORMAT = 1


@dataclass
class HandIn:
    """One lab, as it came once from one account."""

    account: str
    lab: str
    run: int
    # The digest of its files, if it has any. A run of 0.1.0 may leave several that could be it.
    work: list[str] = field(default_factory=list)
    edited: bool = False
    doubt: str = ""
    notes: list[str] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)
    name: str = ""  # in the download
    upload: int = 0
    late: bool = False  # says Canvas
    received: str = ""
    date: str = ""  # as its source wrote it
    extension: str = ""  # the platform's
    commit: str = ""
    follows_unread: bool = False  # the commits before it were not read
    timeout: float | None = None

    @property
    def matters(self) -> bool:
        return self.edited or bool(self.doubt)


@dataclass(frozen=True)
class Account:
    """A name under which work came. One student may have several."""

    owner: Owner
    download: str  # the first that it was in
    labs: str  # those that it then had work for


@dataclass
class Term:
    folder: Path
    runs: int = 0
    labs: list[str] = field(default_factory=list)
    timeout: float | None = None
    accounts: dict[str, Account] = field(default_factory=dict)  # by a name that never changes
    hand_ins: list[HandIn] = field(default_factory=list)
    rosters: dict[str, list[str]] = field(default_factory=dict)  # the labs that each was given for
    published: dict[str, Json] = field(default_factory=dict)  # see changes.py
    exported: dict[str, list[str]] = field(default_factory=dict)  # each grade, by person and column
    written: dict[str, str] = field(default_factory=dict)  # the digest of each import file
    additions: list[list[str]] = field(default_factory=list)  # the adjustments that had a plus
    unsaved: dict[Path, bytes] = field(default_factory=dict)

    @staticmethod
    def load(folder: Path) -> "Term":
        path = folder / "term.json"
        if not path.exists():
            return Term(folder)
        try:
            stored = json.loads(path.read_text())
            if stored.pop("format") != FORMAT:
                raise CourseError(f"{path} was written by a newer Warplab")
            stored["hand_ins"] = [HandIn(**each) for each in stored["hand_ins"]]
            stored["accounts"] = {
                label: Account(**each | {"owner": Owner(**each["owner"])})
                for label, each in stored["accounts"].items()
            }
            return Term(folder, **stored)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CourseError(f"{path} is damaged; restore it from a backup") from None

    def save(self) -> None:
        for path, content in self.unsaved.items():
            if not path.exists():
                write_whole(path, content)
        self.unsaved = {}
        stored = {k: v for k, v in asdict(self).items() if k not in ("folder", "unsaved")}
        write_whole(self.folder / "term.json", json_text({"format": FORMAT, **stored}))

    def store(self, files: Files) -> str:
        digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:20]
        self.unsaved |= {self.folder / "work" / digest / name: files[name] for name in files}
        return digest

    def files(self, digest: str) -> Files:
        top = self.folder / "work" / digest
        if not top.is_dir():
            raise CourseError(f"{top} is gone; restore it, or give its download again")
        return {str(path.relative_to(top)): path.read_bytes() for path in source_files(top)}

    def add_roster(self, path: Path, labs: Sequence[str]) -> Roster:
        text = read_text(path)
        digest = self.store({"roster.csv": text.encode()})
        self.rosters[digest] = sorted({*self.rosters.pop(digest, []), *labs})
        return parse_roster(path, text)

    def read_rosters(self) -> list[tuple[Roster, list[str]]]:
        """Every roster so far, the last one last, each with its labs."""
        rosters = []
        for digest, labs in self.rosters.items():
            path = self.folder / "work" / digest / "roster.csv"
            text = self.unsaved[path].decode() if path in self.unsaved else read_text(path)
            rosters.append((parse_roster(path, text), labs))
        return rosters

    def account(self, submission: Submission) -> str:
        """The name of its account, which is opened if it is new."""
        owner = submission.owner
        known = {account.owner: label for label, account in self.accounts.items()}
        for section in [] if owner.platform or owner.id else submission.folder.split("/"):
            owner = each if (each := replace(owner, id=section)) in known else owner
        if owner not in known:
            names = [submission.student, f"{owner.name} ({owner.id or 2})"]
            names += (f"{owner.name} ({n})" for n in range(3, len(known) + 3))
            known[owner] = next(name for name in names if name not in self.accounts)
            download, labs = f"{self.runs}{submission.folder}", sorted(submission.work.edited)
            self.accounts[known[owner]] = Account(owner, download, " ".join(labs))
        return known[owner]

    def _versions(self, account: str, lab: str, sent: Submission, dated: bool) -> Iterator[HandIn]:
        """What is in the folder; or, for a repository with a deadline, each commit that differs."""
        base = HandIn(account, lab, self.runs, name=sent.name, upload=sent.upload, late=sent.late)
        base.received = datetime.now(UTC).isoformat(timespec="seconds")

        def of(work: Work) -> HandIn:
            stored = [self.store(work.files[lab])] if lab in work.files else []
            edited, doubt = lab in work.edited, work.doubts.get(lab, "")
            return replace(
                base, work=stored, edited=edited, doubt=doubt, notes=work.notes, seen=work.seen
            )

        in_folder = of(sent.work)
        versions: list[HandIn] = []
        for snapshot in sent.history:
            version = replace(of(snapshot.work), commit=snapshot.commit)
            version.doubt = version.doubt if version.work else ""
            version.date = snapshot.date.isoformat()
            version.follows_unread = not versions and not snapshot.is_first
            if not versions or version.work != versions[-1].work:
                versions.append(version)
        if not dated:
            yield versions[-1] if versions and versions[-1].work == in_folder.work else in_folder
        elif not versions:
            yield replace(in_folder, doubt=in_folder.doubt or sent.lost_history)
        elif in_folder.matters and not any(version.edited for version in versions):
            yield replace(in_folder, doubt=in_folder.doubt or "its work is in no commit")
        else:
            yield from versions

    def add(
        self, sent: Submission, labs: Sequence[str], expected: set[str], due: Container[str]
    ) -> list[HandIn]:
        """Returns its hand-ins as they stand in the record, which may have them already.

        `expected` are the labs that the download is for, and `due` those that have a deadline.
        """
        account = self.account(sent)
        earlier = [each for each in self.hand_ins if each.account == account]
        # What could not be read was most likely for a lab that the student has yet to hand in.
        awaited = expected - {each.lab for each in earlier if each.edited} or expected
        added = []
        for lab in labs:
            for new in self._versions(account, lab, sent, lab in due):
                new.doubt = new.doubt if new.edited or lab in awaited else ""
                if not new.work and not new.doubt and lab not in expected:
                    continue
                if not (same := [each for each in earlier if _is_same(each, new)]):
                    self.hand_ins.append(new)
                else:
                    same[0].follows_unread &= new.follows_unread or not new.commit
                added.append(same[0] if same else new)
        return added


def _is_same(old: HandIn, new: HandIn) -> bool:
    facts = ((each.lab, each.work, each.doubt, each.commit, each.upload) for each in (old, new))
    return next(facts) == next(facts)
