/* Bytes tested many at once, for the searches that go through all of an image's code. */
#pragma once

#include <emmintrin.h>
#include <stdint.h>

enum { LANE_COUNT = 64 };
/* A bit for each byte of a block. */
typedef uint64_t byte_lanes;
#define LANES_ALL UINT64_MAX

/* Those that have `value` under the mask. */
static inline byte_lanes lanes_matching(const uint8_t *bytes, uint8_t mask, uint8_t value)
{
    byte_lanes found = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < LANE_COUNT; i += sizeof(__m128i)) {
        const __m128i masked = _mm_loadu_si128((const void *)(bytes + i)) & _mm_set1_epi8((char)mask);
        found |= (byte_lanes)_mm_movemask_epi8(_mm_cmpeq_epi8(masked, _mm_set1_epi8((char)value))) << i;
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
