/* Eight bytes tested at once, for the searches that go through all of an image's code. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* A set of the eight: each has the top bit of its own byte. */
typedef uint64_t byte_lanes;
#define LANES_ALL UINT64_C(0x8080808080808080)

/* Those that have `value` under the mask. */
static inline byte_lanes lanes_matching(const uint8_t *bytes, uint8_t mask, uint8_t value)
{
    const uint64_t each = LANES_ALL >> 7;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    word = (GUINT64_FROM_LE(word) & each * mask) ^ each * value;
    return ~(((word & ~LANES_ALL) + ~LANES_ALL) | word) & LANES_ALL;
}

/* Removes the first, and gives its offset. */
static inline unsigned lanes_take(byte_lanes *lanes)
{
    const unsigned first = (unsigned)__builtin_ctzll(*lanes) / 8;
    *lanes &= *lanes - 1;
    return first;
}
