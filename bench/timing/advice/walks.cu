// cause: imbalance. All the long random walks fall to the first block.
#include "timing.h"

const int blocks = 1024, long_walks = 8192, n = blocks * 256 * 32;

// A block takes 8192 walks in a row, or (mended) the walks are dealt out to all the blocks.
template <bool dealt> __global__ void walk(int *out, const int *steps) {
    for (int k = 0; k < 32; k++) {
        int i = (dealt ? k * blocks + blockIdx.x : blockIdx.x * 32 + k) * 256 + threadIdx.x;
        unsigned state = i;
        int place = 0, count = steps[i];
        for (int j = 0; j < count; j++) {
            state = state * 1664525 + 1013904223;
            place += state >> 31 ? 1 : -1;
        }
        out[i] = place;
    }
}

int main(int argc, char **argv) {
    begin(argc, argv);
    int *steps = filled<int>(n, [](unsigned i) { return i < long_walks ? 2000 : 2; }),
        *out = filled<int>(n, mix);
    TIME("slow", walk<false><<<blocks, 256>>>(out, steps));
    TIME("mended", walk<true><<<blocks, 256>>>(out, steps));
    return finish();
}
