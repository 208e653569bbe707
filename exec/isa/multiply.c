/* Multiplication and division. A divide error is a fault, and so outside the model. */
#include "exec/isa/meanings.h"

/* The double-width accumulator is AH:AL for bytes, and otherwise rDX:rAX. */
static term accumulator_high(const execution *run)
{
    return run->width == 8 ? term_extract(run->cpu[FIELD_RAX], 8, 8)
                           : register_read(run, FIELD_RDX, run->width);
}

static void accumulator_write(execution *run, term high, term low)
{
    if (run->width == 8) {
        register_write(run, FIELD_RAX, term_concat(high, low));
        return;
    }
    register_write(run, FIELD_RAX, low);
    register_write(run, FIELD_RDX, high);
}

static term only_extends(term high, term low, bool is_signed)
{
    return is_signed ? term_equal(high, term_with(OP_SAR, low, low->width - 1)) : term_is(high, 0);
}

typedef struct {
    term high, low;
} product;

static product multiply(execution *run, term a, term b, bool is_signed)
{
    const product whole = {term_binary(is_signed ? OP_SMULH : OP_UMULH, a, b), term_binary(OP_MUL, a, b)};
    flag_set_if(run, CPU_CF, term_not(only_extends(whole.high, whole.low, is_signed)));
    run->cpu[CPU_OF] = run->cpu[CPU_CF];
    flags_undefine(run, FLAGS_OF(PF) | FLAGS_OF(AF) | FLAGS_OF(ZF) | FLAGS_OF(SF));
    return whole;
}

static void multiply_accumulator(execution *run, bool is_signed)
{
    const product whole =
        multiply(run, register_read(run, FIELD_RAX, run->width), operand_read(run, 0), is_signed);
    accumulator_write(run, whole.high, whole.low);
}

void isa_mul(execution *run)
{
    multiply_accumulator(run, false);
}

void isa_imul(execution *run)
{
    multiply_accumulator(run, true);
}

void isa_imul_truncating(execution *run)
{
    const unsigned last = run->decoded->operand_count_visible - 1U;
    operand_write(run, 0, multiply(run, operand_read(run, last - 1), operand_read(run, last), true).low);
}

void isa_mulx(execution *run)
{
    const term a = register_read(run, FIELD_RDX, run->width);
    const term b = operand_read(run, 2);
    operand_write(run, 1, term_binary(OP_MUL, a, b));
    operand_write(run, 0, term_binary(OP_UMULH, a, b));
}

/* Terms end at 64 bits, so the result is left free for a dividend that needs more. */
static term divided(execution *run, term_op op, term divisor)
{
    const bool is_signed = op == OP_SDIV || op == OP_SREM;
    const unsigned width = run->width;
    const term high = accumulator_high(run);
    const term low = register_read(run, FIELD_RAX, width);
    if (width == 64)
        return term_ite(only_extends(high, low, is_signed), term_binary(op, low, divisor),
                        arbitrary(run, 64, "wide_division"));
    const term wide = is_signed ? term_sign_extend(divisor, 2 * width) : term_resize(divisor, 2 * width);
    return term_resize(term_binary(op, term_concat(high, low), wide), width);
}

static void divide(execution *run, term_op quotient_op, term_op remainder_op)
{
    const term divisor = operand_read(run, 0);
    const term quotient = divided(run, quotient_op, divisor);
    accumulator_write(run, divided(run, remainder_op, divisor), quotient);
    flags_undefine(run, FLAGS_ARITHMETIC);
}

void isa_div(execution *run)
{
    divide(run, OP_UDIV, OP_UREM);
}

void isa_idiv(execution *run)
{
    divide(run, OP_SDIV, OP_SREM);
}
