"""How the class did on each POINT: the kinds of mistake, each with an example that names no one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.cohort.anonymous import Disguise, Vocabulary
from grader.cohort.tables import csv_text
from grader.cohort.work import Row, Span, Work, excerpt
from grader.course.labs import Lab, Point
from grader.report.export import Json, reason

NOT_ATTEMPTED = ("unwritten", "missing-file", "needs")
NOT_COMPILED = "compile-error"
# In a message as report/terminal.py words it. Quoted lines and a program's output are not taken.
FIELD = re.compile(r"^(case|expected|got|problem) +(.*(?:\n {11}[^ |].*)*)", re.MULTILINE)
COMPILER_SAYS = re.compile(r"\berror[^:\n]*: (.*(?:\n\| {5}\S.*)?)|(undefined reference to .*)")
# What differs between two students' messages for one mistake.
PARTICULARS = re.compile(r"""["'`\u2018]\w[^"'\u2019]*["'\u2019]|-?\d[\d.e+-]*""")
AROUND = 3  # lines, where a mistake is in no POINT's function
LONGEST = 30  # lines of an example


@dataclass(frozen=True)
class Mistake:
    finding: str
    likely: str
    students: int
    said: list[tuple[str, str]]  # of one student's: the fields of the grader's message
    code: list[Row]


@dataclass(frozen=True)
class PointSummary:
    point: Point
    students: int
    attempted: int
    passed: int
    not_compiled: int  # not judged, for an error elsewhere in their files
    mistakes: list[Mistake]  # the commonest first

    @property
    def rate(self) -> int:
        return round(100 * self.passed / max(1, self.students))


@dataclass(frozen=True)
class LabSummary:
    lab: Lab
    handed_in: int
    points: list[PointSummary]
    elsewhere: list[Mistake]  # compile errors that are in no POINT's function


@dataclass(frozen=True)
class Instance:
    """One student's mistake."""

    work: Work
    verdict: Json
    point: Point | None

    @property
    def cause(self) -> str:
        found = COMPILER_SAYS.search(self.verdict["message"])
        if found and self.verdict["kind"] == NOT_COMPILED:
            return re.sub(r"\n\| +", " ", "".join(found.groups("")))
        return str(self.verdict["likely"] or "")

    def is_in(self, span: Span | None) -> bool:
        return bool(
            span and span.file == self.verdict["file"] and self.verdict["line"] in span.lines
        )

    @property
    def span(self) -> Span:
        """The POINT's function, or the lines around a mistake that is elsewhere."""
        function = self.work.span_of(self.point) if self.point else None
        file, line = self.verdict["file"], self.verdict["line"]
        if file not in self.work.files:
            return function or Span("", range(0))
        if function and self.is_in(function):
            start = max(function.lines.start, line + AROUND - LONGEST)
            return Span(file, range(start, function.lines.stop))
        return Span(file, range(line - AROUND, line + AROUND + 1))


def _mistake(instances: Sequence[Instance], vocabulary: Vocabulary) -> Mistake:
    """The example is the shortest, so that its place in the class says nothing."""
    spans = [(each, each.span) for each in instances]
    one, span = min(spans, key=lambda pair: len(pair[1].lines) or LONGEST)
    disguise, verdict = Disguise(one.work, vocabulary), one.verdict
    marked = [verdict["line"]] if one.is_in(span) else []
    rows = excerpt(disguise.bare(one.work.text(span.file)), span.lines, marked)[:LONGEST]
    code = [replace(row, text=disguise.words(row.text)) for row in rows]
    finding = reason(verdict["kind"])
    fields = [field for field in FIELD.findall(verdict["message"]) if field[1] != finding]
    said = [(label, disguise.words(" ".join(text.split()))) for label, text in fields]
    return Mistake(finding, disguise.words(one.cause), len(instances), said, code)


def _mistakes(instances: Sequence[Instance], vocabulary: Vocabulary) -> list[Mistake]:
    kinds = defaultdict(list)
    for each in instances:
        kinds[each.verdict["kind"], PARTICULARS.sub("", each.cause)].append(each)
    ranked = sorted(kinds, key=lambda kind: (-len(kinds[kind]), kind))
    return [_mistake(kinds[kind], vocabulary) for kind in ranked]


def _instances(lab: Lab, work: Work) -> list[Instance]:
    """A compile error fails every POINT, but is one mistake, in the function that holds it."""
    failed = [
        Instance(work, verdict, lab.point(verdict["point"]))
        for verdict in work.result["points"]
        if verdict["status"] == "failed" and verdict["kind"] not in NOT_ATTEMPTED
    ]
    found = [each for each in failed if each.verdict["kind"] != NOT_COMPILED]
    for error in [each for each in failed if each.verdict["kind"] == NOT_COMPILED][:1]:
        home = next((point for point in lab.points if error.is_in(work.span_of(point))), None)
        found.append(replace(error, point=home))
    return found


def summarise(lab: Lab, works: Sequence[Work]) -> LabSummary:
    vocabulary = Vocabulary(lab, works)
    instances = [each for work in works for each in _instances(lab, work)]
    points = []
    for point in lab.points:
        verdicts = [
            v for work in works for v in work.result["points"] if v["point"] == point.number
        ]
        own = [each for each in instances if each.point is point]
        passed = sum(verdict["status"] == "passed" for verdict in verdicts)
        stopped = sum(verdict["kind"] == NOT_COMPILED for verdict in verdicts)
        stopped -= sum(each.verdict["kind"] == NOT_COMPILED for each in own)
        mistakes = _mistakes(own, vocabulary)
        points.append(PointSummary(point, len(works), passed + len(own), passed, stopped, mistakes))
    elsewhere = _mistakes([each for each in instances if each.point is None], vocabulary)
    return LabSummary(lab, sum(bool(work.files) for work in works), points, elsewhere)


def summary_table(summaries: Sequence[LabSummary]) -> str:
    header = ["lab", "point", "title", "students", "attempted", "passed", "pass_percent"]
    rows: list[Sequence[object]] = [
        [*header, "commonest_finding", "students_with_it", "likely_cause", "not_compiled"]
    ]
    for lab, each in ((summary.lab, each) for summary in summaries for each in summary.points):
        first = next(iter(each.mistakes), Mistake("", "", 0, [], []))
        count = sum(m.students for m in each.mistakes if m.finding == first.finding)
        counts = [each.students, each.attempted, each.passed, each.rate]
        finding = [first.finding, count, first.likely, each.not_compiled]
        rows.append([lab.name, each.point.number, each.point.title, *counts, *finding])
    return csv_text(rows)
