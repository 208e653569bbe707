/* What a function does for its caller.
 *
 * There are two kinds of fact. Some hold of every path, such as that IF is kept, and are claimed only if
 * every path was followed. Others show that the usual summary would be wrong, such as that RBX is not given
 * back. A function that cannot be read is taken to follow the ABI: the premise is `callees`. */
#pragma once

#include "spec/x86/frame.h"

enum {
    CALLER_SAVED = 1 << FIELD_RAX | 1 << FIELD_RCX | 1 << FIELD_RDX | 1 << FIELD_RSI | 1 << FIELD_RDI |
                   1 << FIELD_R8 | 1 << FIELD_R9 | 1 << FIELD_R10 | 1 << FIELD_R11
};

/* IF on return, as bits that join by OR. Both mean that it is on only if it was. */
typedef enum { IF_KEPT = 1, IF_OFF = 2, IF_AT_MOST = IF_KEPT | IF_OFF, IF_ANY = 7 } interrupt_effect;

/* What every return leaves in RAX. */
typedef struct {
    enum {
        RESULT_NONE,
        RESULT_OTHER,
        RESULT_ADDRESS,
        RESULT_REGISTER,
        RESULT_WORD,
        RESULT_PER_CPU_WORD
    } kind;
    uint64_t number; /* the register whose value on entry it is, plus a constant; or the word's address or
                        offset */
} result_effect;

typedef struct {
    bool returns;
    bool enables_interrupts; /* at some point */
    interrupt_effect interrupts;
    bool stores;       /* to other memory than its stack */
    field_set written; /* the general registers that it may not give back */
    result_effect result;

    /* These are seen in its code, and their absence proves nothing. */
    bool is_unbalanced;      /* it returns elsewhere than to its caller, or with another RSP */
    bool moves_gs;           /* it may return with another GS base */
    bool disturbs_machine;   /* see disturbance.h */
    bool loads_fixed_cr3;    /* from a fixed or per-CPU word, where a kernel may keep the user's */
    bool exits;              /* it has an exit instruction */
    field_set overwritten;   /* the registers in which it returns a constant, or the value of another */
    uint64_t flags_raised;   /* DF and AC, where it returns with them set */
    bool keeps_ac;           /* not every return has cleared it */
    field_set flags_through; /* the registers that point to where it takes a value for POPF from */
    /* A bit for each word that it writes, from where a register points at the call. */
    uint64_t words_at[REGISTER_COUNT];
} callee_effects;

extern const callee_effects CALLEE_UNREAD;

/* Makes `total` cover another way of returning too. */
void effects_join(callee_effects *total, const callee_effects *more);
/* Takes over only what `more` does to the machine, which no later code is known to undo. */
void effects_add_disturbances(callee_effects *total, const callee_effects *more);
