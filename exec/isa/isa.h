/* What the meanings of instructions are written with: operands, registers, memory and flags. */
#pragma once

#include "exec/isa/cpu.h"
#include "exec/isa/instruction.h"

typedef struct execution {
    const instruction *decoded;
    term *cpu;
    const bus *outside;
    term_store *store;
    unsigned width; /* of the operation */
    /* Of the memory operand, without the segment's base. It is fixed at its first use, so that a write goes
     * where the read came from even if the instruction has changed a register since. */
    term offset;
    step_result result;
} execution;

/* Operands are numbered in Intel's order. An immediate is as wide as the operation. */
term operand_read(execution *run, unsigned index);
void operand_write(execution *run, unsigned index, term value);
/* Unless the condition holds, even a 32-bit register keeps its upper half. */
void operand_write_if(execution *run, unsigned index, term condition, term value);
bool operand_is_memory(const execution *run, unsigned index);
term operand_offset(execution *run, unsigned index);
/* Memory at a distance in bytes from a memory operand. */
term operand_load(execution *run, unsigned index, uint64_t distance, unsigned width);
void operand_store(execution *run, unsigned index, uint64_t distance, term value);
/* Needs the bus's `store_if`. */
void operand_store_if(execution *run, unsigned index, uint64_t distance, term when, term value);

/* The low bits of a general register. A write of 32 bits clears the upper half; narrower ones keep it. */
term register_read(const execution *run, field which, unsigned width);
void register_write(execution *run, field which, term value);
void register_write_if(execution *run, field which, term condition, term value);

void stack_push(execution *run, term value);
term stack_pop(execution *run, unsigned width);

term arbitrary(execution *run, unsigned width, const char *name);
term sign_of(term value); /* one bit */

#define FLAGS_OF(name) (1U << (CPU_##name - CPU_CF))
enum {
    FLAGS_ARITHMETIC = FLAGS_OF(CF) | FLAGS_OF(PF) | FLAGS_OF(AF) | FLAGS_OF(ZF) | FLAGS_OF(SF) | FLAGS_OF(OF)
};

term flag_is_set(const execution *run, cpu_register which);
void flag_set_if(execution *run, cpu_register which, term condition);
term flag_undefined(execution *run, cpu_register which);
void flags_clear(execution *run, unsigned which);
void flags_undefine(execution *run, unsigned which);
/* ZF, SF and PF. */
void flags_describe(execution *run, term result);
/* Sets all six flags and returns a - b. */
term flags_subtract(execution *run, term a, term b);
/* The condition that the opcode of a Jcc, SETcc or CMOVcc names. */
term flags_condition(const execution *run);
