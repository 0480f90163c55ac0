// Lab 04: pi by Monte Carlo. The handout is labs/04_montecarlo/README.md.
//
// WarpStandard and MWC64X are David B. Thomas's generators.
// Keep each POINT's name and parameters as they are. You may add helpers, kernels and macros.
#include "montecarlo.cuh" // in labs/04_montecarlo: read it first

// POINT 1 (2 marks): the share of `thread`, one of `threads`, in up to 10^12 samples. The shares
// lie end to end in thread order, hold every sample once, and differ in size by 1 at most.
// There are up to 2^20 threads.
// Check it: make check LAB=04 POINT=1
struct share share_of(uint64_t samples, int thread, int threads) {
    // TODO: your code here (about 6 lines)
    return NOT_WRITTEN(1);
}

// POINT 2 (1 mark): a kernel in which thread t of the grid starts states[t] at the beginning of
// cuRAND's subsequence number t of `seed`. There is one state for each thread.
// Check it: make check LAB=04 POINT=2
__global__ void seed_xorwow(curandState *states, uint64_t seed) {
    // TODO: your code here (about 2 lines)
    NOT_WRITTEN(2);
}

// POINT 3 (2 marks): a kernel in which thread t draws counts[t] samples from states[t] and adds
// its hits to hits[t]. A sample is x, then y, from curand_uniform; is_hit(x, y) tests it.
// The next launch must go on where this one stopped.
// Check it: make check LAB=04 POINT=3
__global__ void sample_xorwow(curandState *states, const uint32_t *counts, uint64_t *hits) {
    // TODO: your code here (about 10 lines)
    NOT_WRITTEN(3);
}

// POINT 4 (1 mark): set words[i] to seed_word(seed, i) for every i below `threads`. `words` is
// device memory, and seed_word runs on the host.
// Check it: make check LAB=04 POINT=4
void seed_warps(uint32_t *words, int threads, uint64_t seed) {
    // TODO: your code here (about 6 lines)
    NOT_WRITTEN(4);
}

// POINT 5 (2 marks): one step of WarpStandard, which all 32 lanes of a warp call together.
// With t0 the word of lane me->q0 and t1 that of lane me->q1, both from before the step, the
// output is t0 + t1 and this lane's new word is (t0 << 2) ^ (t1 >> me->z).
// The block's other warps may not be calling it.
// Check it: make check LAB=04 POINT=5
__device__ uint32_t warp_next(struct warp_lane *me) {
    // TODO: your code here (about 4 lines)
    return NOT_WRITTEN(5);
}

// POINT 6 (1 mark): one step of MWC64X. The state's low 32 bits are x and its high 32 bits c.
// The output is x ^ c, and the state then becomes MWC_A * x + c.
// Check it: make check LAB=04 POINT=6
__device__ uint32_t mwc_next(uint64_t *state) {
    // TODO: your code here (about 3 lines)
    return NOT_WRITTEN(6);
}

// POINT 7 (2 marks): the state from which sample number `sample` is drawn, if sample 0 is drawn
// from `origin`. A sample takes two steps, and n steps multiply the state by MWC_A to the power n,
// modulo MWC_M. `sample` may be 10^12, so do not take the steps one by one.
// Check it: make check LAB=04 POINT=7
__device__ uint64_t mwc_seek(uint64_t origin, uint64_t sample) {
    // TODO: your code here (about 8 lines)
    return NOT_WRITTEN(7);
}

// POINT 8 (3 marks): a kernel in which block b adds up its THREADS threads' thread_sum(values,
// count) and stores that in sums[b]. Use a tree in shared memory, with no shuffles or atomics.
// Check it: make check LAB=04 POINT=8
__global__ void sum_shared(uint64_t *sums, const uint64_t *values, int count) {
    // TODO: your code here (about 10 lines)
    NOT_WRITTEN(8);
}

// POINT 9 (2 marks): the same sums, with shuffles inside each warp. Shared memory holds only one
// value for each warp. Use no atomics.
// Check it: make check LAB=04 POINT=9
__global__ void sum_shuffled(uint64_t *sums, const uint64_t *values, int count) {
    // TODO: your code here (about 13 lines)
    NOT_WRITTEN(9);
}

// POINT 10 (2 marks): add up r.values into *r.total with two launches of `kernel`, the first of
// r.blocks blocks. Record the event `start` before both and `stop` after both, in their stream.
// Check it: make check LAB=04 POINT=10
void two_passes(sum_kernel kernel, struct reduction r, cudaEvent_t start, cudaEvent_t stop) {
    // TODO: your code here (about 4 lines)
    NOT_WRITTEN(10);
}

// POINT 11 (2 marks): with p the fraction of samples that hit, the estimate is 4 p and the margin
// 1.96 * 4 * sqrt(p (1 - p) / samples). The relative error is the distance from M_PI, over M_PI.
// Work in double throughout.
// Check it: make check LAB=04 POINT=11
struct estimate estimate_pi(uint64_t hits, uint64_t samples) {
    // TODO: your code here (about 6 lines)
    return NOT_WRITTEN(11);
}
