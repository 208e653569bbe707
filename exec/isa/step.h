/* The meaning of one instruction in ring 0. The same code serves symbolic and concrete runs. */
#pragma once

#include "exec/isa/instruction.h"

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

/* Runs the instruction on `cpu`, an array of CPU_COUNT terms. A CALL pushes its return address and a RET pops
 * it. Traps and exits change nothing. */
step_result step(const instruction *decoded, term *cpu, const bus *outside);

/* True if it may change state that the model does not keep, such as the TLB. MSRs go by the bus. */
bool step_acts_unseen(const instruction *decoded);

term step_rflags(const term *cpu);
void step_set_rflags(term *cpu, term rflags);
