"""Adds a sixth lab by doing what docs/new-lab.md says, and nothing else."""

import re
import shutil
from pathlib import Path

import pytest
from harness import Answer, run, try_answers
from pages import fenced, replay, session, text_of
from student import make, tools, working_copy

from grader.course.labs import find_labs
from warplab.contents import course_files

GUIDE = "docs/new-lab.md"


def contents(root):
    return {name: (root / name).read_bytes() for name in course_files(root)}


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name, value in tools().items():
        monkeypatch.setenv(name, value)
    return working_copy(tmp_path / "course", "01")


def test_the_guides_lab_builds_and_is_graded(root, tmp_path):
    before = contents(root)
    files = re.findall(r"(?s)\*\*`(\S+)`\*\*\n\n```\w+\n(.*?)```", text_of(GUIDE))
    assert len(files) == 3 and sum(text.count("\n") for _, text in files) < 60
    for name, text in files:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    replay(session(GUIDE), root)

    assert "lab06" in make(root).stdout
    assert "TO DO   POINT 1 reverse  0/2 marks" in make(root, "check", "LAB=06").stdout
    assert "Another thread needs" in make(root, "hint", "LAB=06").stdout
    shown = {"Answer": Answer}
    exec(fenced(GUIDE, "python")[-1].partition("@pytest")[0], shown)
    assert len(shown["ANSWERS"]) == 3
    for answer in shown["ANSWERS"]:
        try_answers(*find_labs("06", root), tmp_path, [answer])
    assert make(root, "report", "LAB=06", "FROM=solutions").returncode == 0
    assert "1 pass through the banks, 0 conflicts" in " ".join(
        text_of(root / "report.html").split()
    )

    after = contents(root)
    changed = {name.parent for name in before | after if before.get(name) != after.get(name)}
    assert {folder.name for folder in changed} == {"06_reverse"} and len(changed) == 3
    assert make(root, "marks").stdout == "Wrote syllabus.md\n"
    assert "[06: Shared memory](labs/06_reverse/README.md) | 2 | 2 |" in text_of(
        root / "syllabus.md"
    )


def test_a_lab_with_its_cases_in_c_as_release_0_1_0_described_it(root, tmp_path):
    shutil.copytree(Path(__file__).parent / "lab_in_c", root, dirs_exist_ok=True)
    assert make(root, "starter").stdout == "Wrote starter/06_reverse/reverse.cu\n"
    assert make(root, "lab06", "FROM=solutions").returncode == 0
    assert "from the first place to the last" in run(root / "lab06").stdout
    checked = make(root, "check", "LAB=06", "FROM=solutions")
    assert "PASSED  POINT 1 reverse  2/2 marks" in checked.stdout
    wrong = Answer(1, "not-reversed", {"TILE - 1 - t": "t"}, says=["one-block", "must take slot"])
    try_answers(*find_labs("06", root), tmp_path, [wrong])
