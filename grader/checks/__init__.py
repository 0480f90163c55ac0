"""What a lab's checks are written with. Each `expect_` function raises Failure or returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.base.failure import Failure
from grader.record import Activity
from grader.run.channel import Array

__all__ = [
    "Array",
    "Case",
    "Failure",
    "expect",
    "expect_close",
    "expect_count",
    "expect_equal",
    "expect_kernels_wrote",
    "point",
    "rounding_bound",
]

COUNTERS = {
    "ld_requests": "global load requests",
    "st_requests": "global store requests",
    "ld_sectors": "32-byte sectors loaded",
    "st_sectors": "32-byte sectors stored",
    "shared_requests": "shared memory requests",
}


@dataclass(frozen=True)
class Case:
    """One case, as the student's program and the reference ran it."""

    name: str
    inputs: dict[str, Array]  # from the reference's run, which no student can disturb
    expected: dict[str, Array]
    got: dict[str, Array]
    reference: Activity
    activity: Activity
    printed: str  # stdout and stderr of the POINT's whole process


Check = Callable[[Case], None]
# Text, or a function from the index of the first wrong value to text.
Cause = str | Callable[[int], str]


@dataclass(frozen=True)
class PointCheck:
    number: int
    check: Check


def point(number: int) -> Callable[[Check], PointCheck]:
    """Marks the function that judges each case of a POINT."""
    return lambda check: PointCheck(number, check)


def expect(condition: bool, expected: str, got: str, likely: str) -> None:
    if not condition:
        raise Failure(expected, got, likely, kind="broken-rule")


def rounding_bound(roundings: ArrayLike, dtype: Any) -> Array:
    """The largest relative error after that many roundings: n u / (1 - n u).

    Times the sum of the terms' magnitudes, it bounds the error of a sum in any order, with or
    without fused multiply-adds. Double it to compare two results that were both rounded.
    """
    error = np.asarray(roundings, np.float64) * float(np.finfo(dtype).eps) / 2
    return np.asarray(error / (1 - error))


def _pair(case: Case, name: str) -> tuple[Array, Array]:
    expected, got = case.expected[name], case.got.get(name, np.empty(0))
    if name not in case.got or got.shape != expected.shape:
        raise Failure(f"{expected.size} values of {name}", f"{got.size}")
    return expected, got


def _report(case: Case, name: str, right: Array, likely: Cause, given: str | None) -> None:
    wrong = np.flatnonzero(~right)
    if wrong.size == 0:
        return
    first = int(wrong[0])
    label = name if right.size == 1 else f"{name}[{first}]"
    argument = f"   (for {given} = {case.inputs[given][first]!s})" if given else ""
    tally = f"   ({wrong.size} of {right.size} values differ)" if right.size > 1 else ""
    raise Failure(
        expected=f"{label} = {case.expected[name][first]!s}{argument}",
        got=f"{label} = {case.got[name][first]!s}{tally}",
        likely=likely(first) if callable(likely) else likely,
    )


def expect_equal(case: Case, name: str, likely: Cause, given: str | None = None) -> None:
    """`given` names an input to show beside the wrong value. NaN equals nothing."""
    expected, got = _pair(case, name)
    _report(case, name, got == expected, likely, given)


def expect_close(
    case: Case, name: str, tolerance: Any, likely: Cause, given: str | None = None
) -> None:
    """`tolerance` is absolute: one number, or one for each value. NaN is close to nothing."""
    expected, got = _pair(case, name)
    with np.errstate(all="ignore"):
        right = (np.abs(got.astype(np.float64) - expected) <= tolerance) | (got == expected)
    _report(case, name, right, likely, given)


def expect_kernels_wrote(case: Case, size: int) -> None:
    """The device did the work: kernels stored `size` bytes or more, and the host copied nothing."""
    likely = "the work is done on the host, and must be done by a kernel"
    copies = [c for c in case.activity.copies if (c["from"], c["to"]) != ("device", "device")]
    expect(not copies, "no copy to or from the host", f"{len(copies)} of them", likely)
    stored = case.activity.total("st_bytes")
    expect(stored >= size, f"kernels that store {size} bytes", f"{stored} bytes stored", likely)


def expect_count(case: Case, counter: str, factor: float, slack: int, likely: str) -> None:
    """The counter is at most `factor` times the reference's, plus `slack`."""
    reference, count = case.reference.total(counter), case.activity.total(counter)
    most = int(factor * reference) + slack
    if count > most:
        what = COUNTERS.get(counter, counter.replace("_", " "))
        expected = f"at most {most} {what} (the reference: {reference})"
        raise Failure(expected, str(count), likely, kind="too-costly")
