/* Where a value comes from. These are the tags of the executor's variables. */
#pragma once

#include "image/image.h"
#include "smt/term/term.h"

typedef enum {
    ORIGIN_USER = 1 << 0,    /* the user's state at entry */
    ORIGIN_FRAME = 1 << 1,   /* left in the frame by a summarised callee */
    ORIGIN_RESULT = 1 << 2,  /* returned by a summarised callee */
    ORIGIN_KERNEL = 1 << 3,  /* anything else that the kernel holds, and its addresses */
    ORIGIN_MACHINE = 1 << 4, /* a feature, or another choice that is no secret */
} origin;

typedef struct origins origins;

origins *origins_new(const image *kernel);
void origins_free(origins *known);
/* The origins of the data in a value. The conditions of its ITEs only choose among data, and do not count. */
origin origin_of(origins *known, term value);
