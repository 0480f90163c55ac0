// The second cache and the memory behind it.
#pragma once

#include "tools.cuh"

enum { LINE_WORDS = 32, MIB = 1 << 20 };

// Power-of-two areas: one that the second cache surely holds, and one of which it holds little.
struct Areas {
    unsigned *zeros;
    size_t cached, large;
};

// One thread visits `lines` lines in a scattered order, each load waiting for the one before.
__global__ void far_chase(const unsigned *zeros, unsigned lines, unsigned first, int steps) {
    unsigned value = 0;
    for (int i = 0; i < steps; i++)
        value = zeros[(first + i) * 40503u % lines * (size_t)LINE_WORDS + value];
    keep(value);
}

template <bool READS, bool WRITES>
__global__ void stream_through(uint4 *to, const uint4 *from, size_t count) {
    size_t i = (size_t)blockIdx.x * 1024 + threadIdx.x;
    uint4 v[4] = {};
    for (int k = 0; READS && k < 4; k++)
        v[k] = __ldcg(&from[(i + 256 * k) & (count - 1)]);
    for (int k = 0; WRITES && k < 4; k++)
        to[(i + 256 * k) & (count - 1)] = v[k];
    keep(v[0].x | v[1].y | v[2].z | v[3].w | v[0].w | v[1].x | v[2].y | v[3].z);
}

enum Touch { LOAD, STORE, ADD };

// Each group of `together` lanes takes neighbouring words from the start of a random sector.
template <Touch TOUCH>
__global__ void scatter(unsigned *zeros, unsigned mask, int together, int steps) {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    unsigned aligned = mask & -max(together, 8), seed = id / together * 4096;
#pragma unroll 8
    for (int i = 0; i < steps; i++) {
        unsigned *at = zeros + (scramble(seed + i) & aligned) + id % together;
        if (TOUCH == LOAD)
            sum |= __ldcg(at);
        else if (TOUCH == STORE)
            *at = 0;
        else
            atomicAdd(at, (unsigned)steps >> 30);
    }
    keep(sum);
}

// Every warp adds to the same `places` addresses, `apart` values from each other.
template <typename T> __global__ void contend(T *zeros, int places, int apart, T zero, int steps) {
    for (int i = 0; i < steps; i++)
        atomicAdd(zeros + threadIdx.x % places * apart, zero);
}

// Each thread has one load in flight.
// Each thread has one load in flight, and may store what it gets.
template <typename T, bool WRITES> __global__ void one_at_a_time(T *zeros, int count) {
    int value = 0;
#pragma unroll 1
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        T v = __ldcg(&zeros[i + value]);
        for (int k = 0; k < (int)sizeof v / 4; k++)
            value |= ((int *)&v)[k];
        if (WRITES)
            zeros[count + i] = v;
    }
    keep(value);
}

// Blocks go round an area of `pieces` times 16 KiB.
__global__ void read_round(const uint4 *zeros, unsigned pieces) {
    const uint4 *from = zeros + (size_t)(blockIdx.x % pieces) * 1024 + threadIdx.x;
    uint4 v = __ldcg(from), w = __ldcg(from + 512);
    keep(v.x | v.y | v.z | v.w | w.x | w.y | w.z | w.w);
}

template <bool WRITES> __global__ void one_block(uint4 *zeros, int steps) {
    unsigned sum = 0;
#pragma unroll 8
    for (int i = 0; i < steps; i++) {
        uint4 *at = zeros + i % 16 * 1024 + threadIdx.x, v = WRITES ? uint4{} : __ldcg(at);
        if (WRITES)
            __stcg(at, v);
        sum |= v.x | v.y | v.z | v.w;
    }
    keep(sum);
}

static double chase_cycles(const unsigned *zeros, size_t bytes, int steps, bool fresh) {
    static unsigned first;
    return cycles_per_step(steps, [&](int n) {
        far_chase<<<1, 1>>>(zeros, bytes / 128, fresh ? first += 2 * steps : 0, n);
    });
}

// Bytes a nanosecond, read and written together, over an area of `bytes`.
template <bool READS, bool WRITES> static double stream_rate(const Areas &a, size_t bytes) {
    uint4 *from = (uint4 *)a.zeros, *to = (uint4 *)a.zeros + (READS ? bytes / 16 : 0);
    return (READS + WRITES) * 16384 / ns_per_step(a.large / 16384, [&](int n) {
               stream_through<READS, WRITES><<<n, 256>>>(to, from, bytes / 16);
           });
}

// Nanoseconds for each group's access.
template <Touch TOUCH>
static double scatter_ns(const Areas &a, size_t bytes, int together, int blocks, int threads) {
    double ns = ns_per_step(64, [&](int n) {
        scatter<TOUCH><<<blocks, threads>>>(a.zeros, bytes / 4 - 1, together, n);
    });
    return ns * together / (blocks * threads);
}

template <Touch TOUCH> static double card_ns(const Areas &a, size_t bytes, int together) {
    return scatter_ns<TOUCH>(a, bytes, together, full_grid(), 256);
}

template <Touch TOUCH> static double port_cycles(const Areas &a) {
    return scatter_ns<TOUCH>(a, a.cached, 1, 1, 1024) * cycles_per_ns;
}

// Nanoseconds for each warp's request.
template <typename T> static double contend_ns(const Areas &a, int places, int apart) {
    return ns_per_step(8,
                       [&](int n) {
                           contend<T><<<gpu.multiProcessorCount, 256>>>((T *)a.zeros, places, apart,
                                                                        0, n);
                       }) /
           (8 * gpu.multiProcessorCount);
}

// The time to read an area again and again lies between that from the cache and that from memory.
// This finds the sizes at which the share of misses would start to rise, and would reach 1.
// The time to read an area again and again lies between that from the cache and that from memory.
// These are the sizes at which the share of misses starts to rise, and reaches 1.
static void measure_l2_size(const Areas &a, double hit_rate, double miss_rate) {
    size_t kept = a.cached, lost = 2 * (size_t)gpu.l2CacheSize;
    for (size_t bytes = kept; bytes < lost; bytes += gpu.l2CacheSize / 50) {
        double ns = ns_per_step(a.large / 16384, [&](int n) {
            read_round<<<n, 512>>>((uint4 *)a.zeros, bytes / 16384);
        });
        double missed = (ns / 16384 - 1 / hit_rate) / (1 / miss_rate - 1 / hit_rate);
        kept = missed < 0.1 ? bytes : kept;
        lost = missed > 0.9 ? bytes : lost;
    }
    put("l2_kept_bytes", kept);
    put("l2_lost_bytes", lost);
}

// Cycles for a turn of one_at_a_time.
template <typename T, bool WRITES> static double turn_cycles(const Areas &a, int warps) {
    int threads = 32 * warps * gpu.multiProcessorCount;
    return cycles_per_step(a.large / 2 / sizeof(T) / threads, [&](int n) {
        one_at_a_time<T, WRITES><<<threads / 32, 32>>>((T *)a.zeros, n * threads);
    });
}

// With as many loads in flight as make latency and bandwidth take the same time.
template <bool WRITES> static double knee(const Areas &a, double rate) {
    double latency = turn_cycles<uint4, WRITES>(a, 1);
    double per_warp = (1 + WRITES) * 512 * gpu.multiProcessorCount / rate * cycles_per_ns;
    int warps = std::clamp((int)round(latency / per_warp), 2, gpu.maxBlocksPerMultiProcessor);
    return knee_of(turn_cycles<uint4, WRITES>(a, warps), latency, warps * per_warp);
}

static void measure_far_memory(const Areas &a) {
    remark(
        "Cycles until a load returns, and of one multiprocessor's port for each line or sector.");
    put("l2_latency", chase_cycles(a.zeros, a.cached / 2, a.cached / 256, false));
    put("dram_latency", chase_cycles(a.zeros, a.large, 2000, true));
    // A request for four lines waits for the slowest of them.
    put("latency_per_doubling",
        (turn_cycles<uint4, false>(a, 1) - turn_cycles<unsigned, false>(a, 1)) / 2);
    put("port_line_interval", port_cycles<LOAD>(a));
    put("port_sector_interval", cycles_per_step(256, [&](int n) {
                                    one_block<false><<<1, 1024>>>((uint4 *)a.zeros, n);
                                }) / 512);
    put("port_store_line_interval", port_cycles<STORE>(a));
    put("port_store_sector_interval", cycles_per_step(256, [&](int n) {
                                          one_block<true><<<1, 1024>>>((uint4 *)a.zeros, n);
                                      }) / 512);

    remark("The whole card: GB/s of neighbouring bytes, and nanoseconds for a scattered sector.");
    double l2 = put("l2_read_rate", stream_rate<true, false>(a, a.cached));
    put("l2_write_rate", stream_rate<false, true>(a, a.cached));
    put("l2_read_ns", card_ns<LOAD>(a, a.cached, 1));
    put("l2_write_ns", card_ns<STORE>(a, a.cached, 8));
    put("l2_part_write_ns", card_ns<STORE>(a, a.cached, 1));
    double dram = put("dram_read_rate", stream_rate<true, false>(a, a.large));
    put("dram_write_rate", stream_rate<false, true>(a, a.large));
    double copy = put("dram_copy_rate", stream_rate<true, true>(a, a.large));
    put("dram_read_ns", card_ns<LOAD>(a, a.large, 1));
    put("dram_write_ns", card_ns<STORE>(a, a.large, 8));
    put("read_knee", knee<false>(a, dram));
    put("copy_knee", knee<true>(a, copy));
    measure_l2_size(a, l2, dram);

    remark("Nanoseconds for an atomic: a scattered one, a sector of neighbours, and a turn at one "
           "address.");
    put("atomic_ns", card_ns<ADD>(a, a.cached, 1));
    put("atomic_sector_ns", card_ns<ADD>(a, a.cached, 32) / 4);
    put("atomic_turn_ns", contend_ns<unsigned>(a, 2, 1) / 16);
    put("float_atomic_turn_ns", contend_ns<float>(a, 2, 1) / 16);
}
