"""Chooses, for each student and lab, the hand-ins that could count, and says how late each is."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache

from grader.cohort.adjustments import Adjustment
from grader.cohort.dates import read_date
from grader.cohort.people import People, Student
from grader.cohort.term import HandIn, Term
from grader.course.labs import CourseError
from grader.course.settings import CourseSettings

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Version:
    hand_in: HandIn
    days: tuple[int, int] = (0, 0)  # how late it is, at least and at most
    date: datetime | None = None


@dataclass
class Entry:
    """One student's standing in one lab, before anything is graded."""

    adjustments: list[Adjustment]
    hand_ins: list[HandIn]  # oldest first
    versions: list[Version] = field(default_factory=list)  # of which the best counts
    shared: bool = False  # it is a group's work
    doubt: HandIn | None = None  # in which work may have been missed
    dispute: str = ""  # why no mark can be given, however good the work
    remarks: list[str] = field(default_factory=list)


class Entries:
    def __init__(self, term: Term, people: People, settings: CourseSettings) -> None:
        self.term = term
        self.people = people
        self.settings = settings
        self.sent: dict[tuple[Student, str], list[HandIn]] = defaultdict(list)
        self.is_done_alone = cache(self._is_done_alone)
        for hand_in in term.hand_ins:
            for student in people.behind(hand_in.account, hand_in.lab):
                self.sent[student, hand_in.lab].append(hand_in)

    def _date(self, text: str, hand_in: HandIn) -> datetime:
        try:
            return read_date(text, self.settings)
        except CourseError as error:
            raise CourseError(f"the date of {hand_in.account}'s {hand_in.lab}: {error}") from error

    def _in_order(self, hand_ins: Sequence[HandIn]) -> list[HandIn]:
        """An older download may be graded after a newer one."""
        if all(each.upload for each in hand_ins):
            return sorted(hand_ins, key=lambda each: each.upload)
        if all(each.commit for each in hand_ins):
            return sorted(hand_ins, key=lambda each: each.date)
        # What 0.1.0 graded gives way to the same work, once that comes with its date.
        known = {each.work[0] for each in hand_ins if each.run and each.work}
        kept = (each for each in hand_ins if each.run or known.isdisjoint(each.work))
        return sorted(kept, key=lambda each: each.run)

    def _is_done_alone(self, lab: str) -> bool:
        """Whether half of the groups or more had members who handed in different things at once."""
        apart = []
        for group in {group for student in self.people.students for group in student.groups}:
            sent = [h for mate in self.people.members(group) for h in self.sent[mate, lab]]
            if runs := {each.run for each in sent if each.edited}:
                last = {each.account: str(each.work) for each in sent if each.run in runs}
                apart.append(len(set(last.values())) > 1)
        return 2 * sum(apart) >= len(apart)

    def _from_the_group(self, student: Student, lab: str, entry: Entry) -> None:
        """A member's work is the group's, unless there are signs that each worked alone."""
        mates = {mate for group in student.groups for mate in self.people.members(group)}
        theirs = [self._in_order(self.sent[mate, lab]) for mate in mates - {student}]
        theirs = [kept for each in theirs if (kept := [h for h in each if h.matters])]
        theirs.sort(key=lambda hand_ins: (hand_ins[-1].run, hand_ins[-1].account))
        if not theirs:
            return
        entry.hand_ins, entry.shared = theirs[-1], True
        if len({str(each[-1].work) for each in theirs}) > 1:
            names = " and ".join(each[-1].account for each in theirs)
            entry.dispute = f"no work of their own, and {names} of their group differ"
        elif self.settings.group_labs is None and self.is_done_alone(lab):
            entry.dispute = "no work of their own; is this lab one of course.toml's group_labs?"

    def _version(self, hand_in: HandIn, due: datetime | None) -> Version:
        on_canvas = self.term.accounts[hand_in.account].owner.platform == "canvas"
        if due is None or (on_canvas and not hand_in.late):
            return Version(hand_in)
        if hand_in.extension:
            due = max(due, self._date(hand_in.extension, hand_in))

        def days(moment: datetime) -> int:
            minute = moment.astimezone(UTC).replace(second=0, microsecond=0)
            # By the clock on the wall, so that the end of summer time costs nobody a day.
            return max(0, math.ceil((minute.astimezone(due.tzinfo) - due) / DAY))

        if hand_in.date:
            date = self._date(hand_in.date, hand_in)
            return Version(hand_in, (days(date), days(date)), date)
        if not hand_in.late:
            return Version(hand_in)
        assumed = self.settings.late.assumed_days
        least = days(self.settings.due[hand_in.lab] + DAY * (assumed or 1))
        most = least if assumed else days(datetime.fromisoformat(hand_in.received))
        return Version(hand_in, (min(least, most), most))

    def _rivals(self, hand_ins: Sequence[HandIn]) -> str:
        last = [each for each in hand_ins if each.edited and each.run == hand_ins[-1].run]
        by_account = {each.account: str(each.work) for each in last}
        if len(set(by_account.values())) > 1:
            return f"{' and '.join(by_account)} are one student's, and differ"
        return ""

    def entry(self, student: Student, lab: str, adjustments: list[Adjustment]) -> Entry:
        entry = Entry(adjustments, self._in_order(self.sent[student, lab]))
        has_own = any(each.matters for each in entry.hand_ins)
        if not has_own and (self.settings.group_labs is None or lab in self.settings.group_labs):
            self._from_the_group(student, lab, entry)
        due = self.settings.due.get(lab)
        due = due and next((each.due for each in reversed(adjustments) if each.due), due)
        versions = [self._version(hand_in, due) for hand_in in entry.hand_ins]
        on_time = [version for version in versions if not version.days[1]]
        if versions and not on_time and versions[0].hand_in.follows_unread:
            entry.dispute = (
                "the commits before the deadline were not read; give the whole repository"
            )
        if not self.settings.late.percent_per_day:
            late = [each for each in versions if each.days[1] and each.hand_in.commit]
            versions = [each for each in versions if each not in late]
            if any(each.hand_in.edited for each in late):
                entry.remarks.append("commits after the deadline were not graded")
        entry.versions = self._contenders(versions)
        standing = [each.hand_in for each in versions if each.hand_in.matters]
        entry.doubt = standing[-1] if standing and standing[-1].doubt else None
        entry.dispute = entry.dispute or self._rivals(standing)
        return entry

    def _contenders(self, versions: Sequence[Version]) -> list[Version]:
        """The last on time and the last of each late day. A starter never displaces work."""
        edited = [each for each in versions if each.hand_in.edited]
        if not edited or not self.settings.late.percent_per_day:
            return edited[-1:] or list(versions[-1:])
        by_days = {each.days: each for each in edited}
        return [by_days[days] for days in sorted(by_days)]
