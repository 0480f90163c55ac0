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

GRADER = ["grader/run_all.sh"]
# Each command's help, and what it runs: the same as the make target of its name.
COMMANDS = {
    "check": ("grade your work", GRADER),
    "watch": ("check it at every save", ["mk/python.sh", "grader", "-Pm", "grader.coach.watch"]),
    "hint": ("show the next hint", ["mk/python.sh", "grader", "-Pm", "grader.coach.hint"]),
    "report": ("draw what your code does", ["mk/python.sh", "report", "-Pm", "grader.report"]),
    "reset": ("start a lab again", ["mk/python.sh", "grader", "-Pm", "grader.coach.reset"]),
    "grade": ("grade a class: warplab grade SUBMISSIONS --out DIR", GRADER),
}
MAKE_SETTINGS = ("LAB", "POINT", "CASE", "SEED", "OUT")


def as_option(word: str) -> str:
    """LAB=03, as the handouts write it, is --lab=03."""
    name, equals, value = word.partition("=")
    if equals and name in MAKE_SETTINGS:
        return f"--{name.lower()}={value}"
    return "--solutions" if word == "FROM=solutions" else word


def export_handout(to: Path, labs: str | None) -> None:
    # make would expand a $ in these.
    settings = [word.replace("$", "$$") for word in (f"OUT={to}", f"LABS={labs or ''}")]
    if not make_quietly(workshop(), "handout", *settings):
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
    for name, (about, _) in COMMANDS.items():
        commands.add_parser(name, help=about)
    commands.add_parser("doctor", help="say what this machine has and lacks")
    return top


def dispatch() -> int:
    name, *rest = sys.argv[1:] or ["--help"]
    if name in COMMANDS:
        script, *words = COMMANDS[name][1]
        become(["sh", str(find_course() / script), *words, *map(as_option, rest)])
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
