#include "check/mutate/coupling.h"

static bool are_counterparts(const event *a, const event *b)
{
    return b->side == SIDE_MUTANT && a->kind == b->kind && !b->in_loop && b->at->decoded &&
           instruction_equal(a->at->decoded, b->at->decoded);
}

/* The step before this one, if it did no more than put a constant into the register; or NULL. */
static const instruction *constant_source(const segment *seg, const event *freed, field which)
{
    for (const event *each = freed; each-- > seg->explored.log.at;) {
        if (each->kind != EVENT_STEP || each->side != freed->side || each->at == freed->at)
            continue;
        const instruction *decoded = each->at->decoded;
        const bool sets_it = decoded->decoded.mnemonic == ZYDIS_MNEMONIC_MOV &&
                             decoded->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                             decoded->operands[0].size >= 32 &&
                             instruction_writes(decoded) == FIELD_BIT(which);
        return sets_it && each->path == freed->path ? decoded : NULL;
    }
    return NULL;
}

/* A snapshot is taken after the step, so it lacks an input that the step has overwritten. */
static term same_input(const segment *seg, const event *a, const event *b, field which)
{
    if (!(instruction_writes(a->at->decoded) & FIELD_BIT(which)))
        return term_equal(a->snapshot->word[which], b->snapshot->word[which]);
    const instruction *first = constant_source(seg, a, which), *second = constant_source(seg, b, which);
    return segment_truth(seg, first && second && instruction_equal(first, second));
}

static void couple_results(segment *seg, const event *a, const event *b)
{
    const ZydisMnemonic name = a->at->decoded->decoded.mnemonic;
    if (name != ZYDIS_MNEMONIC_LSL && name != ZYDIS_MNEMONIC_RDMSR && name != ZYDIS_MNEMONIC_RDPID)
        return;
    term alike = term_and(a->path, b->path), same = segment_truth(seg, true);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (instruction_reads(a->at->decoded) & FIELD_BIT(each))
            alike = term_and(alike, same_input(seg, a, b, each));
        if (instruction_writes(a->at->decoded) & FIELD_BIT(each))
            same = term_and(same, term_equal(a->snapshot->word[each], b->snapshot->word[each]));
    }
    /* The GS bases are modelled, and may differ. */
    alike = term_and(alike, term_equal(a->snapshot->word[CPU_GS_BASE], b->snapshot->word[CPU_GS_BASE]));
    alike = term_and(
        alike, term_equal(a->snapshot->word[CPU_OTHER_GS_BASE], b->snapshot->word[CPU_OTHER_GS_BASE]));
    alike = term_and(alike, term_equal(a->snapshot->word[CPU_FS_BASE], b->snapshot->word[CPU_FS_BASE]));
    segment_assume(seg, term_implies(alike, same));
}

static bool is_unwritten(const segment *seg, const event *load)
{
    term value = load->value[1];
    if (value->op != OP_VARIABLE || !(g_str_equal(value->name, "memory") || g_str_equal(value->name, "table")))
        return false;
    for (const event *each = seg->explored.log.at; each < load; each++) {
        if (each->kind == EVENT_STORE && each->value[1] == value)
            return false;
    }
    return true;
}

static void couple_loads(segment *seg, const event *a, const event *b)
{
    if (a->value[1] == b->value[1] || !is_unwritten(seg, a) || !is_unwritten(seg, b))
        return;
    term alike = term_and(term_and(a->path, b->path), term_equal(a->value[0], b->value[0]));
    segment_assume(seg, term_implies(alike, term_equal(a->value[1], b->value[1])));
}

void coupling_assume(segment *seg)
{
    SEGMENT_EACH(a, seg) {
        if (a->side != SIDE_ORIGINAL || a->in_loop || (a->kind != EVENT_FREED && a->kind != EVENT_LOAD) ||
            !a->at->decoded)
            continue;
        SEGMENT_EACH(b, seg) {
            if (are_counterparts(a, b))
                (a->kind == EVENT_LOAD ? couple_loads : couple_results)(seg, a, b);
        }
    }
}
