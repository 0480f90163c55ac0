"""Runs tasks as a Slurm job array. They are judged by their results, as `sacct` may be off."""

import math
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.cohort.local import WORKER, WORKER_VARIABLES, Ended
from grader.cohort.state import State
from grader.course.labs import CourseError

MOST_JOBS = 1000
TASKS_PER_JOB = 5  # so that a job's start costs little beside its work
MINUTES_PER_TASK = 10
POLL_SECONDS = (1, 10)  # at first, and at most
CONTROLLER_PATIENCE = 600
# A shared file system may show a node's files late.
SETTLE_SECONDS = 5

SCRIPT = """#!/bin/sh
export {variables}
awk -v job="$SLURM_ARRAY_TASK_ID" '(NR - 1) % {jobs} == job' keys | while read -r key; do
    {worker} {state} "$key" </dev/null >{state}/"$key"/log.txt 2>&1
done
"""


@dataclass(frozen=True)
class Job:
    id: str
    cluster: list[str]  # the option that names it, if it is not the default one


def require_slurm() -> None:
    for tool in ("sbatch", "squeue", "scancel", "scontrol"):
        if not shutil.which(tool):
            raise CourseError(f"--slurm needs {tool}, which is not on PATH")


def _ask(*command: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def _array_limit(options: Sequence[str]) -> int:
    named = re.search(r"(?:^| )(?:-M ?|--clusters?[= ])([\w-]+)", " ".join(options))
    asked = _ask("scontrol", *([f"--clusters={named[1]}"] if named else []), "show", "config")
    setting = re.search(r"MaxArraySize\s*=\s*(\d+)", asked.stdout)
    return max(1, min(int(setting[1]), MOST_JOBS)) if setting else MOST_JOBS


def _submit(options: Sequence[str], at_once: int | None, state: State, keys: Sequence[str]) -> Job:
    jobs = min(math.ceil(len(keys) / TASKS_PER_JOB), _array_limit(options))
    given = re.search(r"(?:^| )(?:-a ?|--array[= ])\S*(%\d+)", " ".join(options))
    limit = f"%{at_once}" if at_once else given[1] if given else ""
    folder = Path(tempfile.mkdtemp(prefix="slurm-", dir=state.folder))
    (folder / "keys").write_text("".join(f"{key}\n" for key in keys))
    (folder / "job.sh").write_text(
        SCRIPT.format(
            variables=shlex.join(f"{name}={value}" for name, value in WORKER_VARIABLES.items()),
            jobs=jobs,
            worker=shlex.join(WORKER),
            state=shlex.quote(str(state.folder)),
        )
    )
    minutes = MINUTES_PER_TASK * math.ceil(len(keys) / jobs)
    defaults = ["--job-name=warplab", "--cpus-per-task=1", f"--time={minutes}"]
    defaults += [] if any(option.startswith("--mem") for option in options) else ["--mem=2G"]
    array = ["--parsable", f"--array=0-{jobs - 1}{limit}", f"--chdir={folder}", "--output=%a.out"]
    sent = _ask("sbatch", *defaults, *options, *array, str(folder / "job.sh"))
    job = re.search(r"^(\d+)(?:;(\S+))?", sent.stdout, re.MULTILINE)
    if sent.returncode != 0 or not job:
        raise CourseError(f"Slurm refused the job: {' '.join(sent.stderr.split())}")
    return Job(job[1], [f"--clusters={job[2]}"] if job[2] else [])


def _is_queued(job: Job) -> bool:
    give_up = time.monotonic() + CONTROLLER_PATIENCE
    squeue = ["squeue", *job.cluster, "--noheader", "--format=%i", f"--jobs={job.id}"]
    while (asked := _ask(*squeue)).returncode:
        if "Invalid job id" in asked.stderr:
            return False
        if time.monotonic() > give_up:
            raise CourseError(f"squeue does not answer: {' '.join(asked.stderr.split())}")
        time.sleep(POLL_SECONDS[1])
    # With --clusters, a line names the cluster even if no job is left.
    return bool(re.search(r"^\s*\d", asked.stdout, re.MULTILINE))


def run_on_slurm(
    options: Sequence[str], at_once: int | None, state: State, keys: Sequence[str], ended: Ended
) -> None:
    pending = set(keys)

    def collect() -> None:
        for key in [key for key in pending if state.result(key) is not None]:
            pending.remove(key)
            ended(key)

    job, pause = _submit(options, at_once, state, keys), float(POLL_SECONDS[0])
    try:
        while pending and _is_queued(job):
            time.sleep(pause)
            pause = min(pause * 1.05, POLL_SECONDS[1])
            collect()
    except BaseException:
        _ask("scancel", *job.cluster, job.id)
        raise
    if pending:
        time.sleep(SETTLE_SECONDS)
        collect()
    for key in pending:
        ended(key)
