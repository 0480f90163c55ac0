"""Tells a fault of the machine from one of the code, so that it never becomes a mark."""

import re
import shutil
import signal
from pathlib import Path

from grader.course.labs import CourseError
from grader.run.process import Outcome

# A compiler deletes its large temporary files before anyone can see that they filled the disk.
ROOM_TO_BUILD = 16 << 20
ROOM_TO_RUN = 64 << 10
FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
NO_ROOM = "No space left on device|Disk quota exceeded|Input/output error|Stale file handle"
SANDBOX_FAULT = re.compile(rf"^(?:confine|bwrap): .*|^.*(?:{NO_ROOM}).*", re.MULTILINE)
TOOL_FAULT = re.compile(
    rf"{NO_ROOM}|Read-only file system|Cannot allocate memory|Resource temporarily unavailable|"
    r"Too many open files|internal compiler error|signal terminated|"
    r"(?:due to|with) signal|(?:^|\] )(?:Killed|Terminated|Hangup|Interrupt)$"
)
DIAGNOSIS = re.compile(r"(?i)\b(?:error|fatal)\b|undefined reference|multiple definition")
QUOTED_SOURCE = re.compile(r"\s")


class MachineError(CourseError):
    """The same work may well pass on another try."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the machine failed, and not the code; try again: {cause}")


def _require_finished(outcome: Outcome, what: str, folder: Path, room: int) -> None:
    if shutil.disk_usage(folder).free < room:
        raise MachineError("the disk under build/ is full")
    if any(outcome.status in (-number, 128 + number) for number in FROM_OUTSIDE):
        raise MachineError(f"{what} was killed")
    if outcome.status != 0 and (fault := SANDBOX_FAULT.search(outcome.output)):
        raise MachineError(fault[0][:200])


def require_fair_run(outcome: Outcome, folder: Path) -> None:
    if not outcome.limit:
        _require_finished(outcome, "the program", folder, ROOM_TO_RUN)


def require_fair_failure(made: Outcome, folder: Path) -> None:
    """A failed build is the code's fault only if the compiler says what is wrong with it."""
    if made.limit == "timeout":
        raise MachineError("the compiler was still running at the time limit")
    if made.limit:
        return
    _require_finished(made, "the compiler", folder, ROOM_TO_BUILD)
    lines = [line for line in made.output.splitlines() if not QUOTED_SOURCE.match(line)]
    if fault := next(filter(TOOL_FAULT.search, lines), None):
        raise MachineError(fault[:200])
    if not any(DIAGNOSIS.search(line) for line in lines if not line.startswith("make")):
        raise MachineError(f"the compiler stopped, and named no mistake: {' '.join(lines)[-200:]}")
