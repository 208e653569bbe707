/* The random choices of which generated cases are made. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define HARMLESS_FLAGS UINT64_C(0x240cd5) /* the arithmetic flags, DF, AC and ID */

typedef struct {
    GRand *source;
    unsigned address_bits;
} dice;

static inline GRand *dice_source(uint64_t seed, uint32_t stream)
{
    const guint32 seeds[] = {(guint32)seed, (guint32)(seed >> 32), stream};
    return g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
}

static inline uint64_t any(const dice *roll)
{
    const uint64_t high = g_rand_int(roll->source);
    return high << 32 | g_rand_int(roll->source);
}

static inline unsigned below(const dice *roll, unsigned limit)
{
    return g_rand_int(roll->source) % limit;
}

static inline bool one_in(const dice *roll, unsigned odds)
{
    return below(roll, odds) == 0;
}

static inline uint64_t sometimes(const dice *roll, unsigned odds, uint64_t bits)
{
    return one_in(roll, odds) ? bits : 0;
}
