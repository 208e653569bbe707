/* Where a value comes from. These are the tags of the executor's variables. */
#pragma once

#include "image/image.h"
#include "smt/term/term.h"

typedef enum {
    TAINT_USER = 1 << 0,    /* the user's state at entry */
    TAINT_FRAME = 1 << 1,   /* left in the frame by a summarised callee */
    TAINT_RESULT = 1 << 2,  /* returned by a summarised callee */
    TAINT_KERNEL = 1 << 3,  /* anything else that the kernel holds, and its addresses */
    TAINT_MACHINE = 1 << 4, /* a feature, or another choice that is no secret */
} taint;

typedef struct taints taints;

taints *taints_new(const image *kernel);
void taints_free(taints *known);
/* The origins of the data in a value. The conditions of its ITEs only choose among data, and do not count. */
taint taint_of(taints *known, term value);
