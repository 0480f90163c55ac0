// Timing, and writing the card's lines.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

static cudaDeviceProp gpu;
static double cycles_per_ns;

static void must(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "measuring the card failed: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// The card is measured a few times over, and each line gives the median.
struct Line {
    std::string text;
    std::vector<double> values; // none for a comment
};
static std::vector<Line> card_lines;
static size_t next_line;

static Line &line_for(const char *text) {
    if (next_line == card_lines.size())
        card_lines.push_back({text, {}});
    return card_lines[next_line++];
}

static void remark(const char *text) {
    line_for(text);
}

static double put(const char *name, double value) {
    line_for(name).values.push_back(std::max(value, 0.0));
    return value;
}

static void print_lines(void) {
    for (Line &line : card_lines) {
        std::sort(line.values.begin(), line.values.end());
        if (line.values.empty()) {
            printf("\n# %s\n", line.text.c_str());
            continue;
        }
        double value = line.values[line.values.size() / 2];
        printf(value < 1000 ? "%s = %.4g\n" : "%s = %.0f\n", line.text.c_str(), value);
    }
}

template <typename Measure> static double median_of(int runs, Measure measure) {
    std::vector<double> values;
    measure(); // warms up
    for (int i = 0; i < runs; i++)
        values.push_back(measure());
    std::sort(values.begin(), values.end());
    return values[runs / 2];
}

// Nanoseconds between two events around the work.
template <typename Work> static double device_ns(Work work, int runs = 9) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    double ns = median_of(runs, [&] {
        float ms;
        cudaEventRecord(start);
        work();
        cudaEventRecord(stop);
        must(cudaEventSynchronize(stop));
        must(cudaGetLastError());
        cudaEventElapsedTime(&ms, start, stop);
        return 1e6 * ms;
    });
    cudaEventDestroy(start), cudaEventDestroy(stop);
    return ns;
}

// Nanoseconds for which the work keeps the host.
template <typename Work> static double host_ns(Work work, int runs = 21) {
    return median_of(runs, [&] {
        must(cudaDeviceSynchronize());
        auto start = std::chrono::steady_clock::now();
        work();
        return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
            .count();
    });
}

// What each of `n` more steps adds, which leaves out all that is paid once.
template <typename Work> static double ns_per_step(int n, Work work) {
    return (device_ns([&] { work(2 * n); }) - device_ns([&] { work(n); })) / n;
}

template <typename Work> static double cycles_per_step(int n, Work work) {
    return ns_per_step(n, work) * cycles_per_ns;
}

// Where two limits that would each take `a` and `b` meet, the time is (a^p + b^p - c^p)^(1/p), with
// `c` the part that both have in them. This finds p.
static double knee_of(double time, double a, double b, double c = 0) {
    double p = 1;
    while (p < 16 && pow(a / time, p) + pow(b / time, p) - pow(c / time, p) > 1)
        p += 0.01;
    return p;
}

// Blocks of 256 threads that fill the card once.
static int full_grid(void) {
    return gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / 256);
}

static int warps_per_multiprocessor(void) {
    return gpu.maxThreadsPerMultiProcessor / 256 * 8;
}

__device__ unsigned sink[1024];

// Makes the compiler keep a value, at no cost to speak of.
template <typename T> __device__ void keep(T value) {
    if (value == (T)0x12345679)
        sink[threadIdx.x] = 1;
}

__host__ __device__ inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 15) * 0x2c1b3c6du;
    x = (x ^ x >> 12) * 0x297a2d39u;
    return x ^ x >> 15;
}

__global__ void wait_cycles(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}
