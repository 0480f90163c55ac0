"""--workload says who wrote and who was busiest, whatever the number of workers."""

from sim_support import build, simulate

PROGRAM = r"""
__global__ void own(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i;
}
__global__ void one_block(int *out, int n) {
    for (int i = threadIdx.x; i < n && blockIdx.x == 5; i += blockDim.x) out[i]++;
}
__global__ void one_reader(double *out) {
    __shared__ volatile int all[40];
    all[threadIdx.x] = blockIdx.x;
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < 40 && threadIdx.x == 39; i++) sum += all[i];
    if (sum) atomicAdd((int *)out + 2, sum);
    if (threadIdx.x + blockIdx.x == 0) *out = *out / 3;
}
int main() {
    int *out;
    cudaMalloc(&out, 4000);
    own<<<32, 40>>>(out, 1000);
    one_block<<<32, 40>>>(out, 1000);
    one_reader<<<32, 40>>>((double *)out);
    cudaFree(out);
}
"""
WHO = ("writing_blocks", "first_writer", "writing_threads", "threads_in_place")


def launches(*options):
    outcome = simulate(*options, build(PROGRAM))
    assert not outcome.found
    return outcome.report["launches"]


def test_who_wrote_and_who_was_busiest():
    own, one_block, one_reader = (launch["workload"] for launch in launches("--workload"))
    assert [own[field] for field in WHO] == [25, 0, 1000, 1000]
    assert [own[unit]["st_bytes"] for unit in ("thread", "warp", "block")] == [4, 128, 160]
    assert [one_block[field] for field in WHO] == [1, 5, 40, 0]
    assert [one_block[unit]["ld_bytes"] for unit in ("thread", "warp", "block")] == [
        100,
        3200,
        4000,
    ]
    assert one_block["thread"]["instructions"] > 3 * 25 > own["thread"]["instructions"] > 0
    assert (one_reader["writing_threads"], one_reader["block"]["shared_ld_bytes"]) == (32, 160)


def test_workers_and_checks_change_nothing():
    runs = [["--workers", 1], ["--workers", 8], ["--workers", 8, "--no-check"]]
    first, *others = ([x["workload"] for x in launches("--workload", *run)] for run in runs)
    assert others == [first, first]


def test_doubles_are_counted_always_and_the_workload_on_request():
    assert [(x["double_flops"], "workload" in x) for x in launches()] == [(0, False)] * 2 + [
        (1, False)
    ]
