/* The few x86 encodings that patching reads and writes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OPCODE_ESCAPE = 0x0f,
    OPCODE_CS = 0x2e,
    OPCODE_NOP = 0x90,
    OPCODE_RET = 0xc3,
    OPCODE_INT3 = 0xcc,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_INDIRECT = 0xff,
};
enum {
    MODRM_CALL_SLOT = 0x15,
    MODRM_JUMP_SLOT = 0x25
}; /* after OPCODE_INDIRECT: through a RIP-relative slot */
enum { SHORT_JUMP_SIZE = 2, BRANCH_SIZE = 5, SLOT_BRANCH_SIZE = 6, USUAL_LONGEST_NOP = 8 };

/* Bytes, and the address at which they run. */
typedef struct {
    uint8_t *bytes;
    uint64_t address;
    unsigned length;
} code_window;

typedef struct {
    unsigned length; /* 0 if there is no instruction */
    bool is_nop;
    unsigned relative_at,
        relative_size;  /* a branch's or RIP-relative operand's displacement; size 0 if none */
    unsigned opcode_at; /* past a CS prefix */
} code_shape;

code_shape encoding_shape(const uint8_t *bytes, size_t available);
code_window encoding_skip(code_window code, unsigned count);

/* Each of these fills the whole window. */
void encoding_nops(code_window code, unsigned longest);
/* The instruction's last four bytes become the displacement to `target`; NOPs follow it. */
void encoding_relative(code_window code, const uint8_t *opcode, unsigned opcode_size, uint64_t target);
void encoding_branch(code_window code, uint8_t opcode, uint64_t target);
void encoding_slot_branch(code_window code, uint8_t modrm, uint64_t slot);
void encoding_short_jump(code_window code, uint64_t target); /* traps follow it */
/* NOPs follow a call, traps a jump. */
void encoding_register_branch(code_window code, bool is_call, unsigned number);
void encoding_return(code_window code);
