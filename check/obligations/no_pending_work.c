/* no-pending-work: the last test of the work flags finds none, and interrupts stay off from then on. */
#include "check/obligations/no_pending_work.h"
#include "check/obligations/violation.h"
#include "exec/abstract/effects.h"
#include "exec/memory/memory.h"
#include "smt/term/model.h"
#include "smt/term/rewrite.h"

enum { IDLE_STEPS = 4, MERGE_DEPTH = 12 };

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

/* The bits that the storing instruction has itself just read there. */
static term bits_kept(const segment *seg, const event *store)
{
    const event *each = &seg->explored.log.at[seg->explored.log.count - 1];
    while (each->kind != EVENT_STEP && !(each->kind == EVENT_LOAD && each->value[0] == store->value[0] &&
                                         each->value[1]->width == store->value[1]->width))
        each--;
    return each->kind == EVENT_LOAD ? each->value[1] : term_like(store->value[1], 0);
}

/* A load shows which flags are clear. Those that a store sets are pending, and to clear one is no test of it,
 * unless it is work only because the image's own loop acts on it. */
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
    if (access->kind == EVENT_STORE)
        part = term_binary(OP_AND, part, term_complement(term_extract(bits_kept(seg, access), 0, width)));
    part = term_binary(access->kind == EVENT_LOAD ? OP_AND : OP_OR, part, term_extract(unseen, skip, width));
    if (access->kind == EVENT_STORE)
        part = term_with(OP_AND, part,
                         ~(access->value[1]->zeros & (seg->work_mask & ~seg->stated_work) >> skip));
    if (skip)
        part = term_concat(part, term_extract(unseen, 0, skip));
    now->word[GHOST_UNSEEN_WORK] =
        part->width == 64 ? part : term_concat(term_extract(unseen, part->width, 64 - part->width), part);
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

/* A loop's invariant can say that two words are equal, but not that one has all the bits of the other. To
 * take more flags for unseen is always safe. */
static void follow_copy(segment *seg, state *now)
{
    term *unseen = &now->word[GHOST_UNSEEN_WORK];
    const field_set written = instruction_writes(seg->explored.at->decoded) & ~(field_set)CALLER_SAVED;
    for (field each = 0; each < FIELD_RIP; each++) {
        term copy = now->word[each];
        if (!(written & FIELD_BIT(each)) || copy == *unseen || !is_work_word(seg, copy))
            continue;
        term missed = term_with(OP_AND, term_binary(OP_AND, *unseen, term_complement(copy)), seg->work_mask);
        if (segment_decide(seg, term_not(term_is(missed, 0))) == ANSWER_UNSATISFIABLE)
            *unseen = copy;
    }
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
    else if (taken->kind == AT_STEP && seg->entry->is_function)
        follow_copy(seg, now);
}

bool work_is_tested_by(segment *seg, term condition)
{
    const term_list atoms = term_atoms(condition);
    EACH(atom, atoms) {
        const term_list roots = space_roots(seg->space, *atom);
        if (is_work_word(seg, *atom) || list_has(roots, seg->initial->word[FIELD_RSI]))
            return true;
    }
    return false;
}

static uint64_t bits_tested(model *values, term condition, term variable)
{
    uint64_t bits = 0;
    model_set(values, variable, 0);
    const uint64_t when_clear = model_value(values, condition);
    for (unsigned bit = 0; bit < variable->width; bit++) {
        model_set(values, variable, UINT64_C(1) << bit);
        bits |= (uint64_t)(model_value(values, condition) != when_clear) << bit;
    }
    return bits;
}

static bool is_idle(const vertex *at)
{
    const instruction *decoded = at->decoded;
    return !decoded ||
           (decoded->flow != FLOW_CALL && !(decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                                            decoded->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE));
}

/* True if `to` is a few steps from `from`, none of which calls or stores. */
static bool is_near(const vertex *from, const vertex *to, unsigned steps)
{
    bool found = from == to;
    for (unsigned i = 0; !found && steps && is_idle(from) && i < from->successor_count; i++)
        found = is_near(from->successors[i], to, steps - 1);
    return found;
}

static bool rejoins(const vertex *one, const vertex *other, unsigned steps)
{
    bool found = is_near(other, one, IDLE_STEPS);
    for (unsigned i = 0; !found && steps && is_idle(one) && i < one->successor_count; i++)
        found = rejoins(one->successors[i], other, steps - 1);
    return found;
}

/* The word has other bits too, by which code in the loop may only choose a value. */
static bool decides_work(const event *branch)
{
    return branch->value[1]->ones ||
           !rejoins(branch->at->successors[0], branch->at->successors[1], IDLE_STEPS);
}

uint64_t work_bits_acted_on(segment *seg)
{
    uint64_t bits = 0;
    if (!seg->work_words.count || place_of(seg->space, seg->work_flags).offset % 8)
        return 0;
    g_autoptr(model) values = model_new();

    SEGMENT_EACH(each, seg) {
        const bool is_branch =
            each->in_loop && each->kind == EVENT_STEP && each->at->decoded->flow == FLOW_BRANCH;
        term variable = is_branch && each->value[0] ? term_only_variable(each->value[0]) : NULL;
        bits |= variable && is_work_word(seg, variable) && decides_work(each)
                    ? bits_tested(values, each->value[0], variable)
                    : 0;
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

term work_pending(const event *end, uint64_t mask)
{
    return pending(end->snapshot->word[GHOST_UNSEEN_WORK], mask, end->path, MERGE_DEPTH);
}

/* A cut point asserts the same as an exit does. */
static void on_the_way(const violation_search *search)
{
    violation_add(
        search, work_pending(search->at, search->seg->work_mask),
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
