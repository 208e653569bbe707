#include "check/proof/monitor.h"

#include "check/obligations/no_pending_work.h"
#include "check/obligations/violation.h"
#include "check/proof/call.h"
#include "check/proof/callee.h"
#include "check/proof/cut_assertion.h"
#include "check/proof/interrupted.h"
#include "check/proof/other_frame.h"
#include "check/proof/premises.h"
#include "check/proof/thunks.h"
#include "check/proof/work_pointers.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

/* IF may be a choice, or restored from a saved copy, and yet be clear on every path that comes here. */
static void settle_interrupts(state *now)
{
    term enabled = now->word[CPU_IF];
    if (!term_is_constant(enabled) && enabled->op != OP_VARIABLE &&
        !term_may_meet(now->path, term_is(enabled, 1)))
        now->word[CPU_IF] = term_like(enabled, 0);
}

static void pass_label(segment *seg, state *now, const waiver *mark)
{
    segment_rely_on(seg, &mark->head);
    segment_note(seg, now, NOTE_WAIVED, NULL)->detail = mark;
    if (!mark->obligations)
        path_end(&seg->explored, now, NULL, END_WAIVED, NULL);
}

/* A handler that keeps the kernel's GS base, CR3 and stack is ordinary kernel code, and no entry code. A
 * large image has too much of it to be worth a look. */
static bool is_ordinary_code(segment *seg, const state *now)
{
    return seg->target->is_large && (seg->entry->is_function || callee_is_inside_handler(seg)) &&
           segment_is_ordinary(seg, now);
}

static void note_moment(segment *seg, state *now)
{
    if (seg->target->interfering && (seg->mode == SEGMENT_ANY_FRAME || seg->entry->interrupts) &&
        !is_ordinary_code(seg, now))
        segment_note(seg, now, NOTE_MOMENT, NULL)->snapshot = state_copy(seg->space, now);
}

static void stop_at_cut(segment *seg, state *now, const cut_point *cut)
{
    settle_interrupts(now);
    if (!cut_serves(seg->target, seg->entry) || !cut_assertion_holds(cut, seg, now))
        return;
    note_moment(seg, now);
    obligations_step(seg, now, (transition){.kind = AT_CUT});
    path_end(&seg->explored, now, NULL, END_AT_CUT, NULL);
}

/* The frame is in place at such a label, also on a path that has made no call. */
static void end_edit(segment *seg, state *now)
{
    if (!now->frame_base && entry_is_call(seg->entry) && layout_stated(seg))
        layout_adopt_stated(seg, now);
    if (now->frame_base)
        layout_take_reference(seg, now);
    callee_havoc_frame(seg, now);
}

/* What is on a stack that RSP has left survives an interrupt if the stack is the task's, and not if it is the
 * CPU's. */
static void note_left_behind(segment *seg, const state *before, const state *now)
{
    for (const cell *each = before->cells; each < before->cells + before->cell_count; each++) {
        if (each->value->tags & TAINT_USER && !(each->at.where->base->tags & TAINT_MACHINE) &&
            !memory_peek(now, each->at))
            list_add(seg->pool, &seg->left_behind, each->at);
    }
}

static void doubt_return_to_stack(segment *seg, const state *now, term old_rsp)
{
    if (!seg->left_behind.count)
        return;
    const place top = place_plus(place_of(seg->space, now->word[FIELD_RSP]), LARGEST_FRAME);
    const place old_top = place_plus(place_of(seg->space, old_rsp), LARGEST_FRAME);
    EACH(word, seg->left_behind) {
        if (place_lies_below(*word, top, LARGEST_FRAME) &&
            !place_lies_below(*word, old_top, UINT64_C(2) * LARGEST_FRAME)) {
            space_note_slack(seg->space, now->path,
                             "this goes wrong if the stack that RSP had left, with interrupts on, is used by "
                             "another task meanwhile, as a CPU's entry stack is");
            return;
        }
    }
}

/* frame-block holds of a frame as soon as it has been saved, although it is adopted only at the first call.
 */
static void take_interrupt(segment *seg, state *now)
{
    premises_watch_interrupt(seg, now);
    obligations_step(seg, now, (transition){.kind = AT_INTERRUPT});
    if (now->frame_base) {
        layout_havoc_around(seg, now);
        return;
    }
    const state *before = state_copy(seg->space, now);
    if (seg->advice.plan_call && seg->entry->rule.via != VIA_RESUME && !layout_stated(seg)) {
        const unsigned adopted = seg->layouts.count;
        state *ahead = state_copy(seg->space, now);
        seg->advice.plan_call(seg->advice.context, seg, ahead, &(call_site){.is_interrupt = true});
        seg->layouts.count = adopted;
        now->frame_base = ahead->frame_base;
        now->layout = ahead->layout;
    }
    layout_havoc_around(seg, now);
    now->frame_base = NULL;
    now->layout = NULL;
    note_left_behind(seg, before, now);
}

static void stop_at_resumer(segment *seg, state *now)
{
    EACH(each, seg->entry->resumers) {
        if (each->address != seg->explored.at->address || !now->frame_base || path_is_over(now))
            continue;
        premises_watch_resumer(seg, now, each);
        path_end(&seg->explored, now, NULL, END_NO_RETURN, NULL);
    }
}

/* Each exit's goals and witness take time with the length of the entry's code. No kernel has twenty. */
static void count_exit(segment *seg)
{
    enum { EXIT_LIMIT = 500 };
    list_include(seg->pool, &seg->exits_met, seg->explored.at->address);
    if (!seg->error && seg->exits_met.count > EXIT_LIMIT)
        fail(&seg->error, "%s: %s leads to more exits than the limit of %d", image_path(seg->target->kernel),
             seg->entry->name, EXIT_LIMIT);
}

static void arrive(void *context, state *now)
{
    segment *seg = context;
    const void *here = GSIZE_TO_POINTER(seg->explored.at->address);
    const waiver *mark = g_hash_table_lookup(seg->target->marks, here);

    if (seg->advice.cut && seg->advice.cut->start.address == seg->explored.at->address)
        stop_at_cut(seg, now, seg->advice.cut);
    stop_at_resumer(seg, now);
    if (seg->entry->is_coarse && seg->explored.at->loop_end)
        term_begin_layer(seg->store);
    if (mark && !path_is_over(now))
        pass_label(seg, now, mark);
    if (seg->explored.at->decoded->flow == FLOW_EXIT && !path_is_over(now))
        other_frame_watch(seg, now);
    if (seg->explored.at->decoded->flow == FLOW_EXIT)
        count_exit(seg);
    if (seg->error && !path_is_over(now))
        path_end(&seg->explored, now, NULL, END_INCOMPLETE, "the profile is at fault");
    if (path_is_over(now))
        return;
    const edit_rule *ended = g_hash_table_lookup(seg->target->edit_ends, here);
    if (ended && segment_applies(seg, ended->entries))
        end_edit(seg, now);
    premises_watch_arrival(seg, now);
    if (path_is_over(now))
        return;
    note_moment(seg, now);
    settle_interrupts(now);
    if (!state_interrupts_off(now) && !now->word[CPU_STI_SHADOW]->ones)
        take_interrupt(seg, now);
}

/* Round-trip and fast-path speak only of the paths on which no callee edits the frame. */
static void take_edit(segment *seg, state *now, int64_t offset)
{
    const frame before = segment_reference(now);
    const field edited = layout_field_at(now->layout, offset & ~7);
    layout_take_reference(seg, now);
    if (seg->mode == SEGMENT_UNTOUCHED && edited != FIELD_RAX && edited != FIELD_COUNT) {
        seg->met_editor = true;
        path_end(&seg->explored, now,
                 term_not(term_equal(before.word[edited], now->word[GHOST_REFERENCE + edited])), END_EDITED,
                 NULL);
    }
}

static void vary_stub(segment *seg, state *now, const event *store)
{
    const address_list constants = seg->entry->family->constants;
    term any = segment_variable(seg, store->value[1]->width, "vector", TAINT_MACHINE),
         is_one = segment_truth(seg, false);
    for (unsigned first = 0, last = 0; first < constants.count; first = ++last) {
        while (last + 1 < constants.count && constants.at[last + 1] == constants.at[last] + 1)
            last++;
        is_one = term_or(is_one, term_not(term_below(term_like(any, last - first),
                                                     term_with(OP_SUB, any, constants.at[first]))));
    }
    segment_assume(seg, is_one);
    memory_store(seg->space, now, store->value[0], any);
}

static void access_memory(void *context, state *now, const event *access, bool by_gs)
{
    segment *seg = context;
    int64_t offset;
    if (access->kind == EVENT_LOAD)
        callee_watch_load(seg, now, access->value[0]);
    obligations_step(seg, now, (transition){AT_ACCESS, .access = access, .by_gs = by_gs});
    work_pointers_watch_access(seg, now, access);
    if (access->kind == EVENT_STORE)
        premises_watch_store(seg, now, access);
    else
        formula_assume_of_load(seg, now, access->value[1]);
    if (access->kind == EVENT_STORE && seg->entry->family && seg->entry->family->store == access->at->address)
        vary_stub(seg, now, access);
    if (!layout_holds(seg, now, access->value[0], &offset))
        return;
    if (access->kind == EVENT_LOAD)
        segment_note(seg, now, NOTE_FRAME_READ, NULL);
    else if (callee_may_edit_frame(seg))
        take_edit(seg, now, offset);
}

static void note_switch(segment *seg, state *now, const term *before)
{
    const instruction *decoded = seg->explored.at->decoded;
    const ZydisMnemonic name = decoded->mnemonic;
    const bool loads_rsp =
        now->word[FIELD_RSP] != before[FIELD_RSP] && name != ZYDIS_MNEMONIC_ADD &&
        name != ZYDIS_MNEMONIC_SUB &&
        (name == ZYDIS_MNEMONIC_XCHG || (decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                                         decoded->operands[0].reg == ZYDIS_REGISTER_RSP));
    if (seg->mode != SEGMENT_PROBE && !path_is_over(now) &&
        (loads_rsp || now->word[CPU_GS_BASE] != before[CPU_GS_BASE] ||
         now->word[CPU_CR3] != before[CPU_CR3] || now->word[CPU_IF] != before[CPU_IF]))
        segment_note(seg, now, NOTE_SWITCHED, NULL)->snapshot = state_copy(seg->space, now);
}

static void stepped(void *context, state *now, const term *before)
{
    segment *seg = context;
    premises_watch_step(seg, now, before);
    thunks_watch_step(seg, now);
    obligations_step(seg, now, (transition){AT_STEP, .before = before});
    if (seg->entry->from_kernel && seg->entry->rule.via == VIA_INTERRUPT) {
        interrupted_watch_stack(seg, now, before);
        if (now->word[CPU_ZF] != before[CPU_ZF] && !seg->entry->interrupts)
            interrupted_watch_comparison(seg, now);
    }
    doubt_return_to_stack(seg, now, before[FIELD_RSP]);
    note_switch(seg, now, before);
}

/* A summarised callee passes its own label too. */
static void summarise(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    const waiver *mark =
        g_hash_table_lookup(seg->target->marks, GSIZE_TO_POINTER(callee_fixed_target(seg, call)));
    if (mark && mark->obligations && segment_applies(seg, mark->entries))
        pass_label(seg, now, mark);
    callee_summarise(seg, now, call);
}

static term switch_value(void *context, const patch_switch *selector)
{
    return segment_switch(context, selector, true);
}

/* A run that is only about the work flags goes both ways at any other test. That keeps its conditions small.
 */
static term decide_coarsely(void *context, term taken)
{
    segment *seg = context;
    return work_is_tested_by(seg, taken) ? taken : term_local_truth(seg->store, "either", TAINT_KERNEL);
}

monitor monitor_of(segment *seg)
{
    return (monitor){switch_value,
                     arrive,
                     access_memory,
                     callee_enters,
                     summarise,
                     stepped,
                     seg->entry->is_coarse ? decide_coarsely : NULL,
                     callee_jumped_to,
                     seg->entry->fault ? interrupted_fault_at_load : NULL,
                     seg};
}
