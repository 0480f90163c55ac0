"""What make itself adds to a check."""

import pytest
from harness import run
from student import make, make_toy_course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_toy_course(tmp_path_factory.mktemp("make")).root


@pytest.mark.parametrize("flags", [[], ["-j2"]])
def test_a_failed_check_ends_on_its_total_and_the_next_step(course, flags):
    done = make(course, *flags, "check")
    assert (done.returncode, done.stderr) == (1, "")
    last = [line.split()[0] for line in done.stdout.splitlines()[-3:]]
    assert last == ["Total:", "Next:", "Stuck?"]


def test_the_status_tells_the_other_outcomes(course):
    passed = make(course, "check", "FROM=solutions")
    assert (passed.returncode, passed.stderr) == (0, "") and "Total: 7/7" in passed.stdout
    refused = make(course, "check", "LAB=77")
    assert refused.returncode == 2 and refused.stderr.startswith("grader: ")


def test_other_goals_are_still_made_and_a_dry_run_runs_nothing(course):
    done = make(course, "lab90", "check")
    assert done.returncode != 0 and "Built ./lab90" in done.stdout and "Total: 0/7" in done.stdout
    for flag in "-n", "-q", "-t":
        assert "Total" not in run("make", flag, "check", cwd=course).stdout
