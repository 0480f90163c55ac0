"""Takes a download and its rosters into the term's record."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from grader.cohort.people import Listed, People
from grader.cohort.term import HandIn, Term
from grader.course.labs import CourseError, Lab
from grader.course.settings import CourseSettings
from grader.intake.recognise import lab_files
from grader.intake.students import Reading, Submission, read_class


@dataclass(frozen=True)
class Desk:
    term: Term
    course: Sequence[Lab]
    settings: CourseSettings
    listed: dict[str, Listed]
    warn: Callable[[str], None]

    def people(self, term: Term | None = None) -> People:
        term = term or self.term
        return People(term.accounts, term.read_rosters(), self.listed)

    def read(self, source: Path, prefix: str, student: str | None) -> list[Submission]:
        """With `student`, only theirs."""
        since = min(self.settings.due.values(), default=None)
        reading = Reading(lab_files(self.course), prefix, since)
        known = self.people().named(student) if student else []
        name = known[0].name if len(known) == 1 else student or ""
        everyones = read_class(source, reading, self.term.folder.parent, self.warn, name)
        if student is None:
            return everyones
        if exact := [each for each in everyones if each.student == student]:
            return exact
        trial = deepcopy(self.term)
        accounts = [trial.account(each) for each in everyones]
        people = self.people(trial)
        wanted = set(people.named(student))
        pairs = zip(everyones, accounts, strict=True)
        if own := [each for each, account in pairs if wanted & set(people.behind(account))]:
            return own
        raise CourseError(f"{source} holds nothing of {student!r}")

    def add(
        self, submissions: Sequence[Submission], labs: Sequence[str], insist: bool
    ) -> list[HandIn]:
        """Returns their hand-ins, new or not. With `insist`, they count as the latest."""
        worked_on = {lab for each in submissions for lab in each.work.edited}
        if worked_on and not any(lab in each.work.files for each in submissions for lab in labs):
            numbers = ",".join(sorted(lab[:2] for lab in worked_on))
            raise CourseError(f"the work is all for other labs; is --lab {numbers} meant?")
        expected = worked_on & set(labs) or set(labs)
        added = [
            h for s in submissions for h in self.term.add(s, labs, expected, self.settings.due)
        ]
        for each in added if insist else []:
            each.run = self.term.runs
        by_run = sorted(self.term.hand_ins, key=lambda each: each.run)
        last = {(each.account, each.lab): each for each in by_run if each.edited}
        superseded = (
            each.account
            for each in added
            if each.edited and not each.commit and last[each.account, each.lab].run > each.run
        )
        if names := "; ".join(dict.fromkeys(superseded)):
            self.warn(
                f"later work is on record for these, and stays unless --student is given: {names}"
            )
        return added

    def _hand_ins_of(self, name: str, labs: Sequence[str]) -> list[HandIn]:
        people = self.people()
        students = set(people.named(name))
        in_labs = (each for each in self.term.hand_ins if each.lab in labs)
        if own := [each for each in in_labs if students & {*people.behind(each.account, each.lab)}]:
            return own
        raise CourseError(f"the record holds no such work of {name!r}")

    def last_of(self, name: str, labs: Sequence[str]) -> list[HandIn]:
        own = sorted(self._hand_ins_of(name, labs), key=lambda each: (each.edited, each.run))
        return list({each.lab: each for each in own}.values())

    def forget(self, account: str, labs: Sequence[str]) -> None:
        """The files stay in the record's folder."""
        own = self._hand_ins_of(account, labs)
        own = [each for each in own if each.account == account] or own
        self.term.hand_ins = [each for each in self.term.hand_ins if each not in own]

    def take_dates(self, people: People, at: int, labs: Sequence[str]) -> None:
        """A roster has one date for each student, which is that of their last hand-in."""
        roster, dates = people.rosters[at], {(h.account, h.lab, h.date) for h in self.term.hand_ins}
        last = {(h.account, h.lab): h for h in self.term.hand_ins if h.lab in labs and not h.commit}
        for (account, lab), hand_in in last.items():
            owner = self.term.accounts[account].owner
            for person in (s.entries[at] for s in people.behind(account, lab) if at in s.entries):
                is_theirs = owner.id == person.id or account in people.group_of
                # A worksheet is that of one assignment.
                if roster.platform != "moodle" or (owner.platform == "moodle" and is_theirs):
                    hand_in.extension = person.extension or hand_in.extension
                    if not hand_in.date and (account, lab, person.submitted) not in dates:
                        hand_in.date = person.submitted

    def labs_worked_on(self, people: People, at: int) -> list[set[str]]:
        """By each student; for a Moodle worksheet, in its own assignment if that is known."""
        roster, edited = people.rosters[at], [h for h in self.term.hand_ins if h.edited]
        owners = ((each, self.term.accounts[each.account].owner) for each in edited)
        own = [
            h
            for h, o in owners
            if o.platform == roster.platform == "moodle" and roster.with_id(o.id)
        ]
        labs = defaultdict(set)
        for hand_in in own or edited:
            for student in people.behind(hand_in.account, hand_in.lab):
                labs[student].add(hand_in.lab)
        return list(labs.values())
