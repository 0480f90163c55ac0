"""Works out who is who, from the accounts, the rosters and people.csv. It never guesses."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations, count
from pathlib import Path

from grader.cohort.roster import Person, Roster, as_login, spellings, squeezed
from grader.cohort.tables import plain_words, read_table
from grader.cohort.term import Account
from grader.course.labs import CourseError
from grader.intake.names import Owner


@dataclass
class Listed:
    """All that people.csv says of one student."""

    also: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)


def read_people(path: Path) -> dict[str, Listed]:
    people: dict[str, Listed] = defaultdict(Listed)
    owners: dict[str, str] = {}
    for where, row in read_table(path, ("student", "also", "group")):
        if not (student := row["student"]):
            raise CourseError(f"{where} names no student")
        also = [name for name in re.split(r"\s*;\s*", row["also"]) if name]
        for name in (student, *also):
            if owners.setdefault(name, student) != student:
                raise CourseError(f"{where}: {name!r} is also listed for {owners[name]!r}")
        people[student].also += also
        people[student].groups += [row["group"]] if row["group"] else []
    return dict(people)


@dataclass(eq=False)
class Student:
    name: str = ""
    listed: list[str] = field(default_factory=list)  # their names in people.csv
    accounts: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # all that they are called, logins too
    entries: dict[int, Person] = field(default_factory=dict)  # by the roster's place
    groups: set[str] = field(default_factory=set)  # those of people.csv
    # Two who differ in one of these, such as their id on Canvas, are not the same.
    facts: dict[Hashable, object] = field(default_factory=dict)
    merged_into: "Student | None" = None

    @property
    def whole(self) -> "Student":
        return self.merged_into.whole if self.merged_into else self


def _join(parts: Iterable[Student]) -> None:
    first, *others = dict.fromkeys(part.whole for part in parts)
    for other in others:
        first.listed += other.listed
        first.accounts += other.accounts
        first.names = list(dict.fromkeys(first.names + other.names))
        first.entries, first.facts = other.entries | first.entries, other.facts | first.facts
        first.groups |= other.groups
        other.merged_into = first


def _differ(one: Student, other: Student) -> bool:
    a, b = one.whole.facts, other.whole.facts
    return any(a[fact] != b[fact] for fact in a.keys() & b.keys())


def _join_unless_different(parts: Sequence[Student]) -> None:
    if not any(_differ(*pair) for pair in combinations(parts, 2)):
        _join(parts)


def _entry(at: int, roster: Roster, place: int) -> Student:
    person = roster.people[place]
    facts: dict[Hashable, object] = {at: place}
    facts |= {"canvas": person.id} if roster.platform == "canvas" else {}
    facts |= {("address", roster.platform): person.address} if person.address else {}
    return Student(names=[*person.logins, person.name], entries={at: person}, facts=facts)


def _is_participant(owner: Owner, person: Person) -> bool:
    """Moodle numbers its groups too, so an id counts only with a name that goes with it."""
    own = set(plain_words(owner.name))
    is_blind = squeezed(owner.name + owner.id) == squeezed(person.row[0])
    is_alike = not person.group and not own.isdisjoint(plain_words(person.name))
    return is_blind or is_alike or squeezed(owner.name) == squeezed(person.name)


def _holder(label: str, account: Account) -> Student:
    owner = account.owner
    # On Moodle a student has one id for each assignment.
    on_moodle = [("download", account.download), ("labs", account.labs or label)]
    scopes: Sequence[Hashable] = on_moodle if owner.platform == "moodle" else [owner.platform]
    facts: dict[Hashable, object] = dict.fromkeys(scopes, owner.id) if owner.id else {}
    return Student(accounts=[label], names=[owner.name], facts=facts)


class People:
    def __init__(
        self,
        accounts: dict[str, Account],
        rosters: Sequence[tuple[Roster, list[str]]],
        listed: dict[str, Listed],
    ) -> None:
        self.accounts = accounts
        self.rosters = [roster for roster, _ in rosters]
        self.labs_of = [labs for _, labs in rosters]
        self._entries = [
            [_entry(at, roster, place) for place in range(len(roster.people))]
            for at, roster in enumerate(self.rosters)
        ]
        self.group_of = self._group_accounts(listed)
        own = (label for label in accounts if label not in self.group_of)
        self._holders = {label: _holder(label, accounts[label]) for label in own}
        self._parts = [*self._holders.values(), *(e for each in self._entries for e in each)]
        self._join_by_ids()
        for name, row in listed.items():
            self._join_listed(name, row)
        self._join_namesakes()
        for at in range(len(self.rosters)):
            self._join_by_name(at)
        self.students = [part for part in self._parts if part.merged_into is None]
        self._give_names()

    def _group_accounts(self, listed: dict[str, Listed]) -> dict[str, str]:
        groups = [group for row in listed.values() for group in row.groups]
        groups += (person.group for roster in self.rosters for person in roster.people)
        people = [*listed, *(person.name for roster in self.rosters for person in roster.people)]
        known = set(map(squeezed, groups)) - set(map(squeezed, people)) - {""}
        names = {label: squeezed(account.owner.name) for label, account in self.accounts.items()}
        return {label: name for label, name in names.items() if name in known}

    def _join_by_ids(self) -> None:
        same: dict[Hashable, list[Student]] = defaultdict(list)
        for roster, entries in zip(self.rosters, self._entries, strict=True):
            for person, entry in zip(roster.people, entries, strict=True):
                if roster.platform:
                    same[roster.platform, person.id].append(entry)
                if person.address and len(roster.matches(person.address)) == 1:
                    same["address", person.address].append(entry)
        for label, holder in self._holders.items():
            owner = self.accounts[label].owner
            entries = same[owner.platform, owner.id]
            people = (person for entry in entries for person in entry.entries.values())
            if owner.platform == "canvas" or any(_is_participant(owner, p) for p in people):
                entries.append(holder)
            # A folder may be named as the gradebook names one of two namesakes.
            same[f"{owner.name} ({owner.id})" if owner.id else owner.name].append(holder)
        for parts in filter(None, same.values()):
            _join(parts)

    def _join_listed(self, name: str, row: Listed) -> None:
        names = [name, *row.also]
        student = Student(listed=names, names=names, groups=set(map(squeezed, row.groups)))
        student.facts["listed"] = name
        self._parts.append(student)
        for each in names:
            if each in self._holders and "listed" not in self._holders[each].whole.facts:
                _join([student, self._holders[each]])
        for each in names:
            if alike := self._holders_by_spelling.get(squeezed(each)):
                _join_unless_different([student, *alike])

    @cached_property
    def _holders_by_spelling(self) -> dict[str, list[Student]]:
        index = defaultdict(list)
        for label, holder in self._holders.items():
            owner = self.accounts[label].owner
            ids = [owner.id] if owner.platform == "canvas" else []
            for spelling in (*spellings(owner.name), *ids):
                index[spelling].append(holder)
        return dict(index)

    def _join_namesakes(self) -> None:
        namesakes = defaultdict(list)
        for label, holder in self._holders.items():
            namesakes[self.accounts[label].owner.name].append(holder)
        for holders in namesakes.values():
            _join_unless_different(holders)

    def _join_by_name(self, at: int) -> None:
        claims: dict[int, list[Student]] = defaultdict(list)
        for part in self._parts:
            if part.merged_into is None and at not in part.entries:
                found = (self.rosters[at].matches(name) for name in part.listed + part.names)
                for place in next((places for places in found if len(places) == 1), ()):
                    claims[place] += [] if _differ(part, self._entries[at][place]) else [part]
        for place, claimants in claims.items():
            _join_unless_different([*claimants, self._entries[at][place]])

    def _give_names(self) -> None:
        order, taken = {label: at for at, label in enumerate(self.accounts)}, set()
        for student in sorted(self.students, key=lambda s: (not s.listed, not s.accounts)):
            student.accounts.sort(key=order.__getitem__)
            entries = (person.name for person in student.entries.values())
            name = next(chain(student.listed, student.accounts, entries))
            names = chain([name], (f"{name} ({n})" for n in count(2)))
            student.name = next(each for each in names if each not in taken)
            taken.add(student.name)
        self.students.sort(key=lambda student: (student.name.casefold(), student.name))

    def members(self, group: str, lab: str = "") -> list[Student]:
        """As people.csv has them; or else the last roster with this group, for this lab if any."""
        if listed := [student for student in self.students if group in student.groups]:
            return listed
        latest_first = range(len(self.rosters))[::-1]
        for at in sorted(latest_first, key=lambda at: lab not in self.labs_of[at]):
            pairs = zip(self.rosters[at].people, self._entries[at], strict=True)
            if found := [entry.whole for each, entry in pairs if squeezed(each.group) == group]:
                return found
        return []

    def behind(self, account: str, lab: str = "") -> list[Student]:
        """Those whose work comes under an account."""
        if account in self.group_of:
            return self.members(self.group_of[account], lab)
        return [self._holders[account].whole]

    def named(self, name: str, lab: str = "") -> list[Student]:
        """The one student of this name, id or handle, or the members of this group, or nobody."""
        login, spelling = as_login(name), squeezed(name)
        tests: list[Callable[[Student], bool]] = [
            lambda student: name == student.name,
            lambda student: name in student.accounts or name in student.listed,
            lambda student: (
                login == student.facts.get("canvas")
                or any(
                    login in (each, each.partition("@")[0]) for each in map(as_login, student.names)
                )
            ),
            lambda student: any(spelling in spellings(each) for each in student.names),
        ]
        for test in tests:
            if len(found := list(filter(test, self.students))) > 1:
                raise CourseError(f"{name!r} may be {' or '.join(repr(s.name) for s in found)}")
            if found:
                return found
        return self.members(spelling, lab) if spelling else []
