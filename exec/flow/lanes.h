/* Bytes tested many at once, for the searches that go through all of an image's code. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum { LANE_COUNT = 64 };
/* A bit for each byte of a block. */
typedef uint64_t byte_lanes;
#define LANES_ALL UINT64_MAX

/* Those that have `value` under the mask. */
static inline byte_lanes lanes_matching(const uint8_t *bytes, uint8_t mask, uint8_t value)
{
    uint8_t matches[LANE_COUNT];
    for (unsigned i = 0; i < LANE_COUNT; i++)
        matches[i] = (bytes[i] & mask) == value;
    byte_lanes found = 0;
    for (unsigned i = 0; i < LANE_COUNT; i += 8) {
        uint64_t eight;
        memcpy(&eight, matches + i, sizeof eight);
        found |= GUINT64_FROM_LE(eight) * 0x0102040810204080 >> 56 << i; /* gathers their low bits */
    }
    return found;
}

/* Removes the first, and gives its offset. */
static inline unsigned lanes_take(byte_lanes *lanes)
{
    const unsigned first = (unsigned)__builtin_ctzll(*lanes);
    *lanes &= *lanes - 1;
    return first;
}
