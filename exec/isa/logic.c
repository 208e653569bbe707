/* Bitwise logic, and the bit-field instructions of BMI1 and BMI2. */
#include "exec/isa/meanings.h"

static term logical(execution *run, term_op op)
{
    const term result = term_binary(op, operand_read(run, 0), operand_read(run, 1));
    flags_describe(run, result);
    flags_clear(run, FLAGS_OF(CF) | FLAGS_OF(OF));
    flags_undefine(run, FLAGS_OF(AF));
    return result;
}

void isa_and(execution *run)
{
    operand_write(run, 0, logical(run, OP_AND));
}

void isa_or(execution *run)
{
    operand_write(run, 0, logical(run, OP_OR));
}

void isa_xor(execution *run)
{
    operand_write(run, 0, logical(run, OP_XOR));
}

void isa_test(execution *run)
{
    logical(run, OP_AND);
}

void isa_not(execution *run)
{
    operand_write(run, 0, term_complement(operand_read(run, 0)));
}

static void finish_field(execution *run, term result, term carry)
{
    operand_write(run, 0, result);
    flags_describe(run, result);
    flag_set_if(run, CPU_CF, carry);
    flags_clear(run, FLAGS_OF(OF));
    flags_undefine(run, FLAGS_OF(AF) | FLAGS_OF(PF));
}

void isa_andn(execution *run)
{
    const term result = term_binary(OP_AND, term_complement(operand_read(run, 1)), operand_read(run, 2));
    finish_field(run, result, term_truth(run->store, false));
}

void isa_blsi(execution *run)
{
    const term source = operand_read(run, 1);
    const term negated = term_binary(OP_SUB, term_like(source, 0), source);
    finish_field(run, term_binary(OP_AND, source, negated), term_not(term_is(source, 0)));
}

static void combine_with_predecessor(execution *run, term_op op)
{
    const term source = operand_read(run, 1);
    finish_field(run, term_binary(op, source, term_with(OP_SUB, source, 1)), term_is(source, 0));
}

void isa_blsmsk(execution *run)
{
    combine_with_predecessor(run, OP_XOR);
}

void isa_blsr(execution *run)
{
    combine_with_predecessor(run, OP_AND);
}

static term control_byte(execution *run, unsigned low)
{
    return term_resize(term_extract(operand_read(run, 2), low, 8), run->width);
}

static term low_bits(term value, term count)
{
    return term_binary(OP_AND, value,
                       term_complement(term_binary(OP_SHL, term_like(value, UINT64_MAX), count)));
}

void isa_bzhi(execution *run)
{
    const term count = control_byte(run, 0);
    finish_field(run, low_bits(operand_read(run, 1), count),
                 term_below(term_like(count, run->width - 1), count));
}

void isa_bextr(execution *run)
{
    const term shifted = term_binary(OP_SHR, operand_read(run, 1), control_byte(run, 0));
    finish_field(run, low_bits(shifted, control_byte(run, 8)), term_truth(run->store, false));
    flags_undefine(run, FLAGS_OF(SF));
}

static term bit_value(term value, unsigned index)
{
    return term_resize(term_extract(value, index, 1), value->width);
}

void isa_pdep(execution *run)
{
    const term mask = operand_read(run, 2);
    term rest = operand_read(run, 1);
    term result = term_like(mask, 0);
    for (unsigned i = 0; i < run->width; i++) {
        const term wanted = bit_value(mask, i);
        result = term_binary(OP_OR, result, term_with(OP_SHL, term_binary(OP_AND, rest, wanted), i));
        rest = term_binary(OP_SHR, rest, wanted);
    }
    operand_write(run, 0, result);
}

void isa_pext(execution *run)
{
    const term mask = operand_read(run, 2);
    const term selected = term_binary(OP_AND, operand_read(run, 1), mask);
    term result = term_like(mask, 0);
    for (unsigned i = run->width; i-- > 0;)
        result = term_binary(OP_OR, term_binary(OP_SHL, result, bit_value(mask, i)), bit_value(selected, i));
    operand_write(run, 0, result);
}
