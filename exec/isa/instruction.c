#include "exec/isa/instruction.h"

#include <string.h>

size_t instruction_size(const instruction *decoded)
{
    enum { FEWEST_OPERANDS = 3 };
    return offsetof(instruction, operands) +
           MAX(decoded->operand_count, FEWEST_OPERANDS) * sizeof *decoded->operands;
}

uint64_t instruction_end(const instruction *decoded)
{
    return decoded->address + decoded->length;
}

bool instruction_equal(const instruction *a, const instruction *b)
{
    return a->address == b->address && memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

static field_set register_bit(ZydisRegister name)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? FIELD_BIT(ZydisRegisterGetId(whole)) : 0;
}

field_set instruction_reads(const instruction *decoded)
{
    field_set read = 0;
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        const instruction_operand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            read |= register_bit(operand->mem.base) | register_bit(operand->mem.index);
        else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                 operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            read |= register_bit(operand->reg);
    }
    return read;
}

field_set instruction_writes(const instruction *decoded)
{
    field_set written = 0;
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        const instruction_operand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            written |= register_bit(operand->reg);
    }
    return written;
}

field instruction_register(ZydisRegister name)
{
    return (field)(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) - ZYDIS_REGISTER_RAX);
}

bool instruction_moves(const instruction *decoded, const instruction_operand **to,
                       const instruction_operand **from)
{
    const ZydisMnemonic name = decoded->mnemonic;
    if (name != ZYDIS_MNEMONIC_MOV && name != ZYDIS_MNEMONIC_PUSH && name != ZYDIS_MNEMONIC_POP)
        return false;
    /* The hidden operands are RSP, and then the stack. */
    const instruction_operand *first = &decoded->operands[0],
                              *other = &decoded->operands[name == ZYDIS_MNEMONIC_MOV ? 1 : 2];
    *to = name == ZYDIS_MNEMONIC_PUSH ? other : first;
    *from = name == ZYDIS_MNEMONIC_PUSH ? first : other;
    return true;
}
