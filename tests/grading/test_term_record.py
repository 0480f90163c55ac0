"""DIR over several runs: what stays, what is held, what was edited, and a DIR of version 0.1.0."""

import json
import zipfile
from pathlib import Path

import pytest
from harness import run
from toy_course import (
    PATH,
    class_command,
    gradebook,
    make_course,
    read_csv,
    run_class,
    toy,
    write_files,
)

HERE = Path(__file__).parent
WRONG = toy({3: "return x;"})


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


def totals(out):
    return {name: row["total"] for name, row in gradebook(out).items()}


def changes(out):
    return {row.pop("student"): tuple(row.values())[1:] for row in read_csv(out / "changes.csv")}


def test_late_work_is_added_and_a_mark_edited_by_hand_is_listed(lab, tmp_path):
    """In an ASCII locale."""
    ascii = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    starter, out = (lab.starter / "toy.c").read_bytes(), tmp_path / "out"
    first = {"Zoë/toy.c": toy(), "bo/toy.c": starter, "Émile/work.7z": b"7z"}
    said = run_class(lab.root, write_files(tmp_path / "1", first), out, status=1, **ascii).stderr
    assert totals(out) == {"bo": "0", "Zoë": "7", "Émile": ""}
    assert "Émile: lab 90: Émile/work.7z was not opened" in said and "bo:" not in said
    pages = {path: path.read_bytes() for path in out.glob("feedback/Zo*")}

    book = out / "gradebook.csv"
    edited = book.read_text().replace("bo,0,", "bo,2.5,").replace(",", ";").replace("2.5", "2,5")
    book.write_text(edited, "utf-8-sig")
    (out / "adjustments.csv").write_text("student,marks,reason\nemile,6,<b>Seen</b> in person\n")
    said = run_class(
        lab.root, write_files(tmp_path / "2", {"cy/toy.c": toy()}), out, **ascii
    ).stderr
    assert totals(out) == {"bo": "0", "cy": "7", "Zoë": "7", "Émile": "6"}
    assert len(pages) == 2 and all(path.read_bytes() == text for path, text in pages.items())
    moved = changes(out)
    assert moved.pop("bo")[:2] == ("2,5", "0") and "bo, 90_toy: 2,5 was edited by hand" in said
    assert moved == {
        "cy": ("", "7", "new work"),
        "Émile": ("", "6", "set to 6: <b>Seen</b> in person"),
    }
    assert (out / "earlier/gradebook.1.csv").read_text("utf-8-sig") == edited
    assert "&lt;b&gt;Seen&lt;/b&gt; in person" in next(out.glob("feedback/É*.html")).read_text()


FILL_THE_DISK = """
mount -t tmpfs -o size=40m tmpfs build || exit 77
"$@" && mv ../later ../in/bo || exit
head -c 30000 /dev/zero >build/room; cat /dev/zero >build/filler; rm build/room
"$@"; echo "status $?"; cp ../out/gradebook.csv ../held.csv
rm build/filler; "$@"
"""


def test_a_full_disk_is_no_mark(tmp_path):
    lab = make_course(tmp_path)
    write_files(tmp_path, {"in/ada/toy.c": toy(), "later/toy.c": WRONG, "a course/build/": b""})
    if run("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", lab.root / "build").returncode:
        pytest.skip("this machine cannot mount a small disk")
    command = class_command(lab.root, tmp_path / "in", tmp_path / "out", "--sandbox", "none")
    done = run("unshare", "-rm", "sh", "-c", FILL_THE_DISK, "sh", *command, cwd=lab.root, PATH=PATH)
    assert done.returncode == 0 and "status 1" in done.stdout, done.stdout + done.stderr
    assert "tried again" in done.stderr and "files seen: bo/toy.c" in done.stderr
    assert [row["total"] for row in read_csv(tmp_path / "held.csv")] == ["7", ""]
    assert totals(tmp_path / "out") == {"ada": "7", "bo": "3"}


def test_a_dir_of_version_0_1_0(tmp_path):
    """The zip holds what that version wrote in out/ for the download in/, on the toy course."""
    lab, out = make_course(tmp_path), tmp_path / "out"
    zipfile.ZipFile(HERE / "class_run_0.1.0.zip").extractall(tmp_path)
    before, imported = gradebook(out), read_csv(out / "canvas.csv")
    fill_in = ["--roster", tmp_path / "roster.csv", "--column", "Lab"]
    run_class(lab.root, None, out, *fill_in)
    assert totals(out) == {name: row["total"] for name, row in before.items()}
    assert gradebook(out)["threestudent"] == before["threestudent"] and changes(out) == {}
    assert read_csv(out / "canvas.csv") == imported
    assert json.loads((out / "run.json").read_text())["seed"] == 177829546
    assert len(list(out.glob("feedback/*.html"))) == len(before)

    checks = lab.folder / "check_toy.py"
    lenient = checks.read_text().replace(
        'expect_equal(case, "y", "it is not q', 'expect_close(case, "y", 0.1, "'
    )
    checks.write_text(lenient)
    run_class(lab.root, tmp_path / "in", out, *fill_in, status=1)
    assert changes(out) == {
        "threestudent": ("5", "7", "the checks changed: POINT 2 from 0 to 2"),
        "fivestudent": ("0", "", "held: lab.zip is damaged, encrypted or not a zip"),
    }
    assert gradebook(out).keys() == before.keys()


def test_slurm_jobs_are_followed_on_their_cluster(lab, tmp_path):
    """With stand-ins for Slurm's commands. The job runs only once squeue is asked a second time."""
    log = tmp_path / "log"
    tools = {
        "sbatch": f'for job; do :; done; echo "$job" >{tmp_path}/job; echo "7;other"',
        "squeue": f"""case "$*" in *--clusters=other*) ;; *) exit ;; esac
            echo 'CLUSTER: other'; echo 7_0; cd {tmp_path}
            [ -e asked ] || exec touch asked; rm asked; job=$(cat job)
            cd "$(dirname "$job")" && SLURM_ARRAY_TASK_ID=0 sh "$job" >&2""",
        "scontrol": "",
        "scancel": "",
    }
    for name, text in tools.items():
        script = f'#!/bin/sh\necho "{name} $*" >>{log}\n{text}\n'
        (write_files(tmp_path / "bin", {name: script.encode()}) / name).chmod(0o755)
    students, out = write_files(tmp_path / "in", {"ada/toy.c": toy()}), tmp_path / "out"
    options = ["--slurm", "--sbatch=-M other", "--jobs", 3]
    run_class(lab.root, students, out, *options, PATH=f"{tmp_path}/bin:{PATH}")
    assert totals(out) == {"ada": "7"}
    asked = log.read_text()
    assert asked.count("sbatch") == asked.count("--array=0-0%3") == 2  # the reference, and ada
    assert "scontrol --clusters=other" in asked
