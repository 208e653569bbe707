/* Effects: the ways in which a mutant and the original may end differently. */
#pragma once

#include "check/segment/exit_paths.h"

/* Those that instructions compute, and those that entry-state wants clear on any machine. */
#define ARITHMETIC_FLAGS UINT64_C(0x8d5)
#define FORBIDDEN_FLAGS (FLAG_MASK(FLAG_DF) | FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_NT))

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

    /* Only on the way in. */
    EFFECT_HANDLER_REGISTER, /* `number` is the field */
    EFFECT_HANDLER_FLAG,     /* `number` is the flag's mask */
    EFFECT_HANDLER_STACK,    /* `value` is the mutant's RSP */
    EFFECT_HANDLER_GS,       /* `value` is the mutant's base, or an address from it */
    EFFECT_SLOT,        /* `number` is the frame's field, or FIELD_COUNT; `value` has the bits that differ */
    EFFECT_UNSAVED,     /* a system call no longer saves a caller-saved register */
    EFFECT_DEAD_STACK,  /* as EFFECT_STACK, of a word that is no longer in use */
    EFFECT_SCRATCH,     /* as EFFECT_MEMORY, of a word that the entry reads back */
    EFFECT_DISPATCH,    /* which handler is called, if any */
    EFFECT_CALL,        /* of a summarised callee, before the handler; `name` is its symbol */
    EFFECT_SPECULATION, /* how many fences or branches run */
    EFFECT_EXCLUDED,    /* one side alone has left out a state, by a premise */
    EFFECT_DEAD_FLAGS,  /* the arithmetic ones, which mean nothing at a call and are often undefined */
    EFFECT_GHOST,       /* in what the obligations keep track of; the machine does not show it */
} effect_kind;

typedef struct {
    effect_kind kind;
    const char *name;
    term when; /* it differs; this need not be satisfiable */
    term value;
    uint64_t number;
} effect;
typedef LIST(effect) effect_list;

term effect_differ(term a, term b);
/* Appends the effect unless its condition folds away. */
void effect_add(segment *seg, effect_list *effects, effect found);
/* True if the solver shows that the condition never holds where the effect occurs. */
bool effect_excludes(const segment *seg, const effect *found, term condition);
/* True if the kernel lies in the upper half, and the pointer has on some path been cut to the lower. */
bool effect_is_truncated(segment *seg, term pointer);
