"""Tensor cores, asynchronous copies, textures, graphs and libraries, against an H100's output."""

import matrix_forms
import pytest
from sim_support import HERE, build, marks, recorded, simulate


def scene(name):
    return build(HERE / "scenes" / f"{name}.cu", "-fmad=false", "-arch=compute_90")


def assert_prints_the_record(program, name):
    done = simulate(program, sanitized=True).done
    assert (done.stdout, done.stderr, done.returncode) == (recorded(name), "", 0)


def test_every_matrix_instruction_gives_the_gpus_bits():
    assert_prints_the_record(build(matrix_forms.program(), "-arch=compute_90"), "matrices")


@pytest.mark.parametrize("name", ["async"])
def test_correct_scenes_match_the_gpu_and_get_no_finding(name):
    assert_prints_the_record(scene(name), name)


@pytest.mark.parametrize(("file", "name", "must", "may"), marks("tiles"))
def test_a_mistake_gets_its_findings_and_no_others(file, name, must, may):
    outcome = simulate(scene(file), name)
    assert must <= outcome.found <= must | may, outcome.done.stderr


def test_a_product_counts_its_tiles_and_its_arithmetic():
    outcome = simulate(scene("tiles"), "right_product")
    [launch] = outcome.report["launches"]
    expected = {"matrix_products": 1, "flops": 2 * 16**3, "ld_sectors": 32, "st_bytes": 1024}
    assert ({name: launch[name] for name in expected}, outcome.found) == (expected, set())


def test_a_bulk_copy_counts_whole_sectors():
    [launch] = simulate(scene("async"), "bulk_there_and_back").report["launches"]
    assert (launch["async_bytes"], launch["ld_sectors"]) == (2 * 4 * 1024, 2 * 3 * 32)
