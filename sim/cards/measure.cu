// Measures GPU 0, one mechanism at a time, and prints a card for warpsim. docs/time.md says how to
// use it. The card should be otherwise idle, and have 3 GiB free.
#include "measure/arithmetic.cuh"
#include "measure/far_memory.cuh"
#include "measure/launches.cuh"
#include "measure/matrices.cuh"
#include "measure/near_memory.cuh"
#include "measure/overlap.cuh"

static int attribute(cudaDeviceAttr which) {
    int value;
    must(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static void print_properties(void) {
    printf("name = %s\nmeasured = 1\n", gpu.name);
    printf("capability = %d\n", 10 * gpu.major + gpu.minor);
    printf("multiprocessors = %d\n", gpu.multiProcessorCount);
    printf("copy_engines = %d\n", gpu.asyncEngineCount);
    printf("clock_khz = %d\n", attribute(cudaDevAttrClockRate));
    printf("memory_clock_khz = %d\n", attribute(cudaDevAttrMemoryClockRate));
    printf("memory_bus_bits = %d\n", gpu.memoryBusWidth);
    printf("memory_bytes = %zu\n", gpu.totalGlobalMem);
    printf("l2_bytes = %d\n", gpu.l2CacheSize);
    printf("threads = %d\n", gpu.maxThreadsPerMultiProcessor);
    printf("blocks = %d\n", gpu.maxBlocksPerMultiProcessor);
    printf("registers = %d\n", gpu.regsPerMultiprocessor);
    printf("shared_bytes = %zu\n", gpu.sharedMemPerMultiprocessor);
    printf("block_shared_bytes = %zu\n", gpu.sharedMemPerBlock);
    printf("block_shared_limit = %zu\n", gpu.sharedMemPerBlockOptin);
    printf("block_shared_reserved = %zu\n", gpu.reservedSharedMemPerBlock);
}

int main(void) {
    must(cudaGetDeviceProperties(&gpu, 0));
    print_properties();
    Areas areas = {.zeros = NULL, .cached = MIB / 4, .large = 1024 * MIB};
    while (areas.cached * 8 <= (size_t)gpu.l2CacheSize)
        areas.cached *= 2;
    must(cudaMalloc(&areas.zeros, 2 * areas.large));
    must(cudaMemset(areas.zeros, 0, 2 * areas.large));
    wait_cycles<<<full_grid(), 256>>>(500000000); // lets the clock rise
    for (int round = 0; round < 5; round++) {
        next_line = 0;
        cycles_per_ns =
            put("clock_ghz", 1 / ns_per_step(1000000, [](int n) { wait_cycles<<<1, 1>>>(n); }));
        measure_arithmetic();
        measure_near_memory(areas.zeros);
        measure_far_memory(areas);
        measure_overlap(areas.zeros, areas.large);
        measure_launches(areas.zeros);
        measure_copies(areas.zeros);
        measure_matrices(areas.zeros);
    }
    remark("Nanoseconds to make a stream.");
    measure_stream_creation();
    print_lines();
}
