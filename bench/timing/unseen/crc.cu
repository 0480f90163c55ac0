// CRC-32 of many messages of 256 bytes.
#include "timing.h"

const int n = 1 << 15, words = 64;
__constant__ unsigned constant_table[256];
enum Way { bits, constant, global, shared };

__host__ __device__ unsigned eight_bits(unsigned c) {
    for (int k = 0; k < 8; k++)
        c = c >> 1 ^ (c & 1 ? 0xedb88320u : 0);
    return c;
}
template <Way way> __global__ void crc(unsigned *out, const unsigned *in, const unsigned *table) {
    __shared__ unsigned s[256];
    if (way == shared) {
        s[threadIdx.x] = table[threadIdx.x];
        __syncthreads();
    }
    const unsigned *lookup = way == shared ? s : table;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned c = ~0u;
    for (int j = 0; j < words; j++) {
        c ^= in[j * n + i];
        for (int b = 0; b < 4; b++)
            if (way == bits)
                c = eight_bits(c);
            else if (way == constant)
                c = c >> 8 ^ constant_table[c & 255];
            else
                c = c >> 8 ^ lookup[c & 255];
    }
    out[i] = ~c;
}

int main(int argc, char **argv) {
    begin(argc, argv);
    unsigned *in = filled<unsigned>(n * words, mix), *out = filled<unsigned>(n, mix),
             *table = filled<unsigned>(256, eight_bits), host[256];
    for (int k = 0; k < 256; k++)
        host[k] = eight_bits(k);
    cudaMemcpyToSymbol(constant_table, host, sizeof host);
    TIME("bit-by-bit", crc<bits><<<n / 256, 256>>>(out, in, table));
    TIME("constant-table", crc<constant><<<n / 256, 256>>>(out, in, table));
    TIME("global-table", crc<global><<<n / 256, 256>>>(out, in, table));
    TIME("shared-table", crc<shared><<<n / 256, 256>>>(out, in, table));
    return finish();
}
