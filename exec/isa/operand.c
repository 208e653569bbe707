#include "exec/isa/isa.h"

term register_read(const execution *run, field which, unsigned width)
{
    return term_resize(run->cpu[which], width);
}

void register_write(execution *run, field which, term value)
{
    run->cpu[which] =
        value->width >= 32
            ? term_resize(value, 64)
            : term_concat(term_extract(run->cpu[which], value->width, 64 - value->width), value);
}

void register_write_if(execution *run, field which, term condition, term value)
{
    const term before = run->cpu[which];
    register_write(run, which, value);
    run->cpu[which] = term_ite(condition, run->cpu[which], before);
}

static bool is_high_byte(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

bool operand_is_memory(const execution *run, unsigned index)
{
    return run->decoded->operands[index].type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static term compute_offset(const execution *run, const memory_operand *memory)
{
    const unsigned width = run->decoded->address_width;
    const uint64_t displacement = (uint64_t)memory->displacement;
    if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP)
        return term_constant(run->store, width, instruction_end(run->decoded) + displacement);
    term sum = memory->base ? register_read(run, instruction_register(memory->base), width)
                            : term_constant(run->store, width, 0);
    if (memory->index) {
        const term index = register_read(run, instruction_register(memory->index), width);
        sum = term_binary(OP_ADD, sum, term_with(OP_SHL, index, g_bit_storage(memory->scale) - 1));
    }
    return term_with(OP_ADD, sum, displacement);
}

term operand_offset(execution *run, unsigned index)
{
    const instruction_operand *operand = &run->decoded->operands[index];
    /* A string instruction has two memory operands, both hidden. */
    if (operand->is_hidden)
        return compute_offset(run, &operand->mem);
    if (!run->offset)
        run->offset = compute_offset(run, &operand->mem);
    return run->offset;
}

static bool is_by_gs(const execution *run, unsigned index)
{
    return run->decoded->operands[index].mem.segment == ZYDIS_REGISTER_GS;
}

static term linear_address(execution *run, unsigned index, uint64_t distance)
{
    const term offset = term_with(OP_ADD, term_resize(operand_offset(run, index), 64), distance);
    if (is_by_gs(run, index))
        return term_binary(OP_ADD, run->cpu[CPU_GS_BASE], offset);
    if (run->decoded->operands[index].mem.segment == ZYDIS_REGISTER_FS)
        return term_binary(OP_ADD, run->cpu[CPU_FS_BASE], offset);
    return offset;
}

term operand_load(execution *run, unsigned index, uint64_t distance, unsigned width)
{
    const term address = linear_address(run, index, distance);
    return run->outside->load(run->outside->context, address, width / 8, is_by_gs(run, index));
}

void operand_store(execution *run, unsigned index, uint64_t distance, term value)
{
    const term address = linear_address(run, index, distance);
    run->outside->store(run->outside->context, address, value, is_by_gs(run, index));
}

void operand_store_if(execution *run, unsigned index, uint64_t distance, term when, term value)
{
    const term address = linear_address(run, index, distance);
    run->outside->store_if(run->outside->context, when, address, value, is_by_gs(run, index));
}

term operand_read(execution *run, unsigned index)
{
    const instruction_operand *operand = &run->decoded->operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return term_constant(run->store, run->width, operand->immediate);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand_load(run, index, 0, operand->size);
    const ZydisRegister name = operand->reg;
    return term_extract(run->cpu[instruction_register(name)], is_high_byte(name) ? 8 : 0, operand->size);
}

void operand_write(execution *run, unsigned index, term value)
{
    if (operand_is_memory(run, index)) {
        operand_store(run, index, 0, value);
        return;
    }
    const ZydisRegister name = run->decoded->operands[index].reg;
    const field which = instruction_register(name);
    register_write(run, which, is_high_byte(name) ? term_concat(value, register_read(run, which, 8)) : value);
}

void operand_write_if(execution *run, unsigned index, term condition, term value)
{
    if (!operand_is_memory(run, index) && value->width >= 32)
        register_write_if(run, instruction_register(run->decoded->operands[index].reg), condition, value);
    else
        operand_write(run, index, term_ite(condition, value, operand_read(run, index)));
}

/* RSP moves before the store, so that the bus never sees a store below the stack. */
void stack_push(execution *run, term value)
{
    run->cpu[FIELD_RSP] = term_with(OP_ADD, run->cpu[FIELD_RSP], -(uint64_t)(value->width / 8));
    run->outside->store(run->outside->context, run->cpu[FIELD_RSP], value, false);
}

term stack_pop(execution *run, unsigned width)
{
    const term value = run->outside->load(run->outside->context, run->cpu[FIELD_RSP], width / 8, false);
    run->cpu[FIELD_RSP] = term_with(OP_ADD, run->cpu[FIELD_RSP], width / 8);
    return value;
}

term arbitrary(execution *run, unsigned width, const char *name)
{
    return run->outside->arbitrary(run->outside->context, width, name);
}

term sign_of(term value)
{
    return term_extract(value, value->width - 1, 1);
}
