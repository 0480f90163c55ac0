"""Restores a lab's starter, or one POINT of it. Your work is kept in .backup/."""

from grader.base.files import write_whole
from grader.course.cli import Parser, chosen_labs, run_command
from grader.course.functions import Files, find_function, read_files
from grader.course.labs import CourseError, Lab, Point
from grader.course.starter import fresh_starter, keep_copy


def with_fresh_point(lab: Lab, point: Point, files: Files, fresh: Files) -> Files:
    """The file that holds the POINT, with the starter's body in its function."""
    own, given = find_function(files, point), find_function(fresh, point)
    # A brace too few in a POINT is made up for by a later one's, which would go with it.
    if not own or not given or b"// POINT " in own.body:
        raise CourseError(
            f"cannot tell where {point.title} begins and ends, so nothing was changed. "
            f"Mend its name and the braces, or restore all: make reset LAB={lab.number}"
        )
    text = files[own.file]
    body = given.body.replace(b"\n", b"\r\n") if b"\r\n" in text else given.body
    return {own.file: text[: own.start] + body + text[own.start + len(own.body) :]}


def main() -> int:
    arguments = Parser("make reset", __doc__).parse_args()
    if arguments.lab is None:
        raise CourseError("say what to restore: make reset LAB=NN [POINT=N]")
    (lab,) = chosen_labs(arguments)
    files = read_files(lab)
    wanted = {name: fresh_starter(lab, name) for name in lab.files}
    what = ""
    if arguments.point is not None:
        wanted = with_fresh_point(lab, lab.point(arguments.point), files, wanted)
        what = f"POINT {arguments.point} in "
    for name, content in wanted.items():
        path = lab.starter / name
        if files.get(name) == content:
            print(f"Nothing to restore: {what}{path.relative_to(lab.root)} is unedited")
            continue
        if path.exists():
            print(f"Kept your work as {keep_copy(lab, path).relative_to(lab.root)}")
        write_whole(path.resolve(), content)
        print(f"Restored {what}{path.relative_to(lab.root)}")
    return 0


if __name__ == "__main__":
    run_command(main)
