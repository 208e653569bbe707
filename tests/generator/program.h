/* A small kernel written from a seed: a SYSCALL entry, a handler's call, a guard, SYSRET and IRET. */
#pragma once

#include "spec/x86/frame.h"

/* The per-CPU area and the image's `globals` both hold these words. */
enum {
    WORD_USER_RSP = 0,
    WORD_STACK = 8,
    WORD_MODE = 16, /* the only kernel state that is branched on, so two runs can agree on it */
    WORD_SECRET = 24,
    WORD_IRQ_STACK = 32,
    WORD_STASH = 48,
    WORD_WORK = 64,
    WORD_COUNTER = 80,
    WORD_POINTER = 88,
    WORD_FRAME = 96,
    WORD_HANDLER = 104,
    WORD_KERNEL_CR3 = 112,
    WORD_USER_CR3 = 120,
};

enum {
    WORK_MASK = 0xffff,
    GLOBALS_SIZE = 0x4000, /* a stack in the image grows down from their end */
    USER_CS = 0x33,
    USER_CS_32 = 0x23,
    USER_SS = 0x2b,
    ALL_REGISTERS = 0xffff & ~FIELD_BIT(FIELD_RSP),
    CALLEE_SAVED = FIELD_BIT(FIELD_RBX) | FIELD_BIT(FIELD_RBP) | 0xf << FIELD_R12,
    SCRATCH_REGISTERS = ALL_REGISTERS & ~CALLEE_SAVED,
    OMITTABLE_PIECES = 64,
};

typedef struct {
    GString *source, *profile;
    GString *faults; /* the names of those planted; empty if the program is right by construction */
    unsigned pieces;

    field slot[FIELD_COUNT]; /* the frame, from its lowest word */
    unsigned slots;
    field_set saved;
    field_set clobbers; /* declared: SYSRET need not give them back */
    uint64_t fmask;
    bool states_frame; /* in the profile; otherwise `check` infers it */
    bool has_work, isolates, clears_buffers;
} program;

/* Bit N of `omitted` leaves out piece N, and changes nothing else. */
program *program_new(uint32_t seed, uint64_t omitted);
void program_free(program *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(program, program_free)

int program_offset(const program *kernel, field which);
