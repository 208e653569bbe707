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

/* True if every choice is `*sole`, which is nothing of the kernel's, or is a leak in itself. */
static bool has_sole_choice(segment *seg, term value, term *sole, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (void *)value) ||
        term_is_true(taint_when(seg->space->sources, value, TAINT_KERNEL)))
        return true;
    if (value->op == OP_ITE)
        return has_sole_choice(seg, value->operand[1], sole, seen) &&
               has_sole_choice(seg, value->operand[2], sole, seen);
    *sole = *sole ? *sole : value;
    return value == *sole && !(value->tags & TAINT_KERNEL);
}

static bool may_tell_by_choice(segment *seg, term value)
{
    if (value->op != OP_ITE)
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return !has_sole_choice(seg, value, &(term){NULL}, seen);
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

/* For a 16-bit stack segment IRETQ loads only SP, and the user finds the rest of ESP as the kernel had it. */
static void find_in_upper_half(const violation_search *search)
{
    static const uint64_t KEPT = 0xffff0000;
    enum { USERS_IN_LDT = 7 };
    segment *seg = search->seg;
    term pointer = search->at->snapshot->word[FIELD_RSP], ored;
    const alias *mirror = space_mirror_of(seg->space, pointer, &ored);
    term shown = mirror && (mirror->free_bits & KEPT) == KEPT ? ored : pointer;
    const return_pair *leaving = &search->end->leaving;
    term may_be_short = term_and(term_is(term_resize(leaving->popped.word[FIELD_SS], 3), USERS_IN_LDT),
                                 term_not(term_or(return_pair_in_64_bit_mode(&seg->cpu, leaving),
                                                  return_pair_exit_outcome(&seg->cpu, leaving).faults)));
    violation_add(search, term_and(may_be_short, taint_when(seg->space->sources, shown, TAINT_KERNEL)),
                  "on a 16-bit stack segment, the user finds bits 16 to 31 of the kernel's RSP in its own",
                  "If SS is in the LDT, run IRETQ on a mapping of the five words whose address has the "
                  "user's own bits there, and name it under [alias].");
}

static void at_exit(const violation_search *search)
{
    segment *seg = search->seg;
    const return_pair *leaving = &search->end->leaving;
    if (leaving->instruction == EXIT_IRETQ && !search->at->at->decoded->eret && seg->target->has_short_stacks)
        find_in_upper_half(search);
    for (field each = 0; each < FIELD_COUNT; each++) {
        const bool is_popped = leaving->instruction == EXIT_IRETQ && (each >= FIELD_RIP || each == FIELD_RSP);
        if (each >= FIELD_RIP && !is_popped)
            continue;
        if (each == FIELD_RSP && exit_is_sysexit(leaving->instruction)) /* which loads it from RCX */
            continue;
        if (each != FIELD_RAX && each < FIELD_RIP && !is_popped)
            find_unwritten_slot(search, each);
        g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
        term value = (is_popped ? &leaving->popped : &leaving->live)->word[each];
        term leaks = leak(seg, value, each != FIELD_RAX && may_tell_by_choice(seg, value), done);
        if (!term_is_false(leaks))
            violation_add(search, leaks,
                          arena_printf(seg->pool, "%s holds a value of the kernel's", field_name(each)),
                          "Restore the register from the frame, or zero it, after the last call.");
    }
}

/* What the entry stored in the frame comes back only if no callee overwrites it. */
const obligation_definition NO_LEAK = {.at_exit = at_exit, .frames = OF_BOTH_FRAMES};
