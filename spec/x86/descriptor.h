/* Segment descriptors: their fields, and which one a selector names. */
#pragma once

#include "spec/x86/return_pair.h"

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

/* What the machine's GDT holds for a selector, or `otherwise` where nothing is known. A GDT that is not
 * listed agrees with STAR and, if the exit is a SYSEXIT, with SYSENTER_CS. */
term descriptor_selected(const machine *cpu, const return_pair *leaving, term selector, term otherwise);
