"""Time every rung of the ladders beside its baselines and the card's own limits."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from ladders.figures import Figure, print_figures
from ladders.parts import PARTS
from ladders.plots import write_plots
from ladders.programs import output_of
from ladders.targets import find_targets, print_targets

from grader.course.labs import ROOT, CourseError
from grader.run.timing import has_gpu


def describe_machine() -> str:
    query = ["--query-gpu=name,driver_version", "--format=csv,noheader"]
    card, _, driver = output_of("nvidia-smi", *query).splitlines()[0].rpartition(", ")
    return f"{card}, driver {driver}; {len(os.sched_getaffinity(0))} host threads"


def measure(parts: list[str]) -> tuple[list[Figure], dict[str, str]]:
    """The figures, and why a part gave none. One part's failure costs no other."""
    figures: list[Figure] = []
    failures = {}
    for part in parts:
        try:
            found = PARTS[part]()
        except CourseError as error:
            failures[part] = str(error)
            print(f"{part}: not measured: {error}", file=sys.stderr)
        else:
            print_figures(found)
            figures += found
    return figures, failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="may be given repeatedly")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "performance", metavar="DIR")
    arguments = parser.parse_args()
    if not has_gpu():
        print("There is no GPU, so the ladders are not timed.")
        return 0
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make the folder {arguments.out}: {error.strerror}")

    machine = describe_machine()
    print(machine, flush=True)
    figures, failures = measure(arguments.only or list(PARTS))
    targets = find_targets(figures)
    print_targets(targets)
    results = {
        "machine": machine,
        "figures": [asdict(f) | {"rate": f.rate, "spread": f.spread} for f in figures],
        "targets": [asdict(target) | {"met": target.met} for target in targets],
        "failures": failures,
    }
    (arguments.out / "gpu.json").write_text(json.dumps(results, indent=1) + "\n")
    write_plots(figures, machine, arguments.out)
    print(f"Wrote gpu.json and plots to {arguments.out}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
