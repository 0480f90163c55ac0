"""How the class did on each POINT."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from grader.cohort.marks import Marks
from grader.cohort.tables import csv_text
from grader.report.export import reason

NOT_ATTEMPTED = ("unwritten", "missing-file", "needs")


@dataclass(frozen=True)
class PointSummary:
    lab: str
    number: int
    title: str
    students: int
    attempted: int
    passed: int
    finding: str  # the commonest, among those who attempted it
    count: int
    likely: str  # the commonest cause given with that finding

    @property
    def rate(self) -> int:
        return round(100 * self.passed / self.students)


def summarise(everyone: Sequence[Marks]) -> list[PointSummary]:
    summaries = []
    for labs in zip(*(marks.labs for marks in everyone), strict=True):
        for points in zip(*(lab["points"] for lab in labs), strict=True):
            tried = [point for point in points if point["kind"] not in NOT_ATTEMPTED]
            kinds = Counter(point["kind"] for point in tried if point["kind"])
            kind, count = kinds.most_common(1)[0] if kinds else ("", 0)
            causes = Counter(point["likely"] for point in tried if point["kind"] == kind)
            summaries.append(
                PointSummary(
                    lab=labs[0]["lab"],
                    number=points[0]["point"],
                    title=points[0]["title"],
                    students=len(points),
                    attempted=len(tried),
                    passed=sum(point["status"] == "passed" for point in points),
                    finding=reason(kind),
                    count=count,
                    likely=causes.most_common(1)[0][0] or "" if causes else "",
                )
            )
    return summaries


def summary_table(summaries: Sequence[PointSummary]) -> str:
    header = ["lab", "point", "title", "students", "attempted", "passed", "pass_percent"]
    header += ["commonest_finding", "students_with_it", "likely_cause"]
    rows = ([*astuple(s)[:6], s.rate, s.finding, s.count, s.likely] for s in summaries)
    return csv_text([header, *rows])
