"""Damaged PTX gets an error or runs; it never crashes or leaks. It runs under the sanitizers."""

import random
import re
import subprocess

import pytest
from harness import succeed
from sim_support import HERE, SANITIZERS, build, sanitized_root, scene, simulate

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 6))]
ODD = ["-1", "4294967296", "99999999999999999999", "0f", "{", "}", "[", ";", "%r99999", ".v4", "_"]


def ptx_of(program):
    return re.search(rb"\.version[^\0]*", program.read_bytes())[0].decode()


@pytest.fixture(scope="module")
def texts():
    names = ["device_calls", "warp_votes", "symbols", "global_atomics", "device_printf"]
    programs = [build(HERE / "cases" / "runs" / f"{name}.cu") for name in names]
    return [ptx_of(program) for program in [*programs, scene("mistakes")]]


@pytest.fixture(scope="module")
def run_ptx(tmp_path_factory):
    library = sanitized_root() / "build" / "sim" / "libwarpsim.a"
    program = tmp_path_factory.mktemp("ptx") / "run_ptx"
    succeed(
        *["cc", "-D_GNU_SOURCE", "-Isim", *SANITIZERS.split(), HERE / "run_ptx.c", "-o", program],
        *[library, "-lm", "-pthread"],
    )

    def run(texts):
        done = subprocess.run(
            [program],
            input="".join(text + "\0" for text in texts).encode(),
            capture_output=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        answers = done.stdout.decode(errors="replace").split("\n")[:-1]
        assert len(answers) == len(texts)
        return answers

    return run


def garble(text, chance):
    words = re.findall(r"[.%$]?\w+|\s+|.", text)
    places = [i for i, word in enumerate(words) if not word.isspace()]
    for _ in range(chance.choice([1, 1, 2, 8])):
        at = chance.choice(places)
        alike = [word for word in chance.sample(words, 200) if word[:1] == words[at][:1]]
        others = [*alike[:6], "", chance.choice(ODD), chr(chance.randrange(1, 256))]
        words[at] = chance.choice(others)
    return "".join(words)


def test_whole_ptx_runs(run_ptx, texts):
    assert all(re.fullmatch(r"ran [1-9]\d*", answer) for answer in run_ptx(texts))


def test_ptx_cut_inside_a_function_is_an_error(run_ptx, texts):
    chance = random.Random(1)
    bodies = [(t, m.span()) for t in texts for m in re.finditer(r"\n\{\n[^{}]*?ret;", t)]
    cuts = [text[: chance.randrange(a + 2, b)] for text, (a, b) in chance.choices(bodies, k=300)]
    assert all(answer.startswith("error: ") and "line" in answer for answer in run_ptx(cuts))


@pytest.mark.parametrize("seed", SEEDS)
def test_garbled_ptx_is_an_error_or_runs(run_ptx, texts, seed):
    chance = random.Random(seed)
    answers = run_ptx([garble(chance.choice(texts), chance) for _ in range(600)])
    assert {answer.split()[0] for answer in answers} == {"error:", "ran"}


def test_a_program_with_damaged_ptx_says_so(tmp_path):
    good = build(HERE / "cases" / "runs" / "vector_add.cu")
    bad = tmp_path / "bad"
    bad.write_bytes(good.read_bytes().replace(b"ld.param.u64", b"ld.param[u64"))
    bad.chmod(0o755)
    outcome = simulate(bad)
    assert outcome.done.returncode == 1
    assert [error["kind"] for error in outcome.report["errors"]] == ["bad-ptx"]
