"""What the tests of the CUDA labs' programs share."""

import pytest
from harness import ROOT, succeed, workspace, write_answers

from grader.judge.checks import Checks
from grader.run.build import lab_make, prepare
from grader.run.channel import hand_over

DEVICES = ["sim", pytest.param("gpu", marks=pytest.mark.gpu)]


def program_with(lab, answers, to):
    """Builds the lab with these answers in place of the reference's, as the file `to`."""
    prepare(lab)
    with workspace(lab) as work:
        write_answers(lab, work, answers)
        succeed(*lab_make(lab, work / lab.name, work))
        to.write_bytes((work / "program").read_bytes())
    to.chmod(0o755)
    return to


def run_every_case(lab, program, folder):
    """Runs the grader's cases outside the grader, as for a program built with sanitizers."""
    checks = Checks(lab)
    for point in lab.points:
        command = [ROOT / "warpsim", *lab.runner_args, *point.runner_args]
        command += [program, "--check", point.number, 1]
        variables = hand_over(checks.script(point, 1), folder)
        assert "done" in succeed(*command, cwd=folder, WARPLAB_CHANNEL="1", **variables).split("\n")
