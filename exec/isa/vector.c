/* SSE and AVX, as far as code uses them to copy and to clear. An operand is a row of 64-bit words. */
#include "exec/isa/meanings.h"
#include "exec/isa/table.h"

typedef struct {
    term word[VECTOR_WORDS_EACH];
} lanes;

static bool is_vector(const execution *run, unsigned index)
{
    return isa_operand_is_vector(&run->decoded->operands[index]);
}

static bool is_vex(const execution *run)
{
    return run->decoded->is_vex;
}

static unsigned first_word(const execution *run, unsigned index)
{
    return (unsigned)ZydisRegisterGetId(run->decoded->operands[index].reg) * VECTOR_WORDS_EACH;
}

static unsigned word_count(const execution *run, unsigned index)
{
    const instruction_operand *operand = &run->decoded->operands[index];
    return is_vector(run, index) ? (isa_operand_kind(operand) == 'y' ? 4 : 2) : MAX(operand->size / 64U, 1);
}

static term zero(const execution *run)
{
    return term_constant(run->store, 64, 0);
}

/* An operand of 32 bits is extended with zeros. */
static term word_of(execution *run, unsigned index, unsigned word)
{
    if (is_vector(run, index))
        return run->outside->read_vector(run->outside->context, first_word(run, index) + word);
    if (!operand_is_memory(run, index))
        return term_resize(operand_read(run, index), 64);
    const unsigned width = MIN(run->decoded->operands[index].size, 64U);
    return term_resize(operand_load(run, index, UINT64_C(8) * word, width), 64);
}

/* A NULL word is one that is not known. VEX clears the rest of the register, and SSE keeps it. */
static void put(execution *run, lanes value)
{
    const unsigned count = word_count(run, 0), width = MIN(run->decoded->operands[0].size, 64U);
    if (is_vector(run, 0)) {
        for (unsigned i = 0; i < (is_vex(run) ? VECTOR_WORDS_EACH : count); i++)
            run->outside->write_vector(run->outside->context, first_word(run, 0) + i,
                                       i < count ? value.word[i] : zero(run));
    } else if (operand_is_memory(run, 0)) {
        for (unsigned i = 0; i < count; i++)
            operand_store(run, 0, UINT64_C(8) * i, term_resize(value.word[i], width));
    } else {
        operand_write(run, 0, term_resize(value.word[0], width));
    }
}

/* The two sources of a binary operation are these operands. In SSE the left is also the destination. */
static unsigned left(const execution *run)
{
    return is_vex(run);
}

static unsigned right(const execution *run)
{
    return left(run) + 1;
}

static unsigned immediate(const execution *run)
{
    return run->decoded->immediate_byte;
}

static void put_pair(execution *run, unsigned low_from, unsigned low, unsigned high_from, unsigned high)
{
    const term first = word_of(run, low_from, low);
    put(run, (lanes){{first, word_of(run, high_from, high)}});
}

void isa_vector_move(execution *run)
{
    lanes value = {0};
    for (unsigned i = 0; i < word_count(run, 0); i++)
        value.word[i] = word_of(run, 1, i);
    put(run, value);
}

void isa_movq(execution *run)
{
    put(run, (lanes){{word_of(run, 1, 0), zero(run)}});
}

void isa_movlps(execution *run)
{
    if (operand_is_memory(run, 0))
        isa_movq(run);
    else
        put_pair(run, right(run), 0, left(run), 1);
}

void isa_movhps(execution *run)
{
    if (operand_is_memory(run, 0))
        put(run, (lanes){{word_of(run, 1, 1)}});
    else
        isa_unpack_low(run);
}

void isa_movhlps(execution *run)
{
    put_pair(run, right(run), 1, left(run), 1);
}

void isa_unpack_low(execution *run)
{
    put_pair(run, left(run), 0, right(run), 0);
}

void isa_unpack_high(execution *run)
{
    put_pair(run, left(run), 1, right(run), 1);
}

void isa_shufpd(execution *run)
{
    put_pair(run, left(run), immediate(run) & 1, right(run), immediate(run) >> 1 & 1);
}

static term chosen_half(const execution *run, const lanes *from, unsigned field_number)
{
    const unsigned choice = immediate(run) >> 2 * field_number & 3;
    return term_extract(from->word[choice / 2], choice % 2 * 32, 32);
}

void isa_pshufd(execution *run)
{
    const term low = word_of(run, 1, 0);
    const lanes from = {{low, word_of(run, 1, 1)}};
    lanes value = {0};
    for (unsigned i = 0; i < 2; i++)
        value.word[i] = term_concat(chosen_half(run, &from, 2 * i + 1), chosen_half(run, &from, 2 * i));
    put(run, value);
}

void isa_broadcast(execution *run)
{
    const term word = word_of(run, 1, 0);
    put(run, (lanes){{word, word, word, word}});
}

/* The immediate chooses a half of the register: one word of XMM, or two of YMM. */
void isa_insert_half(execution *run)
{
    const unsigned half = word_count(run, 0) / 2;
    lanes value = {0};
    for (unsigned i = 0; i < 2 * half; i++)
        value.word[i] = i / half == (immediate(run) & 1) ? word_of(run, right(run), i % half)
                                                         : word_of(run, left(run), i);
    put(run, value);
}

void isa_extract_half(execution *run)
{
    const unsigned half = word_count(run, 1) / 2;
    lanes value = {0};
    for (unsigned i = 0; i < half; i++)
        value.word[i] = word_of(run, 1, (immediate(run) & 1) * half + i);
    put(run, value);
}

/* Of two different operands the result is not known: arithmetic here could hide an address's origin. */
static void put_if_same(execution *run, uint64_t result)
{
    const instruction_operand *operands = run->decoded->operands;
    const bool is_same = is_vector(run, right(run)) && operands[left(run)].reg == operands[right(run)].reg;
    const term word = is_same ? term_constant(run->store, 64, result) : NULL;
    isa_consume(run);
    put(run, (lanes){{word, word, word, word}});
}

void isa_pxor(execution *run)
{
    put_if_same(run, 0);
}

void isa_pcmpeq(execution *run)
{
    put_if_same(run, UINT64_MAX);
}

void isa_vzero(execution *run)
{
    const unsigned kept = run->decoded->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER ? 2 : 0;
    for (unsigned i = 0; i < VECTOR_WORDS; i++) {
        if (i % VECTOR_WORDS_EACH >= kept)
            run->outside->write_vector(run->outside->context, i, zero(run));
    }
}
