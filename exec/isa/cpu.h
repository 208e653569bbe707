/* What an instruction acts on: the registers, and a bus to everything else. */
#pragma once

#include "spec/x86/frame.h"

/* The general registers are numbered as the frame's fields are. */
typedef enum {
    /* One bit wide each. They are not truth values, so that flags which nobody tests cost nothing. */
    CPU_CF = REGISTER_COUNT,
    CPU_PF,
    CPU_AF,
    CPU_ZF,
    CPU_SF,
    CPU_OF,
    CPU_DF,
    CPU_IF,
    CPU_STI_SHADOW, /* set by an STI that found IF clear, until the next instruction has run */
    /* 64 bits wide each. */
    CPU_SYSTEM_FLAGS, /* RFLAGS with the bits above clear */
    CPU_GS_BASE,
    CPU_OTHER_GS_BASE, /* what SWAPGS exchanges it with */
    CPU_FS_BASE,
    CPU_CR3,
    CPU_CS, /* the live selectors */
    CPU_SS,
    CPU_COUNT
} cpu_register;

/* YMM0 to YMM15, as 64-bit words from the lowest up. They go by the bus, since few kernels use them. */
enum { VECTOR_REGISTERS = 16, VECTOR_WORDS_EACH = 4, VECTOR_WORDS = VECTOR_REGISTERS * VECTOR_WORDS_EACH };

/* What a repeated MOVS or STOS writes: `bytes` from `start` up, which may be none. */
typedef struct {
    term start, bytes;
    unsigned size; /* of an element */
    term fill;     /* STOS: a word of elements. NULL for MOVS */
    term source;   /* MOVS: where the byte for `start` comes from */
} string_range;

/* The `name` of a free bit: XSAVE writes more than the least that its mask implies. */
#define LARGER_SAVE "larger_save"
/* The `name` of a free word of the registers' contents, which may be the user's. */
#define SAVED_STATE "saved_state"
/* That of other state which the user may have set, such as CR2 or PKRU. */
#define USERS_STATE "users_state"

/* What an instruction does beyond the registers. */
typedef struct {
    /* `size` is 1, 2, 4 or 8 bytes. `by_gs` tells that the GS base is part of the address. */
    term (*load)(void *context, term address, unsigned size, bool by_gs);
    void (*store)(void *context, term address, term value, bool by_gs);
    /* A value that the model leaves free: an undefined flag, a time stamp, an MSR. */
    term (*arbitrary)(void *context, unsigned width, const char *name);
    /* Every WRMSR; the step itself updates the GS and FS bases. `index` is 32 bits wide. */
    void (*write_msr)(void *context, term index, term value);
    void *context;
    /* A write of CR0 or CR4, by `number`. If this is NULL, such a write is not modelled. */
    void (*write_control)(void *context, unsigned number, term value);

    /* Each group below may be NULL, and the instructions that need it are then not modelled. */
    term (*read_vector)(void *context, unsigned word);
    void (*write_vector)(void *context, unsigned word, term value); /* NULL for a value that is not known */

    void (*store_if)(void *context, term when, term address, term value, bool by_gs);
    /* The most that `count` can be, if the elements at `address` are to be stored one by one; or else
     * UINT64_MAX, and they are stored as a range. */
    uint64_t (*bound)(void *context, term count, term address);
    bool (*store_range)(void *context, const string_range *range); /* false if it cannot be done */

    bool frees_minor_flags; /* PF and AF, which cost the most and are seldom read, are left arbitrary */
} bus;

typedef struct {
    bool modelled; /* if not, the registers mean nothing */
    term taken;    /* FLOW_BRANCH: a truth value */
    term target;   /* FLOW_JUMP, FLOW_CALL, FLOW_RETURN */
} step_result;

term step_rflags(const term *cpu);
void step_set_rflags(term *cpu, term rflags);
