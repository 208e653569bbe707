/* no-pending-work: the last test of the work flags finds none, and interrupts stay off from then on. */
#include "check/obligations/no_pending_work.h"
#include "check/obligations/violation.h"
#include "exec/memory/memory.h"
#include "smt/term/model.h"
#include "smt/term/rewrite.h"

/* The bits of the flags' word that a store sets, wherever it begins and however its address is spelt. */
static term bits_stored(segment *seg, const event *store)
{
    term meets = memory_may_meet(seg->space, store->value[0], seg->work_flags), none = segment_word(seg, 0);
    if (term_is_false(meets))
        return none;
    term ahead = term_binary(OP_SUB, place_address(place_of(seg->space, store->value[0])),
                             place_address(place_of(seg->space, seg->work_flags)));
    term behind = term_binary(OP_SUB, none, ahead), value = term_resize(store->value[1], 64),
         word = term_like(none, 8);
    term upper = term_binary(OP_SHL, value, term_with(OP_SHL, ahead, 3)),
         lower = term_binary(OP_SHR, value, term_with(OP_SHL, behind, 3));
    return term_ite(meets,
                    term_ite(term_below(ahead, word), upper, term_ite(term_below(behind, word), lower, none)),
                    none);
}

/* A load shows which flags are clear. Those that a store sets are pending, and to clear one is no test of it.
 */
static void see_work_flags(segment *seg, state *now, const event *access)
{
    if (!seg->work_flags)
        return;
    const place flags = place_of(seg->space, seg->work_flags), at = place_of(seg->space, access->value[0]);
    const uint64_t low = ((uint64_t)at.offset - (uint64_t)flags.offset) * 8;
    if (at.where != flags.where || (uint64_t)at.offset - (uint64_t)flags.offset >= 8) {
        term *unseen = &now->word[GHOST_UNSEEN_WORK];
        if (access->kind == EVENT_STORE && (*unseen)->ones != UINT64_MAX)
            *unseen = term_binary(OP_OR, *unseen, bits_stored(seg, access));
        return;
    }
    if (access->kind == EVENT_LOAD && state_interrupts_off(now) && term_only_variable(access->value[1]))
        list_include(seg->pool, &seg->work_words, term_only_variable(access->value[1]));
    const unsigned skip = (unsigned)low, width = MIN(access->value[1]->width, 64 - skip);
    term unseen = now->word[GHOST_UNSEEN_WORK], part = term_extract(access->value[1], 0, width);
    part = term_binary(access->kind == EVENT_LOAD ? OP_AND : OP_OR, part, term_extract(unseen, skip, width));
    if (skip)
        part = term_concat(part, term_extract(unseen, 0, skip));
    now->word[GHOST_UNSEEN_WORK] =
        part->width == 64 ? part : term_concat(term_extract(unseen, part->width, 64 - part->width), part);
}

static void watch(segment *seg, state *now, const transition *taken)
{
    if (taken->kind == AT_START && seg->entry->cut_layout)
        now->word[GHOST_UNSEEN_WORK] = segment_word(seg, 0);
    else if (taken->kind == AT_START || taken->kind == AT_INTERRUPT ||
             (taken->kind == AT_SUMMARY && taken->stores))
        now->word[GHOST_UNSEEN_WORK] = segment_word(seg, UINT64_MAX);
    else if (taken->kind == AT_ACCESS)
        see_work_flags(seg, now, taken->access);
}

/* A loop's invariant has a variable of its own for the word. */
static bool is_work_word(segment *seg, term variable)
{
    const term_list roots = space_roots(seg->space, variable);
    EACH(word, seg->work_words) {
        if (list_has(roots, *word))
            return true;
    }
    return false;
}

static uint64_t bits_tested(term condition, term variable)
{
    uint64_t bits = 0;
    g_autoptr(model) values = model_new();
    const uint64_t when_clear = model_value(values, condition);
    for (unsigned bit = 0; bit < variable->width; bit++) {
        model_set(values, variable, UINT64_C(1) << bit);
        bits |= (uint64_t)(model_value(values, condition) != when_clear) << bit;
    }
    return bits;
}

uint64_t work_bits_acted_on(segment *seg)
{
    uint64_t bits = 0;
    if (!seg->work_words.count || place_of(seg->space, seg->work_flags).offset % 8)
        return 0;
    SEGMENT_EACH(each, seg) {
        const bool is_branch =
            each->in_loop && each->kind == EVENT_STEP && each->at->decoded->flow == FLOW_BRANCH;
        term variable = is_branch && each->value[0] ? term_only_variable(each->value[0]) : NULL;
        bits |= variable && is_work_word(seg, variable) ? bits_tested(each->value[0], variable) : 0;
    }
    return bits;
}

/* Leaf by leaf: the path usually holds the very tests that clear each one. */
static term pending(term unseen, uint64_t mask, term path, unsigned depth)
{
    if (term_is_false(path) || unseen->op != OP_ITE || depth == 0)
        return term_and(path, term_not(term_is(term_with(OP_AND, unseen, mask), 0)));
    return term_or(
        pending(unseen->operand[1], mask, term_and(path, unseen->operand[0]), depth - 1),
        pending(unseen->operand[2], mask, term_and(path, term_not(unseen->operand[0])), depth - 1));
}

/* A cut point asserts the same as an exit does. */
static void on_the_way(const violation_search *search)
{
    const event *at = search->at;
    violation_add(
        search, pending(at->snapshot->word[GHOST_UNSEEN_WORK], search->seg->work_mask, at->path, 6),
        "a work flag may be set: it was not found clear with interrupts off, or they may have been on since",
        "Test every work flag after the last CLI. If a callee after that test never enables interrupts, say "
        "so: "
        "`interrupts = unchanged` under [call NAME].");
}

static bool applies(segment *seg)
{
    return seg->target->rules->machine.work_flags && seg->work_mask;
}

const obligation_definition NO_PENDING_WORK = {.applies = applies, .step = watch, .on_the_way = on_the_way};
