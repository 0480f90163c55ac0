"""The reader of Oclgrind's output. test_lab05_answers.py tries it on the real thing."""

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.record import parse_record
from grader.run.oclgrind import read_run

FILES = ("host.c", "kernels.cl")
LOG = """
Uninitialized value written to global memory address 0x2000000000000
\tEntity: Global(0,0,0) Local(0,0,0) Group(0,0,0)
\tAt line 5 (column 10) of input.cl:
\t

Invalid read of size 4 at global memory address 0xfffffffffff8
\tEntity: Global(15,2,0) Local(15,2,0) Group(0,0,0)
\tAt line 4 (column 10) of input.cl:
\t

Invalid read of size 4 at global memory address 0xfffffffffffc
\tEntity: Global(16,2,0) Local(0,2,0) Group(1,0,0)
\tAt line 4 (column 10) of input.cl:
\t

Read-write data race at local memory address 0x100000000001c
\tKernel: k
\t
\tFirst entity:  Global(8,0,0) Local(8,0,0) Group(0,0,0)
\t  %1 = load float, float addrspace(3)* %arrayidx4, align 4
\tAt line 7 (column 12) of input.cl:
\t
\tSecond entity: Global(7,0,0) Local(7,0,0) Group(0,0,0)
\t  store float %0, float addrspace(3)* %arrayidx2, align 4
\tAt line 6 (column 8) of input.cl:
\t
"""
OUTPUT = """hello from a kernelInstructions executed for kernel 'k':
              32 - store global (128 bytes)
              16 - call _Z6vload4mPU3AS1Kf()
              16 - call _Z6vload2mPU3AS3Kf()
              16 - load global (64 bytes)
              16 - load local (64 bytes)

counted case one
"""


def test_findings_are_one_a_line_with_causes_before_effects():
    overrun, race, unset = parse_record(read_run(LOG, "", FILES)[0]).problems
    assert overrun.kind == "out-of-bounds"
    assert overrun.message.startswith("work-item (15, 2) reads 4 bytes at byte -8 ")
    assert [(place.file, place.line) for place in overrun.places] == [("kernels.cl", 4)]
    assert (race.kind, unset.kind) == ("shared-race", "uninitialized-read")
    assert [(place.line, place.note) for place in race.places] == [
        (7, "work-item (8, 0) reads it here"),
        (6, "work-item (7, 0) writes it here"),
    ]


def test_only_global_loads_count_and_the_programs_output_stays():
    record, output = read_run("", OUTPUT, FILES)
    assert parse_record(record).activity["one"].total("ld_bytes") == 64 + 16 * 16
    assert output == "hello from a kernel"


def test_a_message_that_is_not_known_is_still_a_finding():
    (problem,) = parse_record(read_run("\nSomething new\n\tKernel: k\n", "", FILES)[0]).problems
    assert (problem.kind, problem.message) == ("opencl-error", "Something new")


def damaged(text):
    pieces = st.sampled_from(text.splitlines(keepends=True)) | st.text(max_size=8)
    return st.lists(pieces, max_size=40).map("".join)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(damaged(LOG), damaged(OUTPUT))
def test_any_text_gives_a_record(log, output):
    assert parse_record(read_run(log, output, FILES)[0]) is not None
