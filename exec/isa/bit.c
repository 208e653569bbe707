/* Testing, finding and counting bits. */
#include "exec/isa/meanings.h"

/* With a register for the bit number, memory is a string of bits that reaches far to both sides. */
static void seek_word(execution *run, term number)
{
    const term offset = operand_offset(run, 0);
    const term bytes = term_with(OP_SAR, term_sign_extend(number, 64), 3);
    const term aligned = term_with(OP_AND, bytes, -(uint64_t)(run->width / 8));
    run->offset = term_binary(OP_ADD, offset, term_resize(aligned, offset->width));
}

typedef struct {
    term word, mask;
} tested_bit;

static tested_bit test_bit(execution *run)
{
    const term number = operand_read(run, 1);
    if (operand_is_memory(run, 0) && run->decoded->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
        seek_word(run, number);
    const term word = operand_read(run, 0);
    const term position = term_with(OP_AND, number, run->width - 1);
    run->cpu[CPU_CF] = term_extract(term_binary(OP_SHR, word, position), 0, 1);
    flags_undefine(run, FLAGS_OF(PF) | FLAGS_OF(AF) | FLAGS_OF(SF) | FLAGS_OF(OF));
    return (tested_bit){word, term_binary(OP_SHL, term_like(word, 1), position)};
}

void isa_bt(execution *run)
{
    test_bit(run);
}

void isa_bts(execution *run)
{
    const tested_bit bit = test_bit(run);
    operand_write(run, 0, term_binary(OP_OR, bit.word, bit.mask));
}

void isa_btr(execution *run)
{
    const tested_bit bit = test_bit(run);
    operand_write(run, 0, term_binary(OP_AND, bit.word, term_complement(bit.mask)));
}

void isa_btc(execution *run)
{
    const tested_bit bit = test_bit(run);
    operand_write(run, 0, term_binary(OP_XOR, bit.word, bit.mask));
}

/* Adds neighbouring groups of bits, each round twice as wide. */
static term ones_in(term value)
{
    for (unsigned group = 1; group < value->width; group *= 2) {
        const uint64_t even_groups = UINT64_MAX / ((UINT64_C(1) << group) + 1);
        value = term_binary(OP_ADD, term_with(OP_AND, value, even_groups),
                            term_with(OP_AND, term_with(OP_SHR, value, group), even_groups));
    }
    /* This changes nothing, but tells the folding that a count is small. */
    return term_with(OP_AND, value, 2 * value->width - 1);
}

static term trailing_zeros(term value)
{
    return ones_in(term_binary(OP_AND, term_complement(value), term_with(OP_SUB, value, 1)));
}

static term leading_zeros(term value)
{
    for (unsigned distance = 1; distance < value->width; distance *= 2)
        value = term_binary(OP_OR, value, term_with(OP_SHR, value, distance));
    return ones_in(term_complement(value));
}

/* A source of zero leaves the destination as it was, which Linux's ffs and fls rely on. Some Intel processors
 * clear the upper half of a 32-bit destination all the same. */
static void finish_scan(execution *run, term source, term found)
{
    const term is_zero = term_is(source, 0);
    const term written = term_or(term_not(is_zero), term_bit(arbitrary(run, 1, "scan_writes"), 0));
    operand_write_if(run, 0, written, term_ite(is_zero, operand_read(run, 0), found));
    flag_set_if(run, CPU_ZF, is_zero);
    flags_undefine(run, FLAGS_ARITHMETIC & ~FLAGS_OF(ZF));
}

void isa_bsf(execution *run)
{
    const term source = operand_read(run, 1);
    finish_scan(run, source, trailing_zeros(source));
}

void isa_bsr(execution *run)
{
    const term source = operand_read(run, 1);
    finish_scan(run, source, term_with(OP_XOR, leading_zeros(source), run->width - 1));
}

static void count_zeros(execution *run, term (*count)(term))
{
    const term source = operand_read(run, 1);
    const term zeros = count(source);
    operand_write(run, 0, zeros);
    flag_set_if(run, CPU_CF, term_is(source, 0));
    flag_set_if(run, CPU_ZF, term_is(zeros, 0));
    flags_undefine(run, FLAGS_OF(PF) | FLAGS_OF(AF) | FLAGS_OF(SF) | FLAGS_OF(OF));
}

void isa_tzcnt(execution *run)
{
    count_zeros(run, trailing_zeros);
}

void isa_lzcnt(execution *run)
{
    count_zeros(run, leading_zeros);
}

void isa_popcnt(execution *run)
{
    const term source = operand_read(run, 1);
    operand_write(run, 0, ones_in(source));
    flags_clear(run, FLAGS_ARITHMETIC);
    flag_set_if(run, CPU_ZF, term_is(source, 0));
}
