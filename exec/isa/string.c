/* String instructions. Their operands are hidden: the destination, then the source. */
#include "exec/isa/meanings.h"
#include "exec/isa/table.h"

enum { MOST_BYTES = 16384, WORD_BYTES = 8 };

/* How many bytes the instruction covers, given no open count. If it is not modelled, this is 0. */
static uint64_t take_count(execution *run, bool may_repeat)
{
    const unsigned size = run->width / 8;
    const bool repeats = isa_has_prefix(run->decoded, PREFIX_REP);
    const term count = run->cpu[FIELD_RCX];
    if (run->decoded->address_width != 64 || isa_has_prefix(run->decoded, PREFIX_REPNE) ||
        (repeats && !may_repeat)) {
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
    return runs_upward(run) && !(run->decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT) &&
           term_is_false(term_below(lead, term_like(lead, WORD_BYTES)));
}

static bool has_open_count(const execution *run)
{
    const term count = run->cpu[FIELD_RCX];
    return isa_has_prefix(run->decoded, PREFIX_REP) &&
           (!term_is_constant(count) || count->value > MOST_BYTES / (run->width / 8));
}

static term repeated(term element)
{
    return element->width == 64 ? element : repeated(term_concat(element, element));
}

static void advance_pointers(execution *run, term distance)
{
    const term down = flag_is_set(run, CPU_DF);
    for (field each = operand_is_memory(run, 1) ? FIELD_RSI : FIELD_RDI; each <= FIELD_RDI; each++)
        run->cpu[each] = term_ite(down, term_binary(OP_SUB, run->cpu[each], distance),
                                  term_binary(OP_ADD, run->cpu[each], distance));
}

static void store_each(execution *run, term count, uint64_t most)
{
    const term to = run->cpu[FIELD_RDI], from = run->cpu[FIELD_RSI];
    for (uint64_t i = 0; i < most; i++) {
        advance_pointers(run, term_like(count, i * run->width / 8));
        operand_store_if(run, 0, 0, term_below(term_like(count, i), count), operand_read(run, 1));
        run->cpu[FIELD_RDI] = to;
        run->cpu[FIELD_RSI] = from;
    }
}

static term lowest_byte(const execution *run, field pointer, term bytes)
{
    const term first = run->cpu[pointer];
    return term_ite(flag_is_set(run, CPU_DF),
                    term_binary(OP_SUB, term_with(OP_ADD, first, run->width / 8), bytes), first);
}

/* A string of 2^57 bytes meets an address that is not canonical, so a longer one writes no more. */
static bool store_range(execution *run, term count)
{
    const uint64_t endless = UINT64_C(1) << 57;
    const unsigned size = run->width / 8;
    const term bytes = term_with(
        OP_MUL, term_ite(term_below(count, term_like(count, endless)), count, term_like(count, endless)),
        size);
    string_range range = {lowest_byte(run, FIELD_RDI, bytes), bytes, .size = size};
    if (operand_is_memory(run, 1))
        range.source = lowest_byte(run, FIELD_RSI, bytes);
    else
        range.fill = repeated(operand_read(run, 1));
    return !(run->decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT) &&
           run->outside->store_range(run->outside->context, &range);
}

/* REP MOVS or REP STOS, with a count that is large or not constant. */
static void repeat_openly(execution *run)
{
    const term count = run->cpu[FIELD_RCX];
    run->result.modelled = run->outside->bound && run->decoded->address_width == 64 &&
                           !isa_has_prefix(run->decoded, PREFIX_REPNE);
    if (!run->result.modelled)
        return;
    const uint64_t most = run->outside->bound(run->outside->context, count, run->cpu[FIELD_RDI]);
    if (most != UINT64_MAX)
        store_each(run, count, most);
    else
        run->result.modelled = store_range(run, count);
    advance_pointers(run, term_with(OP_MUL, count, run->width / 8));
    run->cpu[FIELD_RCX] = term_like(count, 0);
}

void isa_movs(execution *run)
{
    if (has_open_count(run)) {
        repeat_openly(run);
        return;
    }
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
    if (has_open_count(run)) {
        repeat_openly(run);
        return;
    }
    const term element = operand_read(run, 1), word = runs_upward(run) ? repeated(element) : element;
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
