#include "players.h"

#include <string.h>

static double *new_box(bool on_host, int count) {
    size_t bytes = count * sizeof(double);
    if (!on_host)
        return device_zeros(bytes);
    void *box;
    CUDA_CHECK(cudaHostAlloc(&box, bytes, cudaHostAllocPortable));
    return memset(box, 0, bytes);
}

static struct player player_create(int place, int opponent, int count) {
    struct player p = {.on_host = place == HOST, .count = count};
    p.device = p.on_host ? opponent : place;
    CUDA_CHECK(cudaSetDevice(p.device));
    p.outbox = new_box(p.on_host, count);
    p.inbox = new_box(p.on_host, count);
    p.staging = new_box(true, count);
    CUDA_CHECK(cudaStreamCreate(&p.stream));
    CUDA_CHECK(cudaEventCreateWithFlags(&p.sent, cudaEventDisableTiming));
    return p;
}

static void player_destroy(struct player p) {
    cudaError_t (*release)(void *) = p.on_host ? cudaFreeHost : cudaFree;
    CUDA_CHECK(cudaSetDevice(p.device));
    CUDA_CHECK(cudaEventDestroy(p.sent));
    CUDA_CHECK(cudaStreamDestroy(p.stream));
    CUDA_CHECK(cudaFreeHost(p.staging));
    CUDA_CHECK(release(p.inbox));
    CUDA_CHECK(release(p.outbox));
}

static void player_wait(struct player p) {
    CUDA_CHECK(cudaSetDevice(p.device));
    device_wait();
}

struct pair pair_create(int a, int b, int count) {
    struct pair pair;
    pair.a = player_create(a, b, count);
    pair.b = player_create(b, a, count);
    return pair;
}

void pair_wait(struct pair pair) {
    player_wait(pair.a);
    player_wait(pair.b);
}

void pair_destroy(struct pair pair) {
    pair_wait(pair);
    player_destroy(pair.a);
    player_destroy(pair.b);
}

void player_copy(struct player p, double *to, const double *from) {
    CUDA_CHECK(cudaSetDevice(p.device));
    CUDA_CHECK(cudaMemcpy(to, from, p.count * sizeof *to, cudaMemcpyDefault));
    device_wait();
}

void hop_with_host(struct player to, struct player from) {
    CUDA_CHECK(cudaMemcpy(to.inbox, from.outbox, from.count * sizeof(double), cudaMemcpyDefault));
}
