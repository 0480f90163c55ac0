// One step of PageRank on a random graph with eight edges a vertex.
#include "timing.h"

const int n = 1 << 20, degree = 8;

__global__ void push(float *next, const float *rank, const int *edge) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    float share = rank[v] / degree;
    for (int k = 0; k < degree; k++)
        atomicAdd(&next[edge[v * degree + k]], share);
}
__global__ void push_edges(float *next, const float *rank, const int *edge) {
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&next[edge[e]], rank[e / degree] / degree);
}
__global__ void pull(float *next, const float *rank, const int *edge) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < degree; k++)
        sum += rank[edge[v * degree + k]];
    next[v] = 0.15f / n + 0.85f * sum / degree;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    float *rank = floats(n), *next = floats(n);
    int *edge = filled<int>(n * degree, [](unsigned i) { return mix(i) % n; });
    int *hubs = filled<int>(n * degree, [](unsigned i) { return mix(i) % n >> mix(~i) % 10; });
    TIME("push", push<<<n / 256, 256>>>(next, rank, edge));
    TIME("push-by-edges-to-hubs", push_edges<<<n * degree / 256, 256>>>(next, rank, hubs));
    TIME("pull", pull<<<n / 256, 256>>>(next, rank, edge));
    TIME("pull-from-hubs", pull<<<n / 256, 256>>>(next, rank, hubs));
    return finish();
}
