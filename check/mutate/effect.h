/* Effects: the ways in which a mutant and the original may end differently. */
#pragma once

#include "check/segment/exit_paths.h"

typedef enum {
    EFFECT_REGISTER,    /* `number` is the field */
    EFFECT_CR3,         /* `value` has the bits that differ */
    EFFECT_TLB,         /* the writes of CR3, with the bit that keeps the TLB */
    EFFECT_MSR,         /* `value` is the index */
    EFFECT_INSTRUCTION, /* one that acts on state that the model does not keep; `name` is its mnemonic */
    EFFECT_STACK,
    EFFECT_MEMORY, /* `number` bytes at `value` */
    EFFECT_TRAP,
    EFFECT_LOOP,  /* one that may not end */
    EFFECT_OTHER, /* nothing excuses these */
} effect_kind;

typedef struct {
    effect_kind kind;
    const char *name;
    term when; /* it differs; this need not be satisfiable */
    term value;
    uint64_t number;
} effect;
typedef LIST(effect) effect_list;

/* Appends the effect unless its condition folds away. */
void effect_add(segment *seg, effect_list *effects, effect found);
