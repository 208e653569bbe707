/* Where a value comes from. These are the tags of the executor's variables. */
#pragma once

#include "base/arena.h"
#include "image/image.h"
#include "smt/term/term.h"

typedef enum {
    TAINT_USER = 1 << 0,    /* the user's state at entry */
    TAINT_FRAME = 1 << 1,   /* left in the frame by a summarised callee */
    TAINT_RESULT = 1 << 2,  /* returned by a summarised callee */
    TAINT_KERNEL = 1 << 3,  /* anything else that the kernel holds, and its addresses */
    TAINT_MACHINE = 1 << 4, /* a feature, a segment base, or another choice that is no secret */
    TAINT_USER_GS = 1 << 5, /* the GS base that the user had */
    TAINT_VECTOR = 1 << 6,  /* a vector register that is not known; it is the user's and the kernel's too */
} taint;

typedef struct taints taints;

taints *taints_new(arena *pool, const image *kernel);
/* The origins of the data in a value. The conditions of its ITEs only choose among data, and do not count. */
taint taint_of(taints *known, term value);
/* When the data that those conditions choose has one of these origins. */
term taint_when(taints *known, term value, taint origins);

/* True of an address in the image, or of its low half. */
bool taint_is_image_address(const taints *known, uint64_t value);
/* Folding loses the origin of a constant: a negated address is just a number. So a value that was computed
 * from an address, and no longer shows it, is paired with what it would be if the image were loaded
 * elsewhere. The pair equals the value and is the kernel's, until some computation makes its two halves the
 * same again. */
term taint_pair(term value, term slid);
/* The same value, with no pair in it. */
term taint_unpaired(term value);
/* The value, if the image were loaded elsewhere. */
term taint_slide(taints *known, term value);
