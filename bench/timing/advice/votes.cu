// cause: local-memory. Each thread's tallies are an array indexed at run time.
#include "timing.h"

const int n = 1 << 18, choices = 32;

// The mended version keeps the tallies in shared memory, a column for each thread.
template <bool shared> __global__ void winner(int *out, const unsigned *seeds, int votes) {
    __shared__ int s[shared ? choices * 128 : 1];
    int own[choices], *tally = shared ? s + threadIdx.x : own;
    const int step = shared ? 128 : 1;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned state = seeds[i];
    for (int c = 0; c < choices; c++)
        tally[c * step] = 0;
    for (int k = 0; k < votes; k++) {
        state = state * 1664525 + 1013904223;
        tally[(state >> 27) * step]++;
    }
    int most = 0;
    for (int c = 0; c < choices; c++)
        most = max(most, tally[c * step]);
    out[i] = most;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    unsigned *seeds = filled<unsigned>(n, mix);
    int *out = filled<int>(n, mix);
    TIME("slow", winner<false><<<n / 128, 128>>>(out, seeds, 160));
    TIME("mended", winner<true><<<n / 128, 128>>>(out, seeds, 160));
    return finish();
}
