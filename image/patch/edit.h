/* An edit is one entry of one of a kernel's patch tables. Edits that overlap make up a site. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct edit edit;
typedef struct site_draft site_draft;

/* Kernels apply their edits in this order, and those of one stage in the order in which they were read. */
typedef enum {
    STAGE_EARLY, /* also patches the replacements of alternatives */
    STAGE_ALTERNATIVE,
    STAGE_LATE,  /* overwrites whatever alternatives made of the code */
    STAGE_ALONE, /* expects the instruction that the compiler left, so composes with nothing */
} edit_stage;

typedef struct {
    edit_stage stage;
    /* Returns NULL, or why what runs at the site is not known. */
    const char *(*apply)(site_draft *draft, const edit *change);
    bool retargeted; /* see patch_site */
    bool stands_in;  /* no kernel makes it: it shows a thunk as the instruction that it stands for */
} edit_kind;

struct edit {
    const edit_kind *kind;
    uint64_t address;
    uint64_t operand; /* the replacement, pointer slot, jump target or register */
    uint64_t key;     /* a jump label's key; an alternative's feature */
    uint32_t order;   /* in the tables */
    uint8_t length;
    uint8_t replacement_length;
    bool negated : 1, direct_call : 1;
};

enum { FEATURE_LIMIT = 64 * 32 };
