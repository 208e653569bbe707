/* Segment descriptors: their fields. */
#pragma once

#include "smt/term/term.h"

/* Bit numbers. */
enum {
    DESCRIPTOR_WRITABLE = 41,
    DESCRIPTOR_CONFORMING = 42, /* in data, the same bit means expand-down */
    DESCRIPTOR_CODE = 43,
    DESCRIPTOR_SEGMENT = 44,
    DESCRIPTOR_DPL = 45,
    DESCRIPTOR_PRESENT = 47,
    DESCRIPTOR_LONG = 53,
    DESCRIPTOR_BIG = 54,
    DESCRIPTOR_GRANULAR = 55,
};

term descriptor_limit(term descriptor); /* in bytes, 32 bits wide */
term descriptor_is_flat(term descriptor);
/* The two selectors name the same table entry, whatever their RPLs. */
term selector_same_entry(term a, term b);
