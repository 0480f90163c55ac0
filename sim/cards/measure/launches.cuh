// Starting blocks and kernels, copies, and what calls cost the host.
#pragma once

#include "tools.cuh"

__global__ void nothing(void) {}

__global__ void one_store(unsigned *to) {
    to[(blockIdx.x * 32 + threadIdx.x) % (1 << 18)] = 0;
}

// Nanoseconds for each of many pieces of work that wait in a stream, so that the host's pace does
// not count.
template <typename Work> static double queued_ns(Work work) {
    return ns_per_step(100, [&](int n) {
        wait_cycles<<<1, 1>>>(6000000);
        for (int i = 0; i < n; i++)
            work();
    });
}

template <typename Work> static double call_ns(Work work, int runs = 21) {
    return host_ns(
               [&] {
                   for (int i = 0; i < 100; i++)
                       work();
               },
               runs) /
           100;
}

// With all of the shared memory, a block has its multiprocessor to itself.
template <typename Kernel, typename... Arguments>
static double block_cycles(Kernel kernel, Arguments... arguments) {
    int bytes = gpu.sharedMemPerBlockOptin;
    must(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    return cycles_per_step(
        200, [&](int n) { kernel<<<n * gpu.multiProcessorCount, 32, bytes>>>(arguments...); });
}

static void measure_launches(unsigned *zeros) {
    remark("Blocks: nanoseconds to hand one out, and cycles of its multiprocessor.");
    put("block_ns", ns_per_step(200000, [](int n) { nothing<<<n, 32>>>(); }));
    put("warp_start_interval",
        cycles_per_step(400, [](int n) { nothing<<<n * gpu.multiProcessorCount, 1024>>>(); }) / 32);
    double empty = put("block_latency", block_cycles(nothing));
    put("store_latency", block_cycles(one_store, zeros) - empty);

    remark("Nanoseconds of the host for a call, and of the card for work that does nothing.");
    cudaEvent_t event;
    cudaEventCreate(&event);
    double call = put("launch_call_ns", call_ns([] { nothing<<<1, 32>>>(); }));
    double launch = put("launch_ns", queued_ns([] { nothing<<<1, 32>>>(); }));
    put("event_call_ns", call_ns([&] { cudaEventRecord(event); }));
    put("event_ns", device_ns([] { nothing<<<1, 32>>>(); }, 201) - call - launch);
    put("wake_ns", call_ns([] { nothing<<<1, 32>>>(), cudaDeviceSynchronize(); }) - call - launch);
    put("fill_ns", queued_ns([&] { cudaMemsetAsync(zeros, 0, 4); }));
    std::vector<void *> buffers;
    put("allocate_call_ns", host_ns([&] { cudaMalloc(&buffers.emplace_back(), 4 << 20); }));
    put("free_call_ns", host_ns([&] { cudaFree(buffers.back()), buffers.pop_back(); }));
}

static void measure_copies(unsigned *device) {
    enum { BYTES = 32 << 20 };
    char *pinned, *pageable = (char *)calloc(2, BYTES);
    must(cudaMallocHost(&pinned, 2 * BYTES));
    cudaMemset(pinned, 0, 2 * BYTES);
    auto rate = [](void *to, const void *from, int bytes) {
        return 1 /
               ns_per_step(bytes, [&](int n) { cudaMemcpyAsync(to, from, n, cudaMemcpyDefault); });
    };
    auto copy = [](void *to, const void *from, int bytes = 4) {
        return [=] { cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault); };
    };
    remark("Copies: GB/s, and nanoseconds for the smallest.");
    put("download_rate", rate(pinned, device, BYTES));
    put("upload_rate", rate(device, pinned, BYTES));
    put("pageable_download_rate", rate(pageable, device, BYTES / 4));
    put("pageable_upload_rate", rate(device, pageable, BYTES / 4));
    cudaStream_t up, down;
    cudaStreamCreate(&up), cudaStreamCreate(&down);
    put("both_ways_rate", 2 / ns_per_step(BYTES / 2, [&](int n) {
                              cudaMemcpyAsync(device, pinned, n, cudaMemcpyDefault, up);
                              cudaMemcpyAsync(pinned + BYTES, device + BYTES / 4, n,
                                              cudaMemcpyDefault, down);
                          }));
    double call = put("copy_call_ns", call_ns(copy(device, pinned)));
    double upload = put("upload_ns", queued_ns(copy(device, pinned)));
    double download = put("download_ns", queued_ns(copy(pinned, device)));
    // What it adds when a kernel must wait for a copy engine, or the other way round.
    auto engine = copy(device, pinned, 128 << 10); // too large for any short cut
    double both = queued_ns([&] { engine(), nothing<<<1, 32>>>(); });
    put("handoff_ns", (both - queued_ns(engine) - queued_ns([] { nothing<<<1, 32>>>(); })) / 2);
    put("device_copy_ns", queued_ns(copy(device, device + 64)));
    auto waited = [&](void *to, const void *from) {
        return call_ns([&] { cudaMemcpy(to, from, 4, cudaMemcpyDefault); }) - call;
    };
    put("copy_wake_ns", (waited(device, pinned) - upload + waited(pinned, device) - download) / 2);
    put("pin_rate", BYTES / host_ns(
                                [] {
                                    void *buffer;
                                    cudaMallocHost(&buffer, BYTES), cudaFreeHost(buffer);
                                },
                                5));
    remark("A peer_rate of 0 sends copies between devices through the host's link.");
    put("peer_rate", 0);
    cudaFreeHost(pinned), free(pageable);
}

// Last of all, as many streams slow other calls down.
static void measure_stream_creation(void) {
    cudaStream_t stream; // none is destroyed, since the driver would hand it out again
    put("stream_call_ns", call_ns([&] { cudaStreamCreate(&stream); }, 3));
}
