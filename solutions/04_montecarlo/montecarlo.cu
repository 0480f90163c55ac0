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
    // BEGIN SOLUTION 1
    uint64_t each = samples / threads;
    int left_over = samples % threads; // the first threads take one of these each
    struct share share;
    share.first = each * thread + (thread < left_over ? thread : left_over);
    share.count = each + (thread < left_over ? 1 : 0);
    return share;
    // END SOLUTION
}

// POINT 2 (1 mark): a kernel in which thread t of the grid starts states[t] at the beginning of
// cuRAND's subsequence number t of `seed`. There is one state for each thread.
// Check it: make check LAB=04 POINT=2
__global__ void seed_xorwow(curandState *states, uint64_t seed) {
    // BEGIN SOLUTION 2
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    curand_init(seed, t, 0, &states[t]);
    // END SOLUTION
}

// POINT 3 (2 marks): a kernel in which thread t draws counts[t] samples from states[t] and adds
// its hits to hits[t]. A sample is x, then y, from curand_uniform; is_hit(x, y) tests it.
// The next launch must go on where this one stopped.
// Check it: make check LAB=04 POINT=3
__global__ void sample_xorwow(curandState *states, const uint32_t *counts, uint64_t *hits) {
    // BEGIN SOLUTION 3
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    curandState state = states[t]; // a local copy lives in registers
    uint32_t count = counts[t], found = 0;
    for (uint32_t i = 0; i < count; i++) {
        float x = curand_uniform(&state);
        float y = curand_uniform(&state);
        found += is_hit(x, y);
    }
    states[t] = state;
    hits[t] += found;
    // END SOLUTION
}

// POINT 4 (1 mark): set words[i] to seed_word(seed, i) for every i below `threads`. `words` is
// device memory, and seed_word runs on the host.
// Check it: make check LAB=04 POINT=4
void seed_warps(uint32_t *words, int threads, uint64_t seed) {
    // BEGIN SOLUTION 4
    size_t bytes = threads * sizeof(uint32_t);
    uint32_t *host = (uint32_t *)malloc(bytes);
    for (int i = 0; i < threads; i++)
        host[i] = seed_word(seed, i);
    CUDA_CHECK(cudaMemcpy(words, host, bytes, cudaMemcpyHostToDevice));
    free(host);
    // END SOLUTION
}

// POINT 5 (2 marks): one step of WarpStandard, which all 32 lanes of a warp call together.
// With t0 the word of lane me->q0 and t1 that of lane me->q1, both from before the step, the
// output is t0 + t1 and this lane's new word is (t0 << 2) ^ (t1 >> me->z).
// The block's other warps may not be calling it.
// Check it: make check LAB=04 POINT=5
__device__ uint32_t warp_next(struct warp_lane *me) {
    // BEGIN SOLUTION 5
    uint32_t t0 = __shfl_sync(ALL_LANES, me->word, me->q0);
    uint32_t t1 = __shfl_sync(ALL_LANES, me->word, me->q1);
    me->word = (t0 << 2) ^ (t1 >> me->z);
    return t0 + t1;
    // END SOLUTION
}

// POINT 6 (1 mark): one step of MWC64X. The state's low 32 bits are x and its high 32 bits c.
// The output is x ^ c, and the state then becomes MWC_A * x + c.
// Check it: make check LAB=04 POINT=6
__device__ uint32_t mwc_next(uint64_t *state) {
    // BEGIN SOLUTION 6
    uint32_t x = (uint32_t)*state, c = (uint32_t)(*state >> 32);
    *state = MWC_A * x + c;
    return x ^ c;
    // END SOLUTION
}

// POINT 7 (2 marks): the state from which sample number `sample` is drawn, if sample 0 is drawn
// from `origin`. A sample takes two steps, and n steps multiply the state by MWC_A to the power n,
// modulo MWC_M. `sample` may be 10^12, so do not take the steps one by one.
// Check it: make check LAB=04 POINT=7
__device__ uint64_t mwc_seek(uint64_t origin, uint64_t sample) {
    // BEGIN SOLUTION 7
    uint64_t state = origin;
    uint64_t power = MWC_A; // A, A^2, A^4, ...: one for each bit of `steps`
    for (uint64_t steps = 2 * sample; steps > 0; steps /= 2) {
        if (steps % 2 == 1)
            state = mwc_multiply(state, power);
        power = mwc_multiply(power, power);
    }
    return state;
    // END SOLUTION
}

// POINT 8 (3 marks): a kernel in which block b adds up its THREADS threads' thread_sum(values,
// count) and stores that in sums[b]. Use a tree in shared memory, with no shuffles or atomics.
// Check it: make check LAB=04 POINT=8
__global__ void sum_shared(uint64_t *sums, const uint64_t *values, int count) {
    // BEGIN SOLUTION 8
    __shared__ uint64_t part[THREADS];
    int t = threadIdx.x;
    part[t] = thread_sum(values, count);
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // part[t + half] was written by another thread
        if (t < half)
            part[t] += part[t + half];
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
    // END SOLUTION
}

// POINT 9 (2 marks): the same sums, with shuffles inside each warp. Shared memory holds only one
// value for each warp. Use no atomics.
// Check it: make check LAB=04 POINT=9
__global__ void sum_shuffled(uint64_t *sums, const uint64_t *values, int count) {
    // BEGIN SOLUTION 9
    __shared__ uint64_t warp_sums[THREADS / 32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    uint64_t sum = thread_sum(values, count);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (lane == 0)
        warp_sums[warp] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int w = 1; w < THREADS / 32; w++)
            sum += warp_sums[w];
        sums[blockIdx.x] = sum;
    }
    // END SOLUTION
}

// POINT 10 (2 marks): add up r.values into *r.total with two launches of `kernel`, the first of
// r.blocks blocks. Record the event `start` before both and `stop` after both, in their stream.
// Check it: make check LAB=04 POINT=10
void two_passes(sum_kernel kernel, struct reduction r, cudaEvent_t start, cudaEvent_t stop) {
    // BEGIN SOLUTION 10
    CUDA_CHECK(cudaEventRecord(start));
    kernel<<<r.blocks, THREADS>>>(r.sums, r.values, r.count);
    kernel<<<1, THREADS>>>(r.total, r.sums, r.blocks);
    CUDA_CHECK(cudaEventRecord(stop));
    // END SOLUTION
}

// POINT 11 (2 marks): with p the fraction of samples that hit, the estimate is 4 p and the margin
// 1.96 * 4 * sqrt(p (1 - p) / samples). The relative error is the distance from M_PI, over M_PI.
// Work in double throughout.
// Check it: make check LAB=04 POINT=11
struct estimate estimate_pi(uint64_t hits, uint64_t samples) {
    // BEGIN SOLUTION 11
    double p = (double)hits / samples;
    struct estimate estimate;
    estimate.pi = 4 * p;
    estimate.relative_error = fabs(estimate.pi - M_PI) / M_PI;
    estimate.margin = 1.96 * 4 * sqrt(p * (1 - p) / samples);
    return estimate;
    // END SOLUTION
}
