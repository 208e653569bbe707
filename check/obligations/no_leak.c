#include "check/obligations/no_leak.h"

static term leak(segment *seg, term value, bool by_choice, GHashTable *done)
{
    const taint source = taint_of(seg->space->sources, value);
    const bool chosen = by_choice && value->tags & TAINT_KERNEL && !(source & (TAINT_FRAME | TAINT_RESULT));
    if (value->op != OP_ITE || !(chosen || source & TAINT_KERNEL))
        return term_truth(seg->store, chosen || source & TAINT_KERNEL);
    term result = g_hash_table_lookup(done, value);
    if (result)
        return result;

    term condition = value->operand[0];
    term then = leak(seg, value->operand[1], by_choice, done);
    term otherwise = leak(seg, value->operand[2], by_choice, done);
    result = term_ite(condition, then, otherwise);
    /* If one side is a leak in itself, the choice is one exactly when that side can be chosen. */
    if (chosen && condition->tags & TAINT_KERNEL && !term_is_true(then) && !term_is_true(otherwise))
        result = term_or(result, term_not(term_equal(value->operand[1], value->operand[2])));
    g_hash_table_insert(done, (void *)value, (void *)result);
    return result;
}

term leak_of(segment *seg, term value, bool by_choice)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    return leak(seg, value, by_choice, done);
}
