"""Dates as platforms and spreadsheets write them."""

import re
from datetime import datetime
from functools import cache

import dateparser

from grader.course.labs import CourseError
from grader.course.settings import END_OF_DAY, CourseSettings

HAS_TIME = re.compile(r"(?i)\d:\d\d|\d ?[ap]\.?m\b|\dh\d\d|\dT\d")
SETTINGS = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}


@cache
def _readings(text: str) -> set[datetime]:
    if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?", text):
        try:
            return {datetime.fromisoformat(text)}
        except ValueError:
            return set()
    orders = ["DMY"] if re.match(r"\d\d?\.", text) else ["DMY", "MDY"]
    orders = ["YMD"] if re.match(r"\d{4}", text) else orders
    read = (dateparser.parse(text, settings=SETTINGS | {"DATE_ORDER": each}) for each in orders)
    return set(filter(None, read))


def read_date(text: str, settings: CourseSettings) -> datetime:
    """A day with no time is its last minute."""
    readings = sorted(_readings(text[:100]))
    if not readings or not 2000 <= readings[0].year <= 2200:
        raise CourseError(f"{text!r} is not a date such as 7 Oct 2026 or 2026-10-07 23:59")
    if len(readings) > 1:
        both = " or ".join(f"{each:%-d %b %Y}" for each in readings)
        raise CourseError(f"{text!r} may be {both}; write the month as a word")
    (moment,) = readings
    return settings.placed(
        moment if HAS_TIME.search(text) else datetime.combine(moment, END_OF_DAY)
    )


def date_text(moment: datetime) -> str:
    return f"{moment:%-d %b %Y %H:%M}"
