/* A decoded instruction, and what it does to control flow. */
#pragma once

#include "spec/x86/return_pair.h"

#include <Zydis/Zydis.h>

typedef enum {
    FLOW_NEXT,
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_TRAP,    /* UD2 and INT3 */
    FLOW_EXIT,    /* a modelled return to user mode: see `exit` */
    FLOW_FOREIGN, /* any other way out, such as a far return, IRETD, INT or SYSCALL; never modelled */
} flow;

typedef enum { NO_ERET, ERETU, ERETS } fred_return;

/* These three keep what is used of Zydis's structures, in a third of the room: a check holds tens of
 * thousands. A member that does not apply is zero. */
typedef struct {
    uint8_t type; /* a ZydisMemoryOperandType */
    uint8_t scale;
    uint16_t segment, base, index; /* each a ZydisRegister */
    int64_t displacement;
} memory_operand;

typedef struct {
    uint8_t type; /* a ZydisOperandType */
    ZydisOperandActions actions;
    bool is_hidden;
    uint16_t size; /* in bits */
    uint16_t reg;  /* a ZydisRegister */
    memory_operand mem;
    uint64_t immediate; /* sign-extended, if it is signed */
} instruction_operand;

typedef struct {
    uint64_t address;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH], length;
    ZydisMnemonic mnemonic;
    ZydisInstructionCategory category;
    ZydisInstructionAttributes attributes;
    const ZydisAccessedFlags *cpu_flags;
    uint8_t prefix_count, opcode;
    uint8_t operand_width, address_width, immediate_size; /* in bits */
    uint8_t immediate_byte;                               /* the lowest of the first immediate */
    uint8_t operand_count, operand_count_visible;
    bool is_vex, is_far;
    bool is_direct; /* a branch, jump or call to `target` */
    flow flow;
    uint64_t target;
    exit_instruction exit;
    fred_return eret;          /* ERETU and ERETS are filed under IRETQ, which they end like */
    const struct isa_row *row; /* of exec/isa/table.h; NULL if the table does not list this form */
    /* Those beyond its own are zero as far as the third. The rest must not be read: graphs do not keep them.
     */
    instruction_operand operands[ZYDIS_MAX_OPERAND_COUNT];
} instruction;

/* All that the decoder says, for those who print an instruction or change its bytes. */
typedef struct {
    ZydisDecodedInstruction whole;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} instruction_details;

bool instruction_decode(instruction *decoded, const uint8_t *bytes, size_t available, uint64_t address);
/* The same, and faster over much code. */
bool instruction_recall(instruction *decoded, const uint8_t *bytes, size_t available, uint64_t address);
instruction_details instruction_details_of(const instruction *decoded);
/* False unless the memory operand is absolute or relative to RIP. The segment's base is not added. */
bool instruction_fixed_address(const instruction *decoded, unsigned operand, uint64_t *address);
/* How much of the structure is in use. */
size_t instruction_size(const instruction *decoded);
/* Only the length, which is many times faster; 0 if the bytes are no instruction. */
unsigned instruction_length(const uint8_t *bytes, size_t available);
/* The same, by the decoder. Any bytes that begin with the same `*head` bytes are an instruction of that
 * length. */
unsigned instruction_measure(const uint8_t *bytes, size_t available, unsigned *head);
/* NULL for NO_ERET. */
const char *fred_return_name(fred_return which);
uint64_t instruction_end(const instruction *decoded);
/* The same bytes at the same address. */
bool instruction_equal(const instruction *a, const instruction *b);
/* The general registers that it reads, for an address too. */
field_set instruction_reads(const instruction *decoded);
field_set instruction_writes(const instruction *decoded);
/* The general register that this one is, or is a part of. */
field instruction_register(ZydisRegister name);
/* True of MOV, PUSH and POP, and gives their operands. One of those of PUSH and POP is the stack's top. */
bool instruction_moves(const instruction *decoded, const instruction_operand **to,
                       const instruction_operand **from);
