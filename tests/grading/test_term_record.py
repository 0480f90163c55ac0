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

from grader.cohort import slurm
from grader.cohort.changes import BY_HAND
from grader.cohort.state import State

HERE = Path(__file__).parent
WRONG = toy({3: "return x;"})


def totals(out):
    return {name: row["total"] for name, row in gradebook(out).items()}


def changes(out):
    return {row.pop("student"): tuple(row.values())[1:] for row in read_csv(out / "changes.csv")}


def test_late_work_is_added_and_a_mark_edited_by_hand_is_listed(term):
    starter, out = (term.root / "starter/90_toy/toy.c").read_bytes(), term.out
    first = {"Zoë/toy.c": 7, "bo/toy.c": starter, "Émile/work.7z": b"7z"}
    assert term.run(first, "--lab", 90, status=1) == {"bo": "0", "Zoë": "7", "Émile": ""}
    assert "Émile: lab 90: Émile/work.7z was not opened" in term.said and "bo:" not in term.said
    pages = {path: path.read_bytes() for path in out.glob("feedback/Zo*")}

    edited = "student;90_toy;total\nbo;2,5;0\nZoë;7,00;6\n"
    term.file("out/gradebook.csv", edited, "utf-8-sig")
    term.file("out/adjustments.csv", "student,marks,reason\nemile,6,<b>Seen</b>\n")
    assert term.run({"cy/toy.c": 7}) == {"bo": "0", "cy": "7", "Zoë": "7", "Émile": "6"}
    assert len(pages) == 2 and all(path.read_bytes() == text for path, text in pages.items())
    assert changes(out) == {
        "bo": ("2,5", "0", BY_HAND),
        "cy": ("", "7", "new work"),
        "Zoë": ("6", "7", BY_HAND),
        "Émile": ("", "6", "set to 6: <b>Seen</b>"),
    }
    assert "bo, 90_toy: 2,5 was edited by hand" in term.said
    assert (out / "earlier/gradebook.1.csv").read_text("utf-8-sig") == edited
    assert "Set to 6: &lt;b&gt;Seen&lt;/b&gt;" in next(out.glob("feedback/É*.html")).read_text()


def test_what_is_no_student_can_be_forgotten(term):
    term.run({"ada/toy.c": 7, "slides/week1.pdf": b""}, status=1)
    assert term.run(None, "--forget", "slides") == {"ada": "7"}
    assert (term.out / "earlier/slides.1.html").exists()


FILL_THE_DISK = """
mount -t tmpfs -o size=40m tmpfs build || exit 77
"$@" && mv ../later ../in/bo || exit
head -c 30000 /dev/zero >build/room; cat /dev/zero >build/filler; rm build/room
"$@"; echo "status $?"; cp ../out/gradebook.csv ../held.csv
rm build/filler; "$@"
"""


@pytest.mark.exhaustive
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


@pytest.mark.parametrize("is_there", [True, False])
def test_old_work_that_gave_one_result_is_told_apart_or_held(term, is_there):
    """Two had full marks with different files, of which a check now fails one."""
    zipfile.ZipFile(HERE / "class_run_0.1.0.zip").extractall(term.folder)
    for path in term.out.glob("state/*/task.json"):
        download = term.folder / ("in" if is_there else "gone")
        path.write_text(json.dumps(json.loads(path.read_text()) | {"private": ["", str(download)]}))
    term.score = lambda text: 3 if "2 * x" in text else 7
    found = term.run(None, status=int(not is_there))
    assert (found["onestudent"], found["twostudent"]) == (("7", "3") if is_there else ("", ""))
    found = term.run(term.folder / "in", status=1)
    assert (found["onestudent"], found["twostudent"]) == ("7", "3")


def test_slurm_jobs_are_followed_on_their_cluster(tmp_path, monkeypatch):
    """With stand-ins for Slurm's commands. The job ends once squeue has been asked twice."""
    state, log = State(tmp_path), tmp_path / "log"
    tools = {
        "sbatch": 'echo "7;other"',
        "squeue": f"""case "$*" in *--clusters=other*) ;; *) exit ;; esac
            echo 'CLUSTER: other'; echo 7_0; cd {tmp_path}
            [ -e key ] || exec mkdir key; echo {{}} >key/result.json""",
        "scontrol": "",
    }
    for name, text in tools.items():
        script = f'#!/bin/sh\necho "{name} $*" >>{log}\n{text}\n'
        (write_files(tmp_path / "bin", {name: script.encode()}) / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{PATH}")
    monkeypatch.setattr(slurm, "POLL_SECONDS", (0, 0))
    slurm.run_on_slurm(["-M", "other"], 3, state, ["key"], lambda key: None)
    assert state.result("key") == {}
    assert "--array=0-0%3" in log.read_text() and "scontrol --clusters=other" in log.read_text()
