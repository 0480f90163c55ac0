/* The description of a GPU, from which a simulation makes its devices. */
#ifndef WARPSIM_CARD_H
#define WARPSIM_CARD_H

#include <stdbool.h>
#include <stdint.h>

/* These limits are the same on every card. */
enum { MAX_BLOCK_THREADS = 1024, MAX_BLOCK_DEPTH = 64, MAX_GRID_HEIGHT = 65535 };

/* What the timing model knows of a card. sim/cards/measure.cu measures each, and says what it is. A
 * latency or an interval is in cycles, and a rate in GB/s. */
/* clang-format off */
#define FIGURES(X) \
    X(clock_ghz) X(plain_latency) X(crossing_latency) X(wide_multiply_latency) \
    X(warp_knee) X(block_knee) X(fp32_interval) X(integer_interval) X(multiply_interval) \
    X(wide_multiply_interval) X(fp64_latency) X(fp64_interval) X(special_latency) \
    X(special_interval) X(convert_latency) X(convert_interval) X(vote_latency) \
    X(shuffle_latency) X(shuffle_interval) X(barrier_latency) X(barrier_interval) \
    X(branch_latency) X(compare_latency) X(float_divide_latency) X(float_divide_length) \
    X(float_root_latency) X(float_root_length) X(double_divide_latency) X(double_divide_length) \
    X(double_root_latency) X(double_root_length) X(int_divide_latency) X(int_divide_length) \
    X(same_divide_latency) X(same_divide_length) X(long_divide_latency) X(long_divide_length) \
    X(shared_latency) X(pass_interval) X(l1_latency) X(l1_lines_per_pass) X(constant_latency) \
    X(constant_interval) X(l1_bytes) X(shared_atomic_interval) X(shared_retry_interval) \
    X(shared_retry_latency) X(l2_latency) X(dram_latency) X(latency_per_doubling) \
    X(port_line_interval) X(port_sector_interval) X(port_store_line_interval) \
    X(port_store_sector_interval) X(l2_read_rate) X(l2_write_rate) X(l2_read_ns) X(l2_write_ns) \
    X(l2_part_write_ns) X(dram_read_rate) X(dram_write_rate) X(dram_copy_rate) X(dram_read_ns) \
    X(dram_write_ns) X(read_knee) X(copy_knee) X(l2_kept_bytes) X(l2_lost_bytes) X(atomic_ns) \
    X(atomic_sector_ns) X(atomic_turn_ns) X(float_atomic_turn_ns) X(block_ns) \
    X(warp_start_interval) X(block_latency) X(store_latency) X(launch_call_ns) X(launch_ns) \
    X(event_call_ns) X(event_ns) X(wake_ns) X(fill_ns) X(stream_call_ns) X(allocate_call_ns) \
    X(free_call_ns) X(download_rate) X(upload_rate) X(pageable_download_rate) \
    X(pageable_upload_rate) X(both_ways_rate) X(copy_call_ns) X(upload_ns) X(download_ns) \
    X(device_copy_ns) X(copy_wake_ns) X(pin_rate) X(peer_rate) \
    X(matrix_latency) X(matrix_interval) X(blas_half_interval) X(blas_float_interval) \
    X(blas_double_interval) X(blas_ns) \
    X(handoff_ns)
/* clang-format on */

#define FIGURE_FIELD(name) double name;
struct figures {
    FIGURES(FIGURE_FIELD)
};

struct card {
    char name[64];
    uint32_t capability; /* 75 for 7.5 */
    uint32_t multiprocessors, copy_engines;
    uint32_t clock_khz, memory_clock_khz, memory_bus_bits;
    uint64_t memory_bytes, l2_bytes;
    /* What one multiprocessor holds. */
    uint32_t threads, blocks, registers, shared_bytes;
    /* A block's shared memory: by default, and at most on request. */
    uint32_t block_shared_bytes, block_shared_limit;
    uint32_t block_shared_reserved; /* what the system takes for each block */
    uint32_t measured;              /* 0 if the figures come from publications */
    struct figures figures;
};

static inline bool is_timed(const struct card *card) {
    return card->figures.clock_ghz > 0;
}

/* A small card that is no real one, and has no figures. */
static const struct card plain_card = {.name = "warpsim",
                                       .capability = 75,
                                       .multiprocessors = 4,
                                       .copy_engines = 2,
                                       .clock_khz = 1000000,
                                       .memory_clock_khz = 1000000,
                                       .memory_bus_bits = 64,
                                       .memory_bytes = UINT64_C(4) << 30,
                                       .l2_bytes = 1 << 20,
                                       .threads = 1024,
                                       .blocks = 16,
                                       .registers = 65536,
                                       .shared_bytes = 227 << 10,
                                       .block_shared_bytes = 48 << 10,
                                       .block_shared_limit = 227 << 10};

#endif
