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
} bus;

typedef struct {
    bool modelled; /* if not, the registers mean nothing */
    term taken;    /* FLOW_BRANCH: a truth value */
    term target;   /* FLOW_JUMP, FLOW_CALL, FLOW_RETURN */
} step_result;

term step_rflags(const term *cpu);
void step_set_rflags(term *cpu, term rflags);
