#include "check/proof/monitor.h"

#include "check/infer/setup.h"
#include "check/proof/callee.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

static void log_note(trial *run, const state *now, note which, term when)
{
    term path = term_and(now->path, when);
    if (!term_is_false(path))
        explorer_log(&run->explored, EVENT_NOTE, path)->code = which;
}

static term truth(const trial *run, bool value)
{
    return term_truth(run->store, value);
}

static term from_user(trial *run, term pointer)
{
    const bool may_be = origin_of(run->space->sources, pointer) & (ORIGIN_USER | ORIGIN_FRAME);
    if (may_be && pointer->op == OP_ITE)
        return term_ite(pointer->operand[0], from_user(run, pointer->operand[1]),
                        from_user(run, pointer->operand[2]));
    return may_be ? truth(run, true) : place_of(run->space, pointer).where->wild;
}

/* An interrupt may come here, on the paths on which `open` holds. */
static void open_window(trial *run, state *now, term open)
{
    term on_stack = from_user(run, now->word[FIELD_RSP]), base = now->word[CPU_GS_BASE];
    term on_gs = term_or(trial_is(base, run->user_gs), from_user(run, base));
    term on_cr3 = term_is(now->word[GHOST_FOREIGN_CR3], 1);
    if (!term_is_false(term_or(on_stack, term_or(on_gs, on_cr3)))) {
        open = open ? open : term_is(now->word[CPU_IF], 1);
        log_note(run, now, HAZARD_USER_STACK, term_and(open, on_stack));
        log_note(run, now, HAZARD_USER_GS_OPEN, term_and(open, on_gs));
        log_note(run, now, HAZARD_USER_CR3_OPEN, term_and(open, on_cr3));
    }
    now->word[GHOST_UNSEEN_WORK] = trial_word(run, UINT64_MAX);
    now->word[GHOST_CLEARED] = term_constant(run->store, 1, 0);
}

void watch_callee(trial *run, state *now, bool may_enable)
{
    if (may_enable || !state_interrupts_off(now))
        open_window(run, now, may_enable ? truth(run, true) : NULL);
    log_note(run, now, HAZARD_USER_GS_USED, trial_is(now->word[CPU_GS_BASE], run->user_gs));
    now->word[GHOST_CLEARED] = term_constant(run->store, 1, 0);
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
    trial *run = context;
    const void *here = GSIZE_TO_POINTER(run->explored.at->address);
    const waiver *mark = g_hash_table_lookup(run->course->marks, here);
    if (mark) {
        trial_rely_on(run, &mark->head);
        log_note(run, now, NOTE_WAIVED, truth(run, true));
        if (!mark->obligations)
            return false;
    }
    const edit_rule *ended = g_hash_table_lookup(run->course->edit_ends, here);
    if (ended && trial_applies(run, ended->entries))
        callee_forget_frame(run, now);
    settle_interrupts(now);
    if (!state_interrupts_off(now) && !now->word[CPU_STI_SHADOW]->ones) {
        open_window(run, now, NULL);
        memory_forget(run->space, now, now->anchor, run->shape.size);
    }
    return !run->error;
}

/* A load shows which flags are clear. Those that a store sets are pending, and to clear one is no test of it.
 */
static void see_work_flags(trial *run, state *now, const event *access)
{
    if (!run->work_flags)
        return;
    const place flags = place_of(run->space, run->work_flags), at = place_of(run->space, access->value[0]);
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
static bool reads_iret_word(trial *run, state *now, const event *access)
{
    static const field popped[] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};
    const place at = place_of(run->space, access->value[0]);
    const int64_t skip = at.offset & 7;
    if (access->kind != EVENT_LOAD || skip * 8 + access->value[1]->width > 64)
        return false;
    term word = memory_load(run->space, now, place_address((place){at.where, at.offset - skip}), 8);
    int64_t offset;
    const bool in_frame = layout_holds(run, now, access->value[0], &offset);
    for (size_t i = 0; i < G_N_ELEMENTS(popped); i++) {
        const bool is_its_slot =
            run->shape.saved & FIELD_BIT(popped[i]) && run->shape.offset[popped[i]] == offset - skip;
        if (in_frame ? is_its_slot : word == now->word[GHOST_REFERENCE + popped[i]])
            return true;
    }
    return false;
}

static bool overlaps_code(const trial *run, const event *store)
{
    const uint64_t address = store->value[0]->value, size = store->value[1]->width / 8;
    const image_section *section = image_section_at(run->course->kernel, address);
    if (!section || !section->executable)
        return false;
    const uint64_t starts[] = {run->way->address, run->explored.calls ? run->explored.calls->target : 0};
    for (unsigned is_callee = 0; is_callee < 2 && starts[is_callee]; is_callee++) {
        const graph *shape = code_graph(run->shop->text, starts[is_callee], is_callee);
        for (unsigned i = 0; i < shape->count; i++) {
            const instruction *each = shape->order[i]->decoded;
            if (each && address < instruction_end(each) && each->address < address + size)
                return true;
        }
    }
    return false;
}

/* Code and constants are read from the file, so a path that writes them is beyond the model. */
static void guard_constants(trial *run, const state *now, const event *store)
{
    if (run->mode != TRIAL_PROBE && term_is_constant(store->value[0]) &&
        (memory_is_constant(run->space, store->value[0], store->value[1]->width / 8) ||
         overlaps_code(run, store)))
        explorer_stuck(&run->explored, now->path, "this writes to the image's code or constants");
}

/* Round-trip and fast-path speak only of the paths on which no callee edits the frame. */
static void take_edit(trial *run, state *now, int64_t offset)
{
    const frame before = trial_reference(now);
    layout_take_reference(run, now);
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT && run->mode == TRIAL_UNTOUCHED; each++) {
        if (run->shape.saved & FIELD_BIT(each) && run->shape.offset[each] == (offset & ~7)) {
            run->met_editor = true;
            now->path = term_and(now->path, term_equal(before.word[each], now->word[GHOST_REFERENCE + each]));
        }
    }
}

static void access_memory(void *context, state *now, const event *access, bool by_gs)
{
    trial *run = context;
    int64_t offset;
    if (by_gs)
        log_note(run, now, HAZARD_USER_GS_USED, trial_is(now->word[CPU_GS_BASE], run->user_gs));
    if (access->kind == EVENT_STORE)
        guard_constants(run, now, access);
    see_work_flags(run, now, access);
    if (!now->word[GHOST_CLEARED]->zeros && !reads_iret_word(run, now, access)) {
        log_note(run, now, NOTE_TOUCHED, term_is(now->word[GHOST_CLEARED], 1));
        now->word[GHOST_CLEARED] = term_constant(run->store, 1, 0);
    }
    const bool in_frame = layout_holds(run, now, access->value[0], &offset);
    if (in_frame && access->kind == EVENT_LOAD)
        log_note(run, now, NOTE_FRAME_READ, truth(run, true));
    else if (in_frame && callee_may_edit_frame(run))
        take_edit(run, now, offset);
    else if (run->last_summarised && access->kind == EVENT_LOAD && access->value[1]->tags & ORIGIN_KERNEL) {
        term word = access->value[1]->op == OP_EXTRACT ? access->value[1]->operand[0] : access->value[1];
        if (word->op == OP_VARIABLE && !g_hash_table_contains(run->outputs, word))
            g_hash_table_insert(run->outputs, (void *)word, GSIZE_TO_POINTER(run->last_summarised));
    }
}

/* The model takes these MSRs as constants, so a path that may write one is beyond it. */
static void guard_msrs(trial *run, const state *now, term index)
{
    term is_fixed =
        term_or(term_is(index, MSR_SYSENTER_CS), term_or(term_is(index, MSR_EFER), term_is(index, MSR_STAR)));
    term path = term_and(now->path, is_fixed);
    if (!term_is_false(path) && run->mode != TRIAL_PROBE)
        explorer_stuck(&run->explored, path,
                       "this may write EFER, STAR or SYSENTER_CS, which the proof takes as fixed");
}

/* A CR3 that is loaded on the way in is the kernel's, unless it is made from the user's and names the same
 * table. */
static term is_users_cr3(trial *run, state *now)
{
    const machine_rule *stated = &run->course->rules->machine;
    if (now->anchor) {
        term holds = stated->user_cr3 ? names_truth(run, NULL, stated->user_cr3, now, NULL) : NULL;
        return holds ? holds : truth(run, true);
    }
    term loaded = now->word[CPU_CR3], first = run->initial->word[CPU_CR3];
    g_autoptr(GPtrArray) ours = term_variables(loaded);
    g_autoptr(GPtrArray) theirs = term_variables(first);
    if (!g_ptr_array_find(ours, theirs->pdata[0], NULL))
        return truth(run, false);
    term same =
        term_and(run->isolated, term_equal(term_extract(loaded, 12, 40), term_extract(first, 12, 40)));
    /* One question here saves one for each instruction that runs with interrupts on. */
    return term_is_false(same) || trial_decide(run, same) == ANSWER_UNSATISFIABLE ? truth(run, false) : same;
}

static void stepped(void *context, state *now, const term *before)
{
    trial *run = context;
    const instruction *decoded = run->explored.at->decoded;
    const ZydisMnemonic name = decoded->decoded.mnemonic;
    if (name == ZYDIS_MNEMONIC_SWAPGS)
        run->swaps_gs = true;
    if (name == ZYDIS_MNEMONIC_WRMSR)
        guard_msrs(run, now, term_extract(before[FIELD_RCX], 0, 32));
    if (name == ZYDIS_MNEMONIC_VERW && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
        now->word[GHOST_CLEARED] = term_constant(run->store, 1, 1);
    if (now->word[CPU_CR3] == before[CPU_CR3])
        return;
    now->word[GHOST_FOREIGN_CR3] = term_from_truth(is_users_cr3(run, now), 1);
    if (!now->anchor || run->way->rule.via == VIA_RESUME)
        log_note(run, now, NOTE_SWAPPED_CR3, truth(run, true));
}

static term switch_value(void *context, const patch_switch *selector)
{
    return trial_switch(context, selector, true);
}

observer watch_observer(trial *run)
{
    return (observer){switch_value, arrive, access_memory, callee_enters, callee_summarise, stepped, run};
}
