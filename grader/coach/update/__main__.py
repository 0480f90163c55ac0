"""Takes a new handout into your copy of the course, and keeps your work."""

import itertools
import os
import shutil
from contextlib import suppress
from pathlib import Path

from grader.base.files import write_whole
from grader.coach.update import git
from grader.coach.update.contents import own_contents
from grader.coach.update.plan import Plan, plan_update
from grader.coach.update.source import read_handout, read_repository
from grader.course.cli import PlainParser, run_command
from grader.course.labs import ROOT, CourseError
from grader.report.terminal import wrap

HOW = "make update HANDOUT=its folder, zip or URL"


def require_copy(root: Path) -> None:
    if not (root / "records").is_dir() or not (root / "labs").is_dir():
        raise CourseError(f"{root} is no student's copy of a handout, so it takes no update")
    if git.has_conflicts(root):
        raise CourseError(
            "Git has stopped at a conflict here. Settle it, or go back with `git merge --abort` "
            "(`git rebase --abort` after a rebase), and run this again"
        )


def save_copy(root: Path, plan: Plan) -> Path:
    """Of all of starter/, and of every other file that is about to change."""
    folders = (root / ".backup" / f"update.{number}" for number in itertools.count(1))
    folder = next(folder for folder in folders if not folder.exists())
    work = [path.relative_to(root) for path in (root / "starter").rglob("*")]
    for name in {*work, *map(Path, [*plan.write, *plan.remove])}:
        if (root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, folder / name)
    return folder.relative_to(root)


def carry_out(root: Path, plan: Plan) -> None:
    for name in plan.remove:
        (root / name).unlink()
        with suppress(OSError):  # the folder holds more
            os.removedirs((root / name).parent)
    for name, content in plan.write.items():
        path = (root / name).resolve()
        write_whole(path, content)
        if content.startswith(b"#!"):
            path.chmod(path.stat().st_mode | 0o111)


def say(text: str, indent: str = "") -> None:
    print("\n".join(wrap(text, indent)) or indent)


def tell_what_to_look_at(plan: Plan, backup: Path) -> None:
    for lab in plan.labs_left:
        say(f"The new handout has no lab {lab}, so that stays as it was.")
    if plan.displaced:
        print()
        say(f"These given files had to make way. Any edits of yours are in {backup}/:")
        for name in sorted(plan.displaced):
            say(name, "  ")
    for name, record in plan.unmerged.items():
        print()
        say(f"TO DO: {name} is as you left it, as it could not be merged. The new one is {record}")
    for name, changes in plan.left_out.items():
        print()
        say(f"TO DO: in {name}, your lines stand where the handout made these changes:")
        for change in changes:
            print()
            for sign, text in zip("-+", change, strict=True):
                for line in text.decode(errors="replace").splitlines():
                    say(line, f"  {sign} ")


def main() -> int:
    parser = PlainParser("make update", __doc__)
    parser.add_argument("--handout", help="a folder, a zip or the URL of a repository")
    parser.add_argument("--into", type=Path, help="another copy, which takes this handout")
    arguments = parser.parse_args()
    root = arguments.into.expanduser().resolve() if arguments.into else ROOT
    require_copy(root)
    if source := arguments.handout or (str(ROOT) if arguments.into else None):
        handout = read_handout(source)
    elif source := git.remote_address(root):
        handout = read_repository(source)
    else:
        raise CourseError(f"this copy has no Git remote, so name the new handout: {HOW}")
    before = own_contents(root)
    if handout.contents.made < before.made:
        raise CourseError(f"{source} is older than your handout. To name another: {HOW}")
    plan = plan_update(root, before, handout)
    if not plan.write and not plan.remove:
        say(f"Nothing is new in {source}")
        say(f"To take a handout from elsewhere: {HOW}")
        return 0

    backup = save_copy(root, plan)
    say(f"Saved a copy of your work in {backup}/")
    starters = [name for name in plan.write if name.startswith("starter/")]
    news = [f"{'Updated' if (root / name).exists() else 'Added'} {name}" for name in starters]
    carry_out(root, plan)
    for line in news:
        say(line)
    say(f"Given files: {len(plan.write) - len(starters)} written, {len(plan.remove)} removed")
    if (root / ".git").exists():
        say("Nothing was committed. To do so: git add --all && git commit -m Update")
    tell_what_to_look_at(plan, backup)
    return 0


if __name__ == "__main__":
    run_command(main)
