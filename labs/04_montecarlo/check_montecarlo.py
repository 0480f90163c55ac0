"""Lab 04's cases and checks. README.md states each rule."""

import math

import numpy as np

from grader.checks import (
    Array,
    DataCase,
    Failure,
    Run,
    at_least,
    at_most,
    each,
    expect,
    near,
    point,
    repeated,
    rounding_bound,
    timed,
)

THREADS = 256
# A curandState as 32-bit words, of which the first few are the generator.
STATE_WORDS, XORWOW_WORDS = 12, 6
MWC_M = 18446383549859758079
LOW_HALF = 2**32 - 1
TRILLION = 10**12
RUBBISH = 0x5555555555555555
NARROW = "a 32-bit variable on the way; keep counts and sums in uint64_t"
# The number of values and of blocks, and the bits of a value.
SUMS = {
    "one-block": (THREADS, 1, 4),
    "one": (1, 1, 10),
    "short": (31, 1, 10),
    "past-warp": (33, 1, 10),
    "past-block": (257, 2, 10),
    "empty": (0, 1, 10),
    "several-each": (2503, 3, 10),
    "large-values": (1000, 4, 40),
}
TIMED_VALUES = 2**26


@point(
    1,
    cases={
        "even": (64, 32),
        "left-over": (10, 4),
        "one": (1, 33),
        "one-short": (31, 32),
        "prime": (1000003, 1025),
        "huge": (TRILLION - 11, 33),
        "alone": (TRILLION, 1),
    },
)
def share_of(case: DataCase, samples: int, threads: int) -> None:
    """Any fair split is right, so the reference's plays no part."""
    case.about = f"samples = {samples}, threads = {threads}"
    run = case.call("share_of", samples, each(range(threads)), threads)
    first, count = run.got["first"].tolist(), run.got["count"].tolist()
    narrow = NARROW if samples > LOW_HALF else ""
    if sum(count) != samples:
        likely = "the samples % threads that are left over are dropped, or dealt out more than once"
        raise Failure(f"counts that add up to {samples}", str(sum(count)), narrow or likely)
    expect(
        max(count) - min(count) <= 1,
        "counts that differ by 1 at most",
        f"counts from {min(count)} to {max(count)}",
        "one thread takes all that is left over; give one each to that many threads",
    )
    end = 0
    for thread, (begins, size) in enumerate(zip(first, count, strict=True)):
        if size and begins != end:
            likely = "a share begins after all the earlier ones, their extra samples included"
            raise Failure(f"thread {thread}'s first = {end}", str(begins), narrow or likely)
        end += size


def generators(states: Array) -> Array:
    return states.reshape(-1, STATE_WORDS)[:, :XORWOW_WORDS]


def expect_states(run: Run, likely: str) -> None:
    expected, got = generators(run.expected["states"]), generators(run.got["states"])
    wrong = np.flatnonzero((expected != got).any(axis=1))
    if wrong.size:
        t = wrong[0]
        raise Failure(
            f"states[{t}].v[0] = {expected[t, 1]}",
            f"states[{t}].v[0] = {got[t, 1]}   ({wrong.size} of {len(got)} states differ)",
            likely,
        )


@point(2, cases={"two-blocks": 2})
def seed_xorwow(case: DataCase, blocks: int) -> None:
    case.about = f"{blocks * THREADS} threads in blocks of {THREADS}"
    unset = np.zeros((blocks * THREADS, STATE_WORDS), np.uint32)
    run = case.launch("seed_xorwow", blocks, THREADS, unset, case.bits(1)[0])
    states = generators(run.got["states"])
    if not states.any(axis=1).all():
        likely = "a state is never set: thread t of the whole grid must start states[t] itself"
    elif len(np.unique(states, axis=0)) < len(states):
        likely = (
            "threads start in the same state, so they would draw the same numbers; the "
            "subsequence must be the thread's number in the whole grid"
        )
    else:
        likely = "curand_init takes all 64 bits of the seed as it is, then subsequence t, offset 0"
    expect_states(run, likely)


@point(
    3,
    cases={
        "one-block": (1, 5, 0),
        "three-blocks": (3, 33, 0),
        "going-on": (1, 9, 1000),
        "many-hits": (1, 9, LOW_HALF),
    },
)
def sample_xorwow(case: DataCase, blocks: int, most: int, before: int) -> None:
    threads, when = blocks * THREADS, "after earlier launches" if before else "the first launch"
    case.about = f"{threads} threads, 0 to {most} samples each, {when}"
    states = np.zeros((threads, STATE_WORDS), np.uint32)
    states[:, :XORWOW_WORDS] = case.bits((threads, XORWOW_WORDS))
    counts, hits = case.ints(threads, 0, most + 1, np.uint32), np.full(threads, before, np.uint64)
    counts[0] = most
    run = case.launch("sample_xorwow", blocks, THREADS, states, counts, hits)

    def likely(t: int) -> str:
        got, expected = int(run.got["hits"][t]), int(run.expected["hits"][t])
        if got == expected - before:
            return "hits[t] holds the hits of earlier launches; add to it"
        if got == expected & LOW_HALF:
            return NARROW
        return "draw counts[t] samples, each a new x and a new y, and count those that is_hit"

    run.expect(hits, likely=likely, given="counts")
    expect_states(
        run,
        "the state is not stored back, so the next launch would draw the same numbers again; or "
        "more than two numbers are drawn for each sample",
    )


@point(4, cases={"one-block": 1, "five-blocks": 5})
def seed_warps(case: DataCase, blocks: int) -> None:
    case.about = f"{blocks * THREADS} threads in blocks of {THREADS}"
    words = case.on_device(np.zeros(blocks * THREADS, np.uint32))
    run = case.call("seed_warps", words, words.size, case.bits(1)[0])

    def likely(i: int) -> str:
        if run.got["words"][i] != 0:
            return "words[i] must be seed_word(seed, i), with all 64 bits of the seed"
        if i == 0:
            return "the seeds are never copied to the device"
        return "too few words are copied; cudaMemcpy counts bytes, and a word has 4"

    run.expect(words, likely=likely)


def expect_outputs(run: Run, threads: int, who: str, first_step: str, later: str) -> None:
    """In hexadecimal, as the handout's known answers are."""
    expected, got = run.expected["outputs"], run.got["outputs"]
    wrong = np.flatnonzero(expected != got)
    if wrong.size:
        step, thread = divmod(int(wrong[0]), threads)
        raise Failure(
            f"{expected[wrong[0]]:08x} from {who} {thread} at step {step}",
            f"{got[wrong[0]]:08x}   ({wrong.size} of {got.size} outputs differ)",
            later if step else first_step,
        )


@point(5, cases={"known": (32, 1000), "eight-warps": (THREADS, 5)})
def warp_next(case: DataCase, lanes: int, steps: int) -> None:
    known = case.name == "known"
    whose = "the handout's" if known else "random"
    case.about = f"{lanes} lanes, {steps} steps, {whose} words"
    words = 2654435761 * np.arange(1, lanes + 1) if known else case.bits(lanes)
    outputs = np.zeros((steps, lanes), np.uint32)
    expect_outputs(
        case.launch("case_step_warp", 1, lanes, outputs, words.astype(np.uint32), steps),
        lanes,
        "lane",
        "the output is t0 + t1, the words of lanes q0 and q1 of this warp before any has changed",
        "me->word must become (t0 << 2) ^ (t1 >> me->z), with t0 and t1 unsigned",
    )


def mwc_states(case: DataCase, count: int) -> Array:
    """The generator never leaves the states 0 and MWC_M."""
    if case.name == "known":
        return np.full(count, 2 << 32 | 1, np.uint64)
    return case.bits(count) % np.uint64(MWC_M - 1) + 1


@point(6, cases={"known": ("x = 1, c = 2", 1, 1000), "random": ("random states", 33, 5)})
def mwc_next(case: DataCase, start: str, threads: int, steps: int) -> None:
    case.about = f"{steps} steps from {start}"
    outputs = np.zeros((steps, threads), np.uint32)
    expect_outputs(
        case.launch("case_step_mwc", 1, threads, outputs, mwc_states(case, threads), steps),
        threads,
        "thread",
        "the output is x ^ c of the state before the step",
        "*state must become MWC_A * x + c in 64 bits, with x the low half and c the high half, "
        "both unsigned",
    )


@point(
    7,
    cases={
        "known": (0, 500),
        "near": (0, 5000),
        "past-31-bits": (2**31 - 1, LOW_HALF),
        "far": (LOW_HALF, TRILLION),
    },
)
def mwc_seek(case: DataCase, least: int, most: int) -> None:
    start = "x = 1, c = 2" if case.name == "known" else "a random origin"
    case.about = f"samples {least} to {most}, from {start}"
    origin = mwc_states(case, 1)[0]
    samples = [least, least + 1, most, *case.ints(29, least, most, np.int64)]
    run = case.call("mwc_seek", origin, each(samples))

    def likely(i: int) -> str:
        if samples[i] >= 2**30:
            return "the number of steps needs more than 32 bits; keep it in a uint64_t"
        if samples[i] == 0:
            return "sample 0 is drawn from the origin itself"
        if run.got["result"][i] == origin:
            return "the state does not move, so every thread would draw the same numbers"
        return (
            "a sample takes two steps, so multiply by MWC_A to the power 2 * sample; and every "
            "product needs mwc_multiply, as * overflows"
        )

    run.expect("result", likely=likely, given="sample")


def sums_and_values(case: DataCase, count: int, blocks: int, bits: int) -> tuple[Array, Array]:
    case.about = f"count = {count}, blocks = {blocks}, values below 2^{bits}"
    return np.full(blocks, RUBBISH, np.uint64), case.bits(count) >> (64 - bits) | 1


def expect_sums(case: DataCase, kernel: str, count: int, blocks: int, bits: int, lost: str) -> Run:
    sums, values = sums_and_values(case, count, blocks, bits)
    run = case.launch(kernel, blocks, THREADS, sums, values, count)

    def likely(b: int) -> str:
        got, expected = int(run.got["sums"][b]), int(run.expected["sums"][b])
        if got >> 56 == RUBBISH >> 56:
            return "sums[b] starts as rubbish: store into it, and do not add to it"
        return NARROW if case.name == "large-values" and got != expected else lost

    run.expect_counts("atomics on one address take turns; use a tree", atomics=at_most(0))
    run.expect(sums, likely=likely)
    return run


def time_sums(case: DataCase, kernel: str) -> None:
    values, blocks = case.bits(THREADS) >> 8, TIMED_VALUES // THREADS
    sums = np.zeros(blocks, np.uint64)
    run = case.launch(kernel, blocks, THREADS, sums, repeated(values, TIMED_VALUES), TIMED_VALUES)
    run.expect(sums, values.sum())


def is_full(case: DataCase) -> bool:
    """Whether every thread has values. Other cases are all edge, so their counts are not judged."""
    return case.name == "several-each"


@point(8, cases=SUMS)
def sum_shared(case: DataCase, count: int, blocks: int, bits: int) -> None:
    lost = "a thread's sum is lost or added twice; the last fold has half = 1"
    run = expect_sums(case, "sum_shared", count, blocks, bits, lost)
    if not is_full(case):
        return
    run.expect_counts("shuffles are for POINT 9", shuffles=at_most(0))
    # A rule of the task and not of speed: with many blocks, a GPU hides one thread's long loop.
    requests = run.activity.total("shared_requests") // blocks
    expect(
        0 < requests < THREADS,
        "a tree in shared memory",
        f"{requests} shared memory requests in a block",
        "one thread adds all the values. Put each thread's sum in a __shared__ array, and halve "
        "that in each round",
    )
    run.expect_counts(
        "few lanes of each warp do the adding. Halve the array in each round, and let the threads "
        "with the lowest numbers add, so that whole warps rest",
        shared_requests=near(2),
    )
    run.expect_counts(
        "a warp's lanes use slots that lie far apart; let thread t add part[t + half] to part[t]",
        bank_conflicts=near(2, 16),
    )


@timed(8, "2^26 values, one for each thread", traffic=8 * TIMED_VALUES)
def time_sum_shared(case: DataCase) -> None:
    time_sums(case, "sum_shared")


@point(9, cases=SUMS)
def sum_shuffled(case: DataCase, count: int, blocks: int, bits: int) -> None:
    lost = "a lane's or a warp's sum is lost: shuffle by 16 down to 1, and add 8 warps"
    run = expect_sums(case, "sum_shuffled", count, blocks, bits, lost)
    if not is_full(case):
        return
    run.expect_counts("add up inside each warp with __shfl_down_sync", shuffles=at_least(1))
    run.expect_counts("shared memory need hold only each warp's sum", shared_requests=near(2))
    run.expect_counts("five rounds of shuffles add 32 lanes: 16, 8, 4, 2, 1", shuffles=near(3))


@timed(9, "2^26 values, one for each thread", traffic=8 * TIMED_VALUES)
def time_sum_shuffled(case: DataCase) -> None:
    time_sums(case, "sum_shuffled")


@point(
    10,
    cases={
        "three-blocks": (700, 3, 10),
        "one-block": (33, 1, 10),
        "many-blocks": (2503, THREADS + 1, 40),
    },
)
def two_passes(case: DataCase, count: int, blocks: int, bits: int) -> None:
    sums, values = map(case.on_device, sums_and_values(case, count, blocks, bits))
    total, start, stop = case.on_device(np.zeros(1, np.uint64)), case.event(), case.event()
    r = {"values": values, "count": count, "sums": sums, "blocks": blocks, "total": total}
    run = case.call("two_passes", "case_one_thread_sums", r, start, stop)
    events = case.call("case_events_give_a_time", start, stop)
    run.expect_kernels_wrote(8)
    run.expect(
        total,
        values.sum(),
        likely="the second pass must add the r.blocks values of r.sums into r.total; both have "
        "blocks of THREADS threads",
    )
    launches = run.activity.launches
    grids = [math.prod(launch["grid"]) for launch in launches]
    expect(
        grids == [blocks, 1] or grids == [blocks] == [1],
        f"two launches, with grids of {blocks} and 1",
        f"grids of {grids}",
        "the first pass spreads the work over r.blocks blocks; one block would do it all alone",
    )
    expect(
        all("case_one_thread_sums" in launch["kernel"] for launch in launches),
        "launches of `kernel`",
        f"launches of {' and '.join(launch['kernel'] for launch in launches)}",
        "launch the parameter `kernel`, so that the driver can choose between POINTs 8 and 9",
    )
    records = [call["seq"] for call in run.activity.calls_named("cudaEventRecord")]
    expect(
        len(records) == 2 and bool(events.got["result"][0]),
        "`start` recorded once, and then `stop` once",
        "events that give no time",
        "a cudaEventRecord is missing or repeated, or the two events are swapped",
    )
    between = sum(records[0] < launch["seq"] < records[1] for launch in launches)
    expect(
        between == len(launches),
        "both passes between the two events",
        f"{between} of them",
        "the time leaves a pass out: record `start` before the first, and `stop` after the second",
    )


@point(
    11,
    cases={
        "low": (1000, 0.7, 0.78),
        "high": (1000003, 0.79, 0.8),
        "all-hit": (1, 1, 1),
        "all-miss": (1, 0, 0),
        "huge": (TRILLION, 0.785397, 0.785399),
    },
)
def estimate_pi(case: DataCase, samples: int, least: float, most: float) -> None:
    case.about = f"samples = {samples}"
    run = case.call("estimate_pi", int(samples * case.real(least, most)), samples)
    digits = 2 * rounding_bound(8, np.float64) * 4
    likely = (
        "4 * hits / samples, in double: a division of integers drops the fraction, and a float or "
        "an int is too small for 10^12"
    )
    run.expect("pi", within=digits, likely=likely, given="hits")
    likely = "fabs(pi - M_PI) / M_PI: never negative, and a fraction, not a percentage"
    run.expect("relative_error", within=digits, likely=likely, given="hits")
    # 1.96 stands for 1.959964, and either is right.
    likely = "1.96 * 4 * sqrt(p * (1 - p) / samples), with p = hits / samples"
    run.expect("margin", within=1e-4 * run.expected["margin"], likely=likely, given="hits")
