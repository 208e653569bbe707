/* The state around one instruction under test, on the host and in the Bochs guest alike. */
#pragma once

#include "harness/guest/state.h"

#define TEST_CASE_CODE_PAGE 0x800000 /* INT3 everywhere but at the instruction */
#define TEST_CASE_CODE 0x800800
#define TEST_CASE_WINDOW 0x801000 /* the memory that the instruction may touch */
#define TEST_CASE_WINDOW_SIZE 1536

/* The guest's alone. */
#define TEST_CASE_CR0 0x80010031
#define TEST_CASE_CR4 0x470620 /* PAE, SSE, FSGSBASE, PCID, XSAVE, PKE */
#define TEST_CASE_ROOT_A 0x810000
#define TEST_CASE_ROOT_B 0x811000
#define TEST_CASE_BUSY_TOKEN 0xa00400 /* on a shadow stack */

#ifndef __ASSEMBLER__
typedef enum {
    WORD_RIP = GUEST_REGISTERS, /* where the next instruction is */
    WORD_RFLAGS,
    WORD_FS_BASE,
    WORD_GS_BASE,
    WORD_OTHER_GS_BASE,
    WORD_CR3,
    WORD_INTERRUPTED, /* an interrupt that IF had held back came before the next instruction */
    WORD_COUNT
} test_case_word;

enum { SHADOW_STACK_OFF, SHADOW_STACK_FREE, SHADOW_STACK_BUSY };

typedef struct {
    uint64_t word[WORD_COUNT];
    uint64_t vector; /* that ended the run: INT3's, unless the instruction faulted */
    uint64_t shadow_stack;
    uint64_t length;
    uint8_t code[16];
    uint64_t lanes[64]; /* YMM0 to YMM15; only the host sets and reads them */
    uint8_t window[TEST_CASE_WINDOW_SIZE];
} test_case_state;
#endif
