// Compiles the student's file and hands it to the driver.
// Every new name defined after the #include starts with "bridge", to keep clear of the student's.
#include "bridge.h"

#include "pingpong.cu"

// Each message depends on all the earlier ones, so a missing hop shows at the end. The modulus
// keeps whole numbers small enough to be exact.
__host__ __device__ double bridge_reply(double mine, double received) {
    double sum = mine + received;
    return sum < 1000003 ? sum : sum - 1000003;
}

__global__ void bridge_answer(double *outbox, const double *inbox, int count) {
    if (threadIdx.x < count)
        outbox[threadIdx.x] = bridge_reply(outbox[threadIdx.x], inbox[threadIdx.x]);
}

void bridge_answer_on_host(double *outbox, const double *inbox, int count) {
    for (int i = 0; i < count && i < MESSAGE_COUNT; i++)
        outbox[i] = bridge_reply(outbox[i], inbox[i]);
}

void answer_async(struct player p) {
    if (p.on_host) {
        CUDA_CHECK(cudaStreamSynchronize(p.stream)); // the host's own work cannot be queued
        bridge_answer_on_host(p.outbox, p.inbox, p.count);
        return;
    }
    int current;
    CUDA_CHECK(cudaGetDevice(&current));
    CUDA_CHECK(cudaSetDevice(p.device));
    bridge_answer<<<1, MESSAGE_COUNT, 0, p.stream>>>(p.outbox, p.inbox, p.count);
    CUDA_CHECK(cudaSetDevice(current));
}

void answer(struct player p) {
    answer_async(p);
    CUDA_CHECK(cudaStreamSynchronize(p.stream));
}

// A student's hop may change the current device, which those who call a hop do not expect.
template <hop_function hop> void bridge_hop(struct player to, struct player from) {
    int current;
    CUDA_CHECK(cudaGetDevice(&current));
    hop(to, from);
    CUDA_CHECK(cudaSetDevice(current));
}

const struct bridge bridge = {
    enable_peers,
    disable_peers,
    new_message,
    bridge_hop<hop_direct>,
    bridge_hop<hop_staged>,
    ping_pong,
    arrived,
    time_hop,
    sweep,
    exchange,
};
