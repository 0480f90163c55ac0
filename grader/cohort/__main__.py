"""Grades a class. Exit status: 0 all were graded, 1 some could not be, 2 nobody was."""

import argparse
import os
import secrets
import shlex
import sys
from functools import partial
from pathlib import Path

from grader.base.files import json_text
from grader.cohort.imports import ImportFile
from grader.cohort.local import run_locally
from grader.cohort.outputs import RUN_FILE, earlier_seed, write_and_keep, write_outputs
from grader.cohort.roster import read_roster
from grader.cohort.run import ClassRun
from grader.cohort.slurm import require_slurm, run_on_slurm
from grader.cohort.state import State, Task
from grader.course.cli import PlainParser, check_seed_and_timeout, run_command
from grader.course.labs import ROOT, CourseError, Lab, select_labs
from grader.intake.students import read_class
from grader.judge.reference import carried_seeds, require_seed
from grader.report.terminal import printable
from grader.run.build import require_ready
from grader.run.sandbox import CHOICES, choose_sandbox
from grader.run.version import course_version, marking_version, tool_versions


def parse_arguments() -> argparse.Namespace:
    parser = PlainParser("grader/run_all.sh", __doc__)
    add = parser.add_argument
    add("submissions", metavar="SUBMISSIONS", type=Path, help="a folder or a zip")
    add("--out", metavar="DIR", type=Path, required=True, help="a run that is there is resumed")
    add("--lab", metavar="NN,NN", help="only these labs")
    add("--seed", metavar="N", type=int, help="by default the one in DIR, or else a new one")
    add("--timeout", metavar="SECONDS", type=float, help="for each POINT")
    add("--jobs", metavar="N", type=int, default=len(os.sched_getaffinity(0)), help="at a time")
    add("--again", action="store_true", help="also grade what has not changed")
    add("--sandbox", choices=CHOICES, default="auto", help="none: run with your own rights")
    add("--prefix", metavar="TEXT", default="", help="to take off the start of folders' names")
    add("--roster", metavar="CSV", type=Path, action="append", default=[], help="Canvas or Moodle")
    add("--column", metavar="TITLE", help="the roster's column for the total")
    add("--slurm", action="store_true", help="run as a job array")
    add("--sbatch", metavar="OPTIONS", type=shlex.split, default=[], help="--sbatch='-p short'")
    arguments = parser.parse_args()
    check_seed_and_timeout(arguments.seed, arguments.timeout)
    if arguments.jobs < 1:
        raise CourseError("--jobs must be at least 1")
    if arguments.sbatch and not arguments.slurm:
        raise CourseError("--sbatch goes with --slurm")
    if arguments.column and not arguments.roster:
        raise CourseError("--column goes with --roster")
    if arguments.out.resolve() == arguments.submissions.resolve():
        raise CourseError("--out must not be the folder of the submissions")
    if arguments.slurm:
        require_slurm()
    return arguments


def warn(text: str) -> None:
    print(f"Note: {printable(text)}", file=sys.stderr, flush=True)


def import_files(arguments: argparse.Namespace, labs: list[Lab]) -> list[ImportFile]:
    most = sum(point.marks for lab in labs for point in lab.points)
    files = [ImportFile(read_roster(path), arguments.column, most) for path in arguments.roster]
    if len({file.name for file in files}) < len(files):
        raise CourseError("give at most one roster from Canvas and one from Moodle")
    return files


def choose_seed(wanted: int | None, out: Path, labs: list[Lab]) -> int:
    earlier = earlier_seed(out)
    seed = earlier if wanted is None else wanted
    if seed is None:
        seed = secrets.choice(carried_seeds(labs[0]) or range(1000, 10**9))
    elif earlier not in (None, seed):
        warn(f"the seed in {out} was {earlier}; everyone is graded on {seed} now")
    for lab in labs:
        require_seed(lab, seed)
    return seed


def main() -> int:
    arguments = parse_arguments()
    labs, out = select_labs(arguments.lab), arguments.out.resolve()
    seed = choose_seed(arguments.seed, out, labs)
    imports = import_files(arguments, labs)
    submissions = read_class(arguments.submissions, labs, arguments.prefix, out, warn)
    sandbox = choose_sandbox(labs[0], arguments.sandbox)
    for lab in labs:
        require_ready(lab)

    tools = tool_versions(labs)
    versions = {lab.name: marking_version(lab) for lab in labs}
    run = {"seed": seed, "course": course_version(ROOT), "labs": versions, "tools": tools}
    run |= {"timeout": arguments.timeout, "sandbox": sandbox}
    terms = (seed, arguments.timeout, arguments.sandbox)
    private = [str(out), str(arguments.submissions.resolve())]
    tasks = {lab: Task(lab, f"{each} {tools}", *terms, private) for lab, each in versions.items()}
    on_slurm, here = partial(run_on_slurm, arguments.sbatch), partial(run_locally, arguments.jobs)
    grading = ClassRun(
        labs, tasks, State(out / "state"), on_slurm if arguments.slurm else here, warn
    )
    with grading.state.locked():
        write_and_keep(out / RUN_FILE, json_text(run))
        print(f"Warplab {run['course']}, seed {seed}, sandbox: {sandbox}", flush=True)
        grading.prove_reference(sandbox)
        everyone = grading.grade(submissions, arguments.again)
        write_outputs(out, run, labs, everyone, imports, warn)

    if doubtful := [marks.student for marks in everyone if marks.needs_review]:
        warn(f"these lost marks through no fault of theirs; please review: {'; '.join(doubtful)}")
    names = ["gradebook.csv", "summary.html", "feedback/", *(file.name for file in imports)]
    print(f"Wrote {', '.join(names)} in {arguments.out}")
    return 1 if any(marks.missing for marks in everyone) else 0


if __name__ == "__main__":
    run_command(main)
