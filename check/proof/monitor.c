#include "check/proof/monitor.h"

#include "check/infer/setup.h"
#include "check/proof/callee.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

static void log_note(segment *seg, const state *now, note which, term when)
{
    term path = term_and(now->path, when);
    if (!term_is_false(path))
        executor_log(&seg->explored, EVENT_NOTE, path)->code = which;
}

static term truth(const segment *seg, bool value)
{
    return term_truth(seg->store, value);
}

static term from_user(segment *seg, term pointer)
{
    const bool may_be = taint_of(seg->space->sources, pointer) & (TAINT_USER | TAINT_FRAME);
    if (may_be && pointer->op == OP_ITE)
        return term_ite(pointer->operand[0], from_user(seg, pointer->operand[1]),
                        from_user(seg, pointer->operand[2]));
    return may_be ? truth(seg, true) : place_of(seg->space, pointer).where->user_controlled;
}

/* An interrupt may come here, on the paths on which `open` holds. */
static void open_window(segment *seg, state *now, term open)
{
    term on_stack = from_user(seg, now->word[FIELD_RSP]), base = now->word[CPU_GS_BASE];
    term on_gs = term_or(segment_is(base, seg->user_gs), from_user(seg, base));
    term on_cr3 = term_is(now->word[GHOST_FOREIGN_CR3], 1);
    if (!term_is_false(term_or(on_stack, term_or(on_gs, on_cr3)))) {
        open = open ? open : term_is(now->word[CPU_IF], 1);
        log_note(seg, now, HAZARD_USER_STACK, term_and(open, on_stack));
        log_note(seg, now, HAZARD_USER_GS_OPEN, term_and(open, on_gs));
        log_note(seg, now, HAZARD_USER_CR3_OPEN, term_and(open, on_cr3));
    }
    now->word[GHOST_UNSEEN_WORK] = segment_word(seg, UINT64_MAX);
    now->word[GHOST_CLEARED] = term_constant(seg->store, 1, 0);
}

void monitor_callee(segment *seg, state *now, bool may_enable)
{
    if (may_enable || !state_interrupts_off(now))
        open_window(seg, now, may_enable ? truth(seg, true) : NULL);
    log_note(seg, now, HAZARD_USER_GS_USED, segment_is(now->word[CPU_GS_BASE], seg->user_gs));
    now->word[GHOST_CLEARED] = term_constant(seg->store, 1, 0);
}

/* IF may be a choice, or restored from a saved copy, and yet be clear on every path that comes here. */
static void settle_interrupts(state *now)
{
    term enabled = now->word[CPU_IF];
    if (!term_is_constant(enabled) && enabled->op != OP_VARIABLE &&
        term_is_false(term_and(now->path, term_is(enabled, 1))))
        now->word[CPU_IF] = term_like(enabled, 0);
}

static bool arrive(void *context, state *now)
{
    segment *seg = context;
    const void *here = GSIZE_TO_POINTER(seg->explored.at->address);
    const waiver *mark = g_hash_table_lookup(seg->target->marks, here);
    if (mark) {
        segment_rely_on(seg, &mark->head);
        log_note(seg, now, NOTE_WAIVED, truth(seg, true));
        if (!mark->obligations)
            return false;
    }
    const edit_rule *ended = g_hash_table_lookup(seg->target->edit_ends, here);
    if (ended && segment_applies(seg, ended->entries))
        callee_havoc_frame(seg, now);
    settle_interrupts(now);
    if (!state_interrupts_off(now) && !now->word[CPU_STI_SHADOW]->ones) {
        open_window(seg, now, NULL);
        memory_havoc(seg->space, now, now->frame_base, seg->layout.size);
    }
    return !seg->error;
}

/* A load shows which flags are clear. Those that a store sets are pending, and to clear one is no test of it.
 */
static void see_work_flags(segment *seg, state *now, const event *access)
{
    if (!seg->work_flags)
        return;
    const place flags = place_of(seg->space, seg->work_flags), at = place_of(seg->space, access->value[0]);
    const uint64_t low = ((uint64_t)at.offset - (uint64_t)flags.offset) * 8;
    if (at.where != flags.where || (uint64_t)at.offset - (uint64_t)flags.offset >= 8)
        return;
    const unsigned skip = (unsigned)low, width = MIN(access->value[1]->width, 64 - skip);
    term unseen = now->word[GHOST_UNSEEN_WORK], part = term_extract(access->value[1], 0, width);
    part = term_binary(access->kind == EVENT_LOAD ? OP_AND : OP_OR, part, term_extract(unseen, skip, width));
    if (skip)
        part = term_concat(part, term_extract(unseen, 0, skip));
    now->word[GHOST_UNSEEN_WORK] =
        part->width == 64 ? part : term_concat(term_extract(unseen, part->width, 64 - part->width), part);
}

/* Whether a load reads from one of the five words: it gives what the reference has there, at its place. */
static bool reads_iret_word(segment *seg, state *now, const event *access)
{
    static const field popped[] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};
    const place at = place_of(seg->space, access->value[0]);
    const int64_t skip = at.offset & 7;
    if (access->kind != EVENT_LOAD || skip * 8 + access->value[1]->width > 64)
        return false;
    term word = memory_load(seg->space, now, place_address((place){at.where, at.offset - skip}), 8);
    int64_t offset;
    const bool in_frame = layout_holds(seg, now, access->value[0], &offset);
    for (size_t i = 0; i < G_N_ELEMENTS(popped); i++) {
        const bool is_its_slot =
            seg->layout.saved & FIELD_BIT(popped[i]) && seg->layout.offset[popped[i]] == offset - skip;
        if (in_frame ? is_its_slot : word == now->word[GHOST_REFERENCE + popped[i]])
            return true;
    }
    return false;
}

static bool overlaps_code(const segment *seg, const event *store)
{
    const uint64_t address = store->value[0]->value, size = store->value[1]->width / 8;
    const image_section *section = image_section_at(seg->target->kernel, address);
    if (!section || !section->executable)
        return false;
    const uint64_t starts[] = {seg->entry->address, seg->explored.calls ? seg->explored.calls->target : 0};
    for (unsigned is_callee = 0; is_callee < 2 && starts[is_callee]; is_callee++) {
        const cfg *graph = code_cfg(seg->worker->text, starts[is_callee], is_callee);
        for (unsigned i = 0; i < graph->count; i++) {
            const instruction *each = graph->order[i]->decoded;
            if (each && address < instruction_end(each) && each->address < address + size)
                return true;
        }
    }
    return false;
}

/* Code and constants are read from the file, so a path that writes them is beyond the model. */
static void guard_constants(segment *seg, const state *now, const event *store)
{
    if (seg->mode != SEGMENT_PROBE && term_is_constant(store->value[0]) &&
        (memory_is_constant(seg->space, store->value[0], store->value[1]->width / 8) ||
         overlaps_code(seg, store)))
        executor_incomplete(&seg->explored, now->path, "this writes to the image's code or constants");
}

/* Round-trip and fast-path speak only of the paths on which no callee edits the frame. */
static void take_edit(segment *seg, state *now, int64_t offset)
{
    const frame before = segment_reference(now);
    layout_take_reference(seg, now);
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT && seg->mode == SEGMENT_UNTOUCHED; each++) {
        if (seg->layout.saved & FIELD_BIT(each) && seg->layout.offset[each] == (offset & ~7)) {
            seg->met_editor = true;
            now->path = term_and(now->path, term_equal(before.word[each], now->word[GHOST_REFERENCE + each]));
        }
    }
}

static void access_memory(void *context, state *now, const event *access, bool by_gs)
{
    segment *seg = context;
    int64_t offset;
    if (by_gs)
        log_note(seg, now, HAZARD_USER_GS_USED, segment_is(now->word[CPU_GS_BASE], seg->user_gs));
    if (access->kind == EVENT_STORE)
        guard_constants(seg, now, access);
    see_work_flags(seg, now, access);
    if (!now->word[GHOST_CLEARED]->zeros && !reads_iret_word(seg, now, access)) {
        log_note(seg, now, NOTE_TOUCHED, term_is(now->word[GHOST_CLEARED], 1));
        now->word[GHOST_CLEARED] = term_constant(seg->store, 1, 0);
    }
    const bool in_frame = layout_holds(seg, now, access->value[0], &offset);
    if (in_frame && access->kind == EVENT_LOAD)
        log_note(seg, now, NOTE_FRAME_READ, truth(seg, true));
    else if (in_frame && callee_may_edit_frame(seg))
        take_edit(seg, now, offset);
    else if (seg->last_summarised && access->kind == EVENT_LOAD && access->value[1]->tags & TAINT_KERNEL) {
        term word = access->value[1]->op == OP_EXTRACT ? access->value[1]->operand[0] : access->value[1];
        if (word->op == OP_VARIABLE && !g_hash_table_contains(seg->outputs, word))
            g_hash_table_insert(seg->outputs, (void *)word, GSIZE_TO_POINTER(seg->last_summarised));
    }
}

/* The model takes these MSRs as constants, so a path that may write one is beyond it. */
static void guard_msrs(segment *seg, const state *now, term index)
{
    term is_fixed =
        term_or(term_is(index, MSR_SYSENTER_CS), term_or(term_is(index, MSR_EFER), term_is(index, MSR_STAR)));
    term path = term_and(now->path, is_fixed);
    if (!term_is_false(path) && seg->mode != SEGMENT_PROBE)
        executor_incomplete(&seg->explored, path,
                            "this may write EFER, STAR or SYSENTER_CS, which the proof takes as fixed");
}

/* A CR3 that is loaded on the way in is the kernel's, unless it is made from the user's and names the same
 * table. */
static term is_users_cr3(segment *seg, state *now)
{
    const machine_rule *stated = &seg->target->rules->machine;
    if (now->frame_base) {
        term holds = stated->user_cr3 ? formula_holds(seg, NULL, stated->user_cr3, now, NULL) : NULL;
        return holds ? holds : truth(seg, true);
    }
    term loaded = now->word[CPU_CR3], first = seg->initial->word[CPU_CR3];
    g_autoptr(GPtrArray) ours = term_variables(loaded);
    g_autoptr(GPtrArray) theirs = term_variables(first);
    if (!g_ptr_array_find(ours, theirs->pdata[0], NULL))
        return truth(seg, false);
    term same =
        term_and(seg->isolated, term_equal(term_extract(loaded, 12, 40), term_extract(first, 12, 40)));
    /* One question here saves one for each instruction that runs with interrupts on. */
    return term_is_false(same) || segment_decide(seg, same) == ANSWER_UNSATISFIABLE ? truth(seg, false)
                                                                                    : same;
}

static void stepped(void *context, state *now, const term *before)
{
    segment *seg = context;
    const instruction *decoded = seg->explored.at->decoded;
    const ZydisMnemonic name = decoded->decoded.mnemonic;
    if (name == ZYDIS_MNEMONIC_SWAPGS)
        seg->swaps_gs = true;
    if (name == ZYDIS_MNEMONIC_WRMSR)
        guard_msrs(seg, now, term_extract(before[FIELD_RCX], 0, 32));
    if (name == ZYDIS_MNEMONIC_VERW && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
        now->word[GHOST_CLEARED] = term_constant(seg->store, 1, 1);
    if (now->word[CPU_CR3] == before[CPU_CR3])
        return;
    now->word[GHOST_FOREIGN_CR3] = term_from_truth(is_users_cr3(seg, now), 1);
    if (!now->frame_base || seg->entry->rule.via == VIA_RESUME)
        log_note(seg, now, NOTE_SWAPPED_CR3, truth(seg, true));
}

static term switch_value(void *context, const patch_switch *selector)
{
    return segment_switch(context, selector, true);
}

monitor monitor_monitor(segment *seg)
{
    return (monitor){switch_value, arrive, access_memory, callee_enters, callee_summarise, stepped, seg};
}
