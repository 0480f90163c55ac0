"""Builds a lab's program from a copy of the files that a student edits, and of nothing else."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.base.failure import Failure
from grader.course.labs import CourseError, Lab
from grader.run.limits import WORDS
from grader.run.runners import runner_of
from grader.run.sandbox import Program, Sandbox, build_confine, tool_environment

BUILD_SECONDS = 120


def make_environment() -> dict[str, str]:
    """The environment, less what an enclosing `make` would pass on, such as TYPE=int."""
    dropped = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES")
    return {name: value for name, value in os.environ.items() if name not in dropped}


def lab_make(lab: Lab, source: Path, work: Path) -> list[str]:
    """The command that builds work/program. make cannot take spaces, so paths are relative."""
    places = {"SRC": source, "WORK": work, "PROGRAM": work / "program"}
    settings = [f"{name}={path.relative_to(lab.root)}" for name, path in places.items()]
    return ["make", "-s", "-f", "mk/lab.mk", f"NAME={lab.name}", "NATIVE=", *settings]


def prepare(lab: Lab) -> None:
    """Builds what all students share. Graders that run side by side take turns here."""
    build = lab.root / "build"
    build.mkdir(exist_ok=True)
    jobs = f"-j{os.cpu_count() or 1}"
    commands = [["make", "-s", jobs, target] for target in runner_of(lab).targets]
    commands.append([*lab_make(lab, lab.starter, build / "unused"), jobs, "given"])
    with open(build / "grader.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        build_confine(lab.root)
        for command in commands:
            made = subprocess.run(command, cwd=lab.root, env=make_environment(), stdout=sys.stderr)
            if made.returncode != 0:
                raise CourseError(f"the given code of lab {lab.number} does not build")


def require_ready(lab: Lab) -> None:
    """Prepares a lab whose marks must not depend on what this machine lacks."""
    if lack := runner_of(lab).shortfall(lab):
        raise CourseError(f"lab {lab.number} cannot be graded in full here: {lack.text}")
    prepare(lab)


@contextmanager
def workspace(lab: Lab) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="grade-", dir=lab.root / "build") as folder:
        yield Path(folder)


def build_program(lab: Lab, source: Path, work: Path, sandbox: Sandbox) -> Program:
    """Raises Failure if the files in `source` are missing or do not compile."""
    copy = work / "src"
    copy.mkdir(parents=True)
    for name in lab.files:
        if not (source / name).is_file():
            raise Failure(kind="missing-file", problem=f"there is no file {source / name}")
        try:
            shutil.copyfile(source / name, copy / name)
        except OSError as error:
            raise Failure(kind="missing-file", problem=f"cannot read {name}: {error}") from error
    env = make_environment() if sandbox.kind == "none" else tool_environment()
    made = sandbox.run(lab_make(lab, copy, work), lab.root, env, BUILD_SECONDS, writes=work)
    if made.status != 0 or made.limit:
        log = made.output.replace(f"{copy}/", "").replace(f"{copy.relative_to(lab.root)}/", "")
        raise Failure(
            kind="compile-error",
            problem=f"the compiler: {WORDS[made.limit]}" if made.limit else "does not compile",
            likely="the first error above; later ones often follow from it",
            log="\n".join(line for line in log.splitlines() if not line.startswith("make")),
        )
    # The linker may not change a file's mode.
    (work / "program").chmod(0o755)
    return Program(work / "program", sandbox)
