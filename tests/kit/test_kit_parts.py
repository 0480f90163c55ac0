"""The kit's generator, its reader of signatures, and its lists of the simulator's words."""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checks.generator import Generator
from grader.checks.signatures import Signatures
from grader.course.labs import ROOT
from grader.judge.trouble import KINDS
from grader.record import COUNTERS

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
TYPES = ["int", "const float *", "unsigned long long", "struct job", "T *__restrict__", "Box<T, 2>"]
TYPES += ["const dim3 &"]
NOISE = ["", "\n", " /* int fake(int x) { */ ", " // }\r\n", '\n#define OPEN "{"\n']


def test_the_generator_is_splitmix64_however_it_is_asked():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert Generator(1234567, "").bits(3).tolist() == published
    singly = Generator(1234567, "")
    assert [singly.bits(1)[0] for _ in published] == published


def test_numbers_stay_in_their_range_and_follow_seed_and_name():
    assert set(Generator(1, "a").ints(500, -2, 3)) == {-2, -1, 0, 1, 2}
    drawn = [Generator(*start).floats((2, 8)) for start in [(1, "a"), (2, "a"), (1, "b")]]
    assert np.unique(drawn).size == 48 and np.min(drawn) >= 1 and np.max(drawn) <= 2


@quick
@given(st.lists(st.sampled_from(TYPES), max_size=4), st.sampled_from(NOISE), st.booleans())
def test_a_signature_is_read_however_it_is_laid_out(types, noise, is_kernel):
    head = "__global__ void __launch_bounds__(2 * (64))" if is_kernel else "static inline T"
    parameters = f",{noise}".join(f"{kind}{noise} p{i}" for i, kind in enumerate(types))
    text = f"void before() {{ if (1) {{}} }}{noise}template <typename T>{noise} {head}{noise} f("
    known = Signatures([f"{text}{parameters or 'void'}){noise}{{ g(1); }}".encode()])
    found = known.find("f<float>")
    assert list(known.functions) == ["before", "f"]
    assert found.spaces == ("global" if is_kernel else "host",)
    assert found.result.type == ("void" if is_kernel else "float")
    wanted = [(f"p{i}", re.sub(r"\bT\b", "float", kind)) for i, kind in enumerate(types)]
    assert [(p.name, p.type) for p in found.parameters] == wanted


@quick
@given(st.lists(st.sampled_from([*"(){};,<>*[]= ", "struct ", "int ", "f", "template"])))
def test_any_text_can_be_read(pieces):
    assert set(Signatures(["".join(pieces).encode()]).functions) <= set(
        re.findall(r"\w+", "".join(pieces))
    )


def test_fields_and_declarators():
    text = b"""
        typedef struct { float most, *all; int dims[3]; int size() const { return 1; } } stats;
        int f(int (*op)(int, int), const float rows[], stats s) { return 0; }"""
    known = Signatures([text])
    op, rows, s = known.find("f").parameters
    assert (op.name, op.type, rows.is_pointer, rows.dtype) == (
        "op",
        "int (*)(int, int)",
        1,
        "float32",
    )
    fields = {name: field.type for name, field in known.fields(s).items()}
    assert fields == {"most": "float", "all": "float *", "dims": "int [3]"}


def test_kinds_and_counters_are_those_of_the_simulators_manual():
    manual = (ROOT / "docs/warpsim.md").read_text()

    def listed(heading):
        section = manual.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
        return set(re.findall(r"`([\w-]+)`", "".join(re.findall(r"(?m)^\|[^|]*", section))))

    assert {"shared-race", "endless"} <= listed("Findings") <= set(KINDS)
    assert listed("Counts") | {"shared_bytes"} == set(COUNTERS)
