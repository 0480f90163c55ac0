"""Turns what Oclgrind writes into a record in the form, and the words, of the simulator's."""

import json
import re
from collections.abc import Sequence

from grader.record import Event

OPTIONS = ["--data-races", "--inst-counts", "--num-threads", "1", "--max-errors", "200"]
# Oclgrind miscomputes some optimised code. And so the loads are those that the student wrote.
OPTIONS += ["--build-options", "-cl-opt-disable"]
# Tried in turn until one gives a verdict: the search for unset values crashes on some vectors, and
# objects to copies in local memory that no result depends on.
ATTEMPTS = (("--uninitialized",), ())
NO_VERDICT = re.compile(r"OCLGRIND FATAL ERROR|Uninitialized value written to (?!global)")

PLACE = re.compile(r"^\tAt line (\d{1,9}) ", re.MULTILINE)
WORK_ITEM = re.compile(r"Global\((\d+),(\d+),\d+\)")
ACCESS = re.compile(r"Invalid (read|write) of size (\d+) at (\w+) memory address 0x([0-9a-f]+)")
RACE = re.compile(r"(Read|Write)-write data race at (\w+) memory")
# The top 16 bits of one of Oclgrind's addresses name the buffer.
OFFSET_BITS = 48

# Oclgrind prints a kernel's counts on stdout as it ends. The driver then names the case.
COUNTS = re.compile(
    r"Instructions executed for kernel '(\w+)':\n((?: *\d{1,18} - .*\n)*)\n"
    r"(?:counted case (\S+)\n)?"
)
LOADED = re.compile(r"- load (?:global|constant) \((\d{1,18}) bytes\)")
VECTOR_LOADS = re.compile(r"(\d+) - call _Z\d+vload(\d{1,2})\w*AS1")

FIXES = {
    "out-of-bounds": "a guard is missing or off by one: some work-items lie outside the data",
    "misaligned": "a vector's address must be a multiple of its size; vloadn takes any address",
    "shared-race": "nothing makes one wait for the other: put barrier(CLK_LOCAL_MEM_FENCE) between",
    "global-race": "work-items run in no fixed order, so what one writes no other may touch",
    "barrier-divergence": "every work-item of a group must reach the same barrier, so none may "
    "return before it, and it cannot stand in a branch or loop that only some take",
    "uninitialized-read": "a variable, or a slot of local memory, is used before it is set",
}


def gave_verdict(log: str, status: int) -> bool:
    """Whether the run ended by itself, and Oclgrind had nothing to say about its own limits."""
    return 0 <= status < 128 and not NO_VERDICT.search(log)


def _race(space: str, both_write: bool, text: str) -> tuple[str, str, list[str]]:
    notes = []
    for entity in re.split(r"\t(?:First|Second) entity:", text)[1:]:
        verb = "reads" if re.search(r"= load |vload", entity) else "writes"
        notes.append(f"{_who(entity)} {verb} it here")
    action = "both write" if both_write else "read and write"
    message = f"two work-items {action} the same {space} memory, in no fixed order"
    return "shared-race" if space == "local" else "global-race", message, notes


def _who(text: str) -> str:
    found = WORK_ITEM.search(text)
    return f"work-item ({found[1]}, {found[2]})" if found else "a work-item"


def _describe(text: str) -> tuple[str, str, list[str]]:
    """A message's kind, its wording, and a note for each of its places."""
    head, who = text.partition("\n")[0], _who(text)
    if access := ACCESS.match(head):
        half = 1 << (OFFSET_BITS - 1)
        offset = (int(access[4], 16) + half) % (2 * half) - half
        where = f"at byte {offset} of a buffer in {access[3]} memory, which is outside it"
        return "out-of-bounds", f"{who} {access[1]}s {access[2]} bytes {where}", []
    if race := RACE.match(head):
        return _race(race[2], race[1] == "Write", text)
    if index := re.match(r"Index \((-?\d+)\) exceeds static array size \((\d+)\)", head):
        return "out-of-bounds", f"{who} uses index {index[1]} of an array of {index[2]}", []
    if "read-only buffer" in head:
        return "out-of-bounds", f"{who} writes to a buffer that is only for reading", []
    if "not aligned" in head:
        return "misaligned", f"{who} uses an address that is not a multiple of the size", []
    if "divergence" in head:
        some = re.search(r"Only (\d+) out of (\d+)", text)
        message = "the work-items of a group wait at different barriers"
        if some:
            message = f"only {some[1]} of a group's {some[2]} work-items reach this barrier"
        return "barrier-divergence", message, []
    if "OCLGRIND FATAL ERROR" in head:
        return "unsupported", "Oclgrind cannot run this: " + " ".join(text.splitlines()[1:2]), []
    if "uninitialized" in head.lower():
        return "uninitialized-read", f"{who} uses a value that was never set", []
    return "opencl-error", head, []


def read_findings(log: str, source: str) -> list[Event]:
    """One finding for each kind and line. An unset value is often another finding's effect."""
    findings: dict[tuple[str, int], Event] = {}
    for text in (part.strip("\n") for part in log.split("\n\n")):
        if not text or text.startswith(("Oclgrind: ", "\t")):
            continue
        kind, message, notes = _describe(text)
        places: list[Event] = [{"file": source, "line": int(n)} for n in PLACE.findall(text)]
        for place, note in zip(places, notes, strict=False):
            place["note"] = note
        first, *related = places or [{"file": "", "line": 0}]
        finding = {"kind": kind, "message": message, "fix": FIXES.get(kind, ""), "related": related}
        findings.setdefault((kind, first["line"]), finding | first)
    return sorted(findings.values(), key=lambda finding: finding["kind"] == "uninitialized-read")


def read_run(log: str, output: str, files: Sequence[str]) -> tuple[str, str]:
    """The run's record, and its output less the counts. One of `files` holds the kernels."""
    source = next((name for name in files if name.endswith(".cl")), "")
    launches: list[Event] = []
    marks: list[Event] = []
    for kernel, lines, case in COUNTS.findall(output):
        loaded = sum(map(int, LOADED.findall(lines)))
        loaded += sum(4 * int(calls) * int(width) for calls, width in VECTOR_LOADS.findall(lines))
        if case:
            seq = 3 * len(launches)
            marks += [{"seq": seq, "name": f"call {case}"}]
            launches.append({"seq": seq + 1, "kernel": kernel, "ld_bytes": loaded})
            marks += [{"seq": seq + 2, "name": f"return {case}"}]
    record = {"findings": read_findings(log, source), "launches": launches, "marks": marks}
    return json.dumps(record), COUNTS.sub("", output)
