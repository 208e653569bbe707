/* Processor state, as the guest loads and catches it. The host includes this too. */
#pragma once

/* Far from any selector that a kernel or a solver is likely to choose. */
#define GUEST_CODE 0xa5a0
#define GUEST_DATA 0xa5a8
#define GUEST_LDT 0xa5b0
#define GUEST_TSS 0xa5c0
#define GUEST_SELECTORS_END 0xa5d0

#define GUEST_VECTORS 64
#define GUEST_STUB_SIZE 16

#ifndef __ASSEMBLER__
#include <stdint.h>

enum { GUEST_RAX, GUEST_RCX, GUEST_RDX, GUEST_RSP = 4, GUEST_R11 = 11, GUEST_REGISTERS = 16 };
enum { GUEST_PAGE = 4096, GUEST_STACKS = 8 };

enum {
    VECTOR_DEBUG = 1,
    VECTOR_NON_MASKABLE = 2,
    VECTOR_INT3 = 3,
    VECTOR_INVALID_OPCODE = 6,
    VECTOR_DOUBLE_FAULT = 8,
    VECTOR_NOT_PRESENT = 11,
    VECTOR_STACK = 12,
    VECTOR_PROTECTION = 13,
    VECTOR_PAGE = 14,
    VECTOR_MACHINE_CHECK = 18,
    VECTOR_PROBE = 48,
};

typedef struct {
    uint64_t general[GUEST_REGISTERS]; /* in the order of their encoding */
    uint64_t rip, rflags;
    uint64_t null_ss; /* if not 0, SS is null, as it is after an interrupt from user mode */
} guest_state;

/* What IRETQ pops, and a trap pushes. */
typedef struct {
    uint64_t rip, cs, rflags, rsp, ss;
} guest_frame;

typedef struct {
    uint64_t general[GUEST_REGISTERS];
    uint64_t vector, error_code;
    guest_frame frame;
} guest_trap;
#endif
