/* no-leak: no register that the user gets depends on a value of the kernel's. */
#include "check/obligations/violation.h"
#include "check/segment/frame_layout.h"

/* When the value does. With `by_choice`, kernel data that only chooses among harmless values counts too,
 * unless a summarised callee supplied one of them: which call came last is no secret. */
static term leak(segment *seg, term value, bool by_choice, GHashTable *done)
{
    const taint source = taint_of(seg->space->sources, value);
    const bool chosen = by_choice && value->tags & TAINT_KERNEL && !(source & (TAINT_FRAME | TAINT_RESULT));
    if (value->op != OP_ITE || !(chosen || source & TAINT_KERNEL) || !by_choice ||
        !(value->tags & TAINT_KERNEL))
        return chosen ? segment_truth(seg, true) : taint_when(seg->space->sources, value, TAINT_KERNEL);
    term result = g_hash_table_lookup(done, value);
    if (result)
        return result;

    term condition = value->operand[0];
    term then = leak(seg, value->operand[1], by_choice, done);
    term otherwise = leak(seg, value->operand[2], by_choice, done);
    result =
        term_or(term_ite(condition, then, otherwise), taint_when(seg->space->sources, value, TAINT_KERNEL));
    /* If one side is a leak in itself, the choice is one exactly when that side can be chosen. */
    if (chosen && condition->tags & TAINT_KERNEL && !term_is_true(then) && !term_is_true(otherwise))
        result = term_or(result, term_not(term_equal(value->operand[1], value->operand[2])));
    g_hash_table_insert(done, (void *)value, (void *)result);
    return result;
}

static term is_named(term value, const char *name, unsigned depth)
{
    if (value->op == OP_ITE && depth && value->tags & TAINT_FRAME)
        return term_ite(value->operand[0], is_named(value->operand[1], name, depth - 1),
                        is_named(value->operand[2], name, depth - 1));
    return term_truth(value->store, value->op == OP_VARIABLE && g_str_equal(value->name, name));
}

/* Only the result is sure to be put there by the handler. */
static void find_unwritten_slot(const violation_search *search, field which)
{
    enum { MERGE_DEPTH = 6 };
    term value = search->end->leaving.live.word[which];
    term stale = is_named(value, STALE_SLOT, MERGE_DEPTH), empty = is_named(value, EMPTY_SLOT, MERGE_DEPTH);
    if (term_is_false(term_or(stale, empty)))
        return;
    const char *finding = arena_printf(
        search->seg->pool, "%s is loaded from a slot that the entry never wrote", field_name(which));
    violation_add(search, stale, finding, "Save the register in that slot, or zero it.");
    violation_add_doubt(
        search, empty,
        arena_printf(search->seg->pool, "%s, which leaks unless every handler fills it in", finding));
}

static void at_exit(const violation_search *search)
{
    segment *seg = search->seg;
    const return_pair *leaving = &search->end->leaving;
    for (field each = 0; each < FIELD_COUNT; each++) {
        const bool is_popped = leaving->instruction == EXIT_IRETQ && (each >= FIELD_RIP || each == FIELD_RSP);
        if (each >= FIELD_RIP && !is_popped)
            continue;
        if (each == FIELD_RSP && exit_is_sysexit(leaving->instruction)) /* which loads it from RCX */
            continue;
        if (each != FIELD_RAX && each < FIELD_RIP && !is_popped)
            find_unwritten_slot(search, each);
        g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
        term leaks =
            leak(seg, (is_popped ? &leaving->popped : &leaving->live)->word[each], each != FIELD_RAX, done);
        if (!term_is_false(leaks))
            violation_add(search, leaks,
                          arena_printf(seg->pool, "%s holds a value of the kernel's", field_name(each)),
                          "Restore the register from the frame, or zero it, after the last call.");
    }
}

/* What the entry stored in the frame comes back only if no callee overwrites it. */
const obligation_definition NO_LEAK = {.at_exit = at_exit, .frames = OF_BOTH_FRAMES};
