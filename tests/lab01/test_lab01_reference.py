"""The records that students are graded against agree with an independent model."""

import numpy as np
import pytest
from harness import reference_cases
from numpy.testing import assert_array_equal

from grader.course.labs import find_labs

(LAB,) = find_labs("01")


def test_one_thread():
    for case in reference_cases(LAB, 1).values():
        assert case.outputs["sum"] == case.inputs["a"] + case.inputs["b"]
    for name, case in reference_cases(LAB, 2).items():
        operation = {"subtract": np.subtract, "xor": np.bitwise_xor}[name]
        assert case.outputs["result"] == operation(case.inputs["a"], case.inputs["b"])


def test_limits():
    for case in reference_cases(LAB, 3).values():
        shapes, limits = case.inputs["shapes"].reshape(-1, 6).astype(float), case.inputs["limits"]
        fits = ((shapes >= 1) & (shapes <= limits[:6])).all(axis=1)
        fits &= shapes[:, 3:].prod(axis=1) <= limits[6]
        assert_array_equal(case.outputs["fits"], fits)
        assert fits.any() and not fits.all()


def test_errors():
    for case in reference_cases(LAB, 4).values():
        at_launch, while_running = case.inputs["staged"]
        assert case.outputs["status"] == (at_launch or while_running)


@pytest.mark.parametrize("point", [5, 6])
def test_vectors(point):
    cases = reference_cases(LAB, point).values()
    assert {0, 1, 31, 33, 1025} <= {case.inputs["a"].size for case in cases}
    for case in cases:
        assert_array_equal(case.outputs["c"], case.inputs["a"] + case.inputs["b"])


def test_scale():
    for case in reference_cases(LAB, 7).values():
        assert_array_equal(case.outputs["values"], case.inputs["values"] * case.inputs["factor"])
    done_by = reference_cases(LAB, 7)["large"].outputs["done_by"]
    assert_array_equal(done_by, np.arange(4099) % (3 * 128))


def test_matrix():
    for case in reference_cases(LAB, 8).values():
        offsets = case.inputs["offsets"]
        expected = case.inputs["matrix"].reshape(-1, offsets.size) + offsets
        assert_array_equal(case.outputs["matrix"], expected.ravel())
