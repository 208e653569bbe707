/* Moves. None changes a flag. */
#include "exec/isa/meanings.h"

void isa_mov(execution *run)
{
    operand_write(run, 0, term_resize(operand_read(run, 1), run->width));
}

void isa_movsx(execution *run)
{
    operand_write(run, 0, term_sign_extend(operand_read(run, 1), run->width));
}

static term bytes_reversed(term value)
{
    term reversed = term_extract(value, 0, 8);
    while (reversed->width < value->width)
        reversed = term_concat(reversed, term_extract(value, reversed->width, 8));
    return reversed;
}

void isa_movbe(execution *run)
{
    operand_write(run, 0, bytes_reversed(operand_read(run, 1)));
}

void isa_bswap(execution *run)
{
    operand_write(run, 0, bytes_reversed(operand_read(run, 0)));
}

void isa_lea(execution *run)
{
    operand_write(run, 0, term_resize(operand_offset(run, 1), run->width));
}

void isa_xchg(execution *run)
{
    const term first = operand_read(run, 0);
    operand_write(run, 0, operand_read(run, 1));
    operand_write(run, 1, first);
}

void isa_widen_accumulator(execution *run)
{
    register_write(run, FIELD_RAX,
                   term_sign_extend(register_read(run, FIELD_RAX, run->width / 2), run->width));
}

void isa_spread_sign(execution *run)
{
    register_write(run, FIELD_RDX,
                   term_with(OP_SAR, register_read(run, FIELD_RAX, run->width), run->width - 1));
}

/* The source is read, and a 32-bit destination loses its upper half, whether or not the condition holds. */
void isa_cmov(execution *run)
{
    operand_write(run, 0, term_ite(flags_condition(run), operand_read(run, 1), operand_read(run, 0)));
}

void isa_set(execution *run)
{
    operand_write(run, 0, term_from_truth(flags_condition(run), 8));
}
