#include "check/infer/restored_frame.h"

#include "check/infer/resumed_frame.h"
#include "check/proof/callee.h"
#include "check/proof/other_frame.h"
#include "check/proof/run.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

#include <string.h>

/* What the user gets in each field; NULL where the instruction decides. */
static frame given_to_user(segment *seg, const event *exit)
{
    state *left = exit->snapshot;
    frame given = {0};
    memcpy(given.word, left->word, FIELD_RIP * sizeof(term));
    if (exit->at->decoded->exit == EXIT_IRETQ) {
        for (size_t i = 0; i < IRET_WORD_COUNT; i++)
            given.word[IRET_WORDS[i]] =
                memory_load(seg->space, left, term_with(OP_ADD, left->word[FIELD_RSP], 8 * i), 8);
    } else if (exit->at->decoded->exit == EXIT_SYSRETQ) {
        given.word[FIELD_RIP] = g_steal_pointer(&given.word[FIELD_RCX]);
        given.word[FIELD_RFLAGS] = g_steal_pointer(&given.word[FIELD_R11]);
    }
    return given;
}

/* IRETQ reads its words itself, so the log may have no load of them. */
static term source_of(const segment *seg, const event *exit, term word)
{
    term source = word ? unknown_word_source(seg, word) : NULL;
    for (unsigned i = 0; !source && word && word->op == OP_VARIABLE && i < exit->snapshot->cell_count; i++) {
        const cell *each = &exit->snapshot->cells[i];
        source = each->value == word && g_str_equal(word->name, "memory") ? place_address(each->at) : NULL;
    }
    return source;
}

/* Returns the frame's address, or NULL. */
static term read_restores(segment *seg, const event *exit, restored_frame *found)
{
    const frame given = given_to_user(seg, exit);
    term anchor = source_of(seg, exit, given.word[FIELD_RIP]);
    frame_layout *layout = &found->taken.layout;
    int64_t lowest = 0;
    for (field each = 0; anchor && each < FIELD_COUNT; each++) {
        term source = source_of(seg, exit, given.word[each]);
        term apart = source ? term_binary(OP_SUB, source, anchor) : NULL;
        if (apart && term_is_constant(apart) && apart->value + LARGEST_FRAME / 2 < LARGEST_FRAME &&
            layout_field_at(layout, (int64_t)apart->value) == FIELD_COUNT) {
            layout_save(layout, each, (int64_t)apart->value);
            lowest = MIN(lowest, (int64_t)apart->value);
        }
    }
    for (field each = 0; each < FIELD_COUNT; each++)
        layout->offset[each] -= lowest;
    term address = anchor ? term_with(OP_ADD, anchor, (uint64_t)lowest) : NULL;
    return address && resumption_trace(seg, address, 0, &found->taken) ? address : NULL;
}

/* Where this exit departs from the frame at `address`. */
static void read_edits(segment *seg, const event *exit, term address, restored_frame *found)
{
    const frame_layout *layout = &found->taken.layout;
    const exit_instruction by = exit->at->decoded->exit;
    frame given = given_to_user(seg, exit);
    if (by == EXIT_SYSRETQ && layout->saved & FIELD_BIT(FIELD_RCX))
        given.word[FIELD_RCX] = given.word[FIELD_RIP];
    if (by == EXIT_SYSRETQ && layout->saved & FIELD_BIT(FIELD_R11))
        given.word[FIELD_R11] = given.word[FIELD_RFLAGS];
    if (by == EXIT_SYSRETQ && layout->saved & FIELD_BIT(FIELD_CS)) {
        given.word[FIELD_CS] = returns_user_cs(&seg->cpu, by);
        given.word[FIELD_SS] = returns_user_ss(&seg->cpu, by);
    }
    const field_set before = found->fixed | found->copied;
    for (field each = 0; each < FIELD_COUNT; each++) {
        term word = given.word[each], source = source_of(seg, exit, word);
        term apart = source ? term_binary(OP_SUB, source, address) : NULL;
        const field original =
            apart && term_is_constant(apart) ? layout_field_at(layout, (int64_t)apart->value) : FIELD_COUNT;
        const bool is_owed = layout->saved & FIELD_BIT(each) || each == FIELD_RFLAGS || each == FIELD_RSP;
        if (word && is_owed && term_is_constant(word)) {
            found->fixed |= FIELD_BIT(each);
            found->constants[each] = word->value;
        } else if (original != FIELD_COUNT && original != each && (each == FIELD_RCX || each == FIELD_R11)) {
            found->copied |= FIELD_BIT(each);
            found->originals[each] = original;
        }
    }
    found->edited = (found->fixed | found->copied) != before ? by : found->edited;
}

/* The registers without a slot may hold a call's results. */
static void read_handed_on(const segment *seg, const state *left, restored_frame *found)
{
    for (field each = 0; each < FIELD_RIP; each++) {
        term source = found->taken.layout.saved & FIELD_BIT(each) || each == FIELD_RSP
                          ? NULL
                          : term_only_variable(left->word[each]);
        for (field given = 0; source && given < FIELD_RIP; given++)
            found->handed_on |=
                source == seg->initial->word[given] && given != found->taken.root ? FIELD_BIT(given) : 0;
    }
    found->loads_gs |= unknown_word_source(seg, left->word[CPU_GS_BASE]) != NULL;
}

static bool calls_unbalanced(const segment *seg)
{
    EACH(call, seg->summaries) {
        if (call->target && callee_at(seg, call->target)->effects.is_unbalanced)
            return true;
    }
    return false;
}

static call_plan refuse_call(void *context G_GNUC_UNUSED, segment *seg, state *now G_GNUC_UNUSED,
                             const call_site *call G_GNUC_UNUSED)
{
    return (call_plan){.entered = segment_truth(seg, false),
                       .refusal = "only paths without a call are wanted"};
}

static bool best_restores(const check_target *target, check_worker *worker, uint64_t start, uint64_t exit,
                          advisor advice, restored_frame *best)
{
    const entry_point entry = {.name = "",
                               .address = start,
                               .rule = {.via = VIA_RESUME, .interrupts = INTERRUPTS_OFF},
                               .from_kernel = true};
    g_autoptr(segment) seg = segment_run(target, worker, &entry, SEGMENT_PROBE, advice);
    int most = 2 * FEWEST_RESTORED - 1;
    term address = NULL;
    bool serves_exit = false;
    SEGMENT_EACH(each, seg) {
        restored_frame found = {0};
        term at = event_ends(each, END_EXIT) ? read_restores(seg, each, &found) : NULL;
        serves_exit |= at && each->at->address == exit;
        if (at && __builtin_popcount(found.taken.layout.saved) > most) {
            most = __builtin_popcount(found.taken.layout.saved);
            *best = found;
            best->instruction = each->at->decoded->exit;
            address = at;
        }
    }
    SEGMENT_EACH(each, seg) {
        if (address && event_ends(each, END_EXIT)) {
            read_edits(seg, each, address, best);
            read_handed_on(seg, each->snapshot, best);
        }
    }
    return address && serves_exit && !calls_unbalanced(seg);
}

/* A pointer that is loaded anew after a call on some paths is no single chain of loads. */
bool restored_frame_guess(const check_target *target, check_worker *worker, uint64_t start, uint64_t exit,
                          restored_frame *best)
{
    return best_restores(target, worker, start, exit, (advisor){.plan_call = refuse_call}, best) ||
           best_restores(target, worker, start, exit, (advisor){0}, best);
}
