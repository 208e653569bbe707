/* Which of a kernel's functions set up its IDT, for a kernel that is too large to search. Only check/infer/
 * reads this, and it runs the code that is named. */
#pragma once

#include "image/image.h"

typedef struct {
    const char *function; /* passed over if the image lacks it */
    /* It adds a gate on some machines only, and is run from each of its calls, with their arguments. */
    bool at_each_call;
} image_boot_step;

/* The lists end with NULL. */
typedef struct {
    const char *stack;             /* the boot CPU's, if the code finds its data by RSP; else NULL */
    const image_boot_step *steps;  /* in the order of the boot */
    const char *const *settings;   /* truth values that the command line may change */
    const char *const *bystanders; /* patterns of the functions that the steps call or that name the IDT, and
                                      that change no gate */
} image_boot;

/* NULL unless the image's reader knows. */
const image_boot *image_boot_of(const image *kernel);
