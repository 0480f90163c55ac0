#include "observe/traffic.h"

enum { BANKS = 32, ROW_OF_BANKS = 4 * BANKS };

static bool seen_before(const struct request *r, uint32_t lanes, uint32_t offset, uint32_t unit) {
    EACH_LANE (lane, lanes)
        if ((offset_of(r, lane) ^ offset) < unit)
            return true;
    return false;
}

uint32_t count_sectors(const struct request *r) {
    if (is_packed(r))
        return (end_of(r) - 1) / SECTOR_BYTES - start_of(r) / SECTOR_BYTES + 1;
    uint32_t distinct = 0, count = 1, before = r->first;
    if (r->pattern.rising) {
        EACH_LANE (lane, r->mask) {
            count += (offset_of(r, lane) ^ before) >= SECTOR_BYTES;
            before = offset_of(r, lane);
        }
        return count;
    }
    EACH_LANE (lane, r->mask)
        if (!seen_before(r, distinct, offset_of(r, lane), SECTOR_BYTES))
            distinct |= LANE_BIT(lane);
    return count_lanes(distinct);
}

uint32_t count_repeats(const struct request *r) {
    if (r->pattern.rising)
        return count_lanes(r->pattern.repeats) - 1;
    uint32_t distinct = 0;
    EACH_LANE (lane, r->mask)
        if (!seen_before(r, distinct, offset_of(r, lane), 1))
            distinct |= LANE_BIT(lane);
    return count_lanes(r->mask & ~distinct);
}

static bool lanes_pair_up(const struct request *r, uint32_t distance) {
    EACH_LANE (lane, r->mask)
        if ((r->mask >> (lane ^ distance) & 1) &&
            offset_of(r, lane) != offset_of(r, lane ^ distance))
            return false;
    return true;
}

/* Values of 8 and 16 bytes are served a half and a quarter of a warp at a time, or twice as many
 * lanes where neighbours load the same address. */
static uint32_t lanes_per_pass(const struct request *r) {
    bool paired = r->bytes > 4 && r->reads && (lanes_pair_up(r, 1) || lanes_pair_up(r, 2));
    return ROW_OF_BANKS / MAX(r->bytes, 4) << paired;
}

uint32_t fewest_passes(const struct request *r) {
    return LANES / lanes_per_pass(r);
}

uint32_t count_conflicts(const struct request *r) {
    if (is_packed(r) || (end_of(r) - 1) / 4 - start_of(r) / 4 < BANKS)
        return 0;
    uint32_t unit = MAX(r->bytes, 4), together = lanes_per_pass(r), conflicts = 0;
    uint32_t shift = first_lane(unit);
    for (uint32_t first = 0; first < LANES; first += together) {
        uint32_t served[BANKS] = {0}, passes = 1;
        EACH_LANE (lane, r->mask & (uint32_t)low_bits(together) << first) {
            uint32_t *bank = &served[offset_of(r, lane) % ROW_OF_BANKS >> shift];
            if (!*bank) {
                *bank = LANE_BIT(lane);
            } else if (!seen_before(r, *bank, offset_of(r, lane), unit)) {
                *bank |= LANE_BIT(lane);
                passes = MAX(passes, count_lanes(*bank));
            }
        }
        conflicts += passes - 1;
    }
    return conflicts;
}
