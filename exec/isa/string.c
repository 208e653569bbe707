/* String instructions. Their operands are hidden: the destination, then the source. */
#include "exec/isa/meanings.h"
#include "exec/isa/table.h"

enum { MOST_BYTES = 16384, WORD_BYTES = 8 };

/* How many bytes the instruction covers. If that is not a modest constant, it is not modelled, and this is 0.
 */
static uint64_t take_count(execution *run, bool may_repeat)
{
    const unsigned size = run->width / 8;
    const bool repeats = isa_has_prefix(run->decoded, PREFIX_REP);
    const term count = run->cpu[FIELD_RCX];
    const bool is_bounded = may_repeat && term_is_constant(count) && count->value <= MOST_BYTES / size;
    if (run->decoded->decoded.address_width != 64 || isa_has_prefix(run->decoded, PREFIX_REPNE) ||
        (repeats && !is_bounded)) {
        run->result.modelled = false;
        return 0;
    }
    if (!repeats)
        return size;
    run->cpu[FIELD_RCX] = term_like(count, 0);
    return count->value * size;
}

static void advance(execution *run, field pointer, uint64_t bytes)
{
    const term at = run->cpu[pointer];
    run->cpu[pointer] =
        term_ite(flag_is_set(run, CPU_DF), term_with(OP_ADD, at, -bytes), term_with(OP_ADD, at, bytes));
}

static bool runs_upward(const execution *run)
{
    return term_is_false(flag_is_set(run, CPU_DF));
}

/* A copy to just above its source reads what it has written, so whole words would copy something else. */
static bool may_copy_words(const execution *run)
{
    const term lead = term_binary(OP_SUB, run->cpu[FIELD_RDI], run->cpu[FIELD_RSI]);
    return runs_upward(run) && !(run->decoded->decoded.attributes & ZYDIS_ATTRIB_HAS_SEGMENT) &&
           term_is_false(term_below(lead, term_like(lead, WORD_BYTES)));
}

void isa_movs(execution *run)
{
    const bool by_words = may_copy_words(run);
    for (uint64_t left = take_count(run, true); left > 0;) {
        const unsigned size = by_words && left >= WORD_BYTES ? WORD_BYTES : run->width / 8;
        operand_store(run, 0, 0, operand_load(run, 1, 0, 8 * size));
        advance(run, FIELD_RSI, size);
        advance(run, FIELD_RDI, size);
        left -= size;
    }
}

void isa_stos(execution *run)
{
    const term element = operand_read(run, 1);
    term word = element;
    while (runs_upward(run) && word->width < 64)
        word = term_concat(word, word);
    for (uint64_t left = take_count(run, true); left > 0;) {
        const term value = left >= WORD_BYTES ? word : element;
        operand_store(run, 0, 0, value);
        advance(run, FIELD_RDI, value->width / 8);
        left -= value->width / 8;
    }
}

void isa_lods(execution *run)
{
    if (take_count(run, false) == 0)
        return;
    operand_write(run, 0, operand_read(run, 1));
    advance(run, FIELD_RSI, run->width / 8);
}

/* CMPS compares memory at RSI, and SCAS the accumulator, with memory at RDI. */
void isa_compare_strings(execution *run)
{
    if (take_count(run, false) == 0)
        return;
    const term first = operand_read(run, 0);
    flags_subtract(run, first, operand_read(run, 1));
    if (operand_is_memory(run, 0))
        advance(run, FIELD_RSI, run->width / 8);
    advance(run, FIELD_RDI, run->width / 8);
}
