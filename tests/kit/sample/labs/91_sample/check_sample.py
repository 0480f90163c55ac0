import numpy as np

from grader.checks import each, point, repeated, timed


@point(1, marks=1, hints=["Wait."], timed=True)
def reverse(case):
    for blocks in 1, 3:
        values = case.ints(blocks * 64, 0, 256, np.uint8)
        run = case.launch("reverse<64>", blocks, 64, values, shared_bytes=64)
        run.expect(values, values.reshape(-1, 64)[:, ::-1], likely="not reversed")
    again = case.launch("reverse<32>", 6, 32, values, shared_bytes=32)
    again.expect("values", values.reshape(3, 2, 32)[:, ::-1], likely="not halves")


@timed(1, "100 blocks", traffic=12800)
def time_reverse(case):
    block = np.arange(64, dtype=np.uint8)
    values = repeated(block, 6400)
    case.launch("reverse<64>", 100, 64, values, shared_bytes=64).expect(values, block[::-1])


@point(2, marks=2, hints=["Compare."], needs=[1], cases={"few": 3, "two-blocks": 1030})
def summarize(case, count):
    a, b, c = case.floats(count), case.floats(count), case.floats(1)
    run = case.call("summarize", each(a), each(b), c)
    run.expect("range.least", np.minimum(np.minimum(a, b), c))
    run.expect("range.most", likely="not the largest", given="a")
    run.expect("ordered", a < b)
