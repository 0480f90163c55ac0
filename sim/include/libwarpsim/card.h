/* The description of a GPU, from which a simulation makes its devices. */
#ifndef WARPSIM_CARD_H
#define WARPSIM_CARD_H

#include <stdint.h>

/* These limits are the same on every card. */
enum { MAX_BLOCK_THREADS = 1024, MAX_BLOCK_DEPTH = 64, MAX_GRID_HEIGHT = 65535 };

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
};

/* A small card that is no real one. */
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
