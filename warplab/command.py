"""Warplab, a GPU programming course. All commands but `new` work inside a course folder."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from warplab.folders import (
    Refusal,
    become,
    copy_course,
    fill,
    find_course,
    make_command,
    make_quietly,
    require_free,
    run_command,
    workshop,
)

# A course folder may be of another release, so only its make targets and this script are relied on.
GRADER = "grader/run_all.sh"
GRADING = {
    "check": "grade your work",
    "grade": "grade a class: warplab grade SUBMISSIONS --out DIR",
}
TARGETS = {
    "watch": "check it at every save",
    "hint": "show the next hint",
    "reset": "start a lab again",
    "report": "draw what your code does",
}
MAKE_SETTINGS = ("LAB", "POINT", "CASE", "SEED", "OUT")


def as_option(word: str) -> str:
    """LAB=03, as the handouts write it, is --lab=03."""
    name, equals, value = word.partition("=")
    if equals and name in MAKE_SETTINGS:
        return f"--{name.lower()}={value}"
    return "--solutions" if word == "FROM=solutions" else word


def settings(**values: object) -> list[str]:
    """For make, which would expand a $ in them."""
    return [f"{name}={value or ''}".replace("$", "$$") for name, value in values.items()]


def target_settings(arguments: argparse.Namespace) -> list[str]:
    if arguments.command != "report":
        return settings(LAB=arguments.lab, POINT=arguments.point)
    source = "solutions" if arguments.solutions else "starter"
    return settings(LAB=arguments.lab, FROM=source, OUT=arguments.out.expanduser().absolute())


def export_handout(to: Path, labs: str | None) -> None:
    if not make_quietly(workshop(), "handout", *settings(OUT=to, LABS=labs)):
        raise Refusal("the handout could not be made")


def new(folder: Path, student: bool, labs: str | None) -> int:
    if labs and not student:
        raise Refusal("--labs chooses a handout's labs, so give --student as well")
    require_free(folder)
    fill(folder.resolve(), (lambda to: export_handout(to, labs)) if student else copy_course)
    kind = "a student's handout" if student else "the whole course, with its solutions"
    print(f"Made {folder}: {kind}.\nGo there, read README.md and run: make watch")
    return 0


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("warplab", description=__doc__, allow_abbrev=False)
    top.add_argument("--version", action="version", version=f"warplab {version('warplab')}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    making = commands.add_parser("new", help="make a course folder", allow_abbrev=False)
    making.add_argument("folder", metavar="DIR", type=Path)
    making.add_argument("--student", action="store_true", help="a handout, without solutions")
    making.add_argument("--labs", metavar="NN,NN", help="only these labs in the handout")
    for name, about in GRADING.items():
        commands.add_parser(name, help=about)
    for name, about in TARGETS.items():
        target = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        target.add_argument("--lab", metavar="NN", help="only this lab")
        if name == "report":
            target.add_argument("--out", metavar="FILE", type=Path, default=Path("report.html"))
            target.add_argument("--solutions", action="store_true", help="report on solutions/")
        else:
            target.add_argument("--point", metavar="N", help="only this POINT")
    commands.add_parser("doctor", help="say what this machine has and lacks")
    return top


def dispatch() -> int:
    name, *rest = sys.argv[1:] or ["--help"]
    if name in GRADING:
        become(["sh", str(find_course() / GRADER), *map(as_option, rest)])
    if name in TARGETS:
        arguments = parser().parse_args([name, *map(as_option, rest)])
        become(make_command(find_course(), name, *target_settings(arguments)))
    arguments = parser().parse_args([name, *rest])
    if arguments.command == "new":
        return new(arguments.folder, arguments.student, arguments.labs)
    try:
        course = find_course()
    except Refusal:
        course = workshop()
    become(make_command(course, "doctor"))


def main() -> NoReturn:
    run_command("warplab", dispatch)
