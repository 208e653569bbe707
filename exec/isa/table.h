/* The one list of modelled instruction forms. The executor models nothing else, and the differential tests
 * fail unless they have run all of it. */
#pragma once

#include "exec/isa/instruction.h"

/* What a row is compared with. */
typedef enum {
    ORACLE_HOST,  /* the CPU that runs the tests, in user mode */
    ORACLE_BOCHS, /* in ring 0 */
    ORACLE_NONE,  /* not every host has it, and neither emulator does; it must have no effect in the model */
} isa_oracle;

struct execution;

typedef struct isa_row {
    ZydisMnemonic mnemonic;
    unsigned widths; /* the operand widths in bits, or'ed together */
    /* Separated by spaces: the kinds of the visible operands in Intel's order, or "-" for none. */
    const char *forms;
    void (*meaning)(struct execution *run);
    isa_oracle oracle;
} isa_row;

typedef struct {
    char kinds[ZYDIS_MAX_OPERAND_COUNT_VISIBLE + 1];
} isa_form;

const isa_row *isa_rows(size_t *count);
const isa_row *isa_find(const instruction *decoded, const ZydisDecodedInstruction *parts);
isa_form isa_form_of(const instruction *decoded);
/* m for memory, i for an immediate; r, s, c, d, x and y for a general, segment, control, debug, XMM and YMM
 * register. */
char isa_operand_kind(const instruction_operand *operand);
bool isa_operand_is_vector(const instruction_operand *operand);

enum { PREFIX_OPERAND_SIZE = 0x66, PREFIX_REPNE = 0xf2, PREFIX_REP = 0xf3 };
/* Whether or not the decoder gave it a meaning. */
bool isa_has_prefix(const instruction *decoded, uint8_t prefix);
