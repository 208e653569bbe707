/* no-irq-window: interrupts are off while ring 0 runs on the user's stack, GS base or page tables. */
#include "check/obligations/user_gs.h"
#include "check/segment/formula.h"
#include "smt/term/rewrite.h"

static const char ADVICE[] =
    "Put IF in FMASK, enable interrupts only once the kernel's stack, GS and CR3 are loaded, and run CLI "
    "after the "
    "last call. If that callee returns with interrupts off, say so: `interrupts = off` under [call NAME].";
static const hazard ON_STACK = {"an interrupt can arrive while ring 0 runs on the user's stack", ADVICE,
                                "rsp"};
static const hazard ON_GS = {"an interrupt can arrive while ring 0 has the user's GS base", ADVICE,
                             "gs-base"};
static const hazard ON_CR3 = {"an interrupt can arrive while ring 0 has the user's page tables", ADVICE,
                              "cr3"};
/* Never charged: it tells that the entry does not stay on the page tables that it arrives with. */
static const hazard SWAPPED_CR3 = {0};

static void note_window(segment *seg, state *now, term enabled)
{
    term on_stack = segment_from_user(seg, now->word[FIELD_RSP]), base = now->word[CPU_GS_BASE];
    term on_gs = term_or(taint_when(seg->space->sources, base, TAINT_USER_GS), segment_from_user(seg, base));
    term on_cr3 = term_is(now->word[GHOST_FOREIGN_CR3], 1);
    if (term_is_false(term_or(on_stack, term_or(on_gs, on_cr3))))
        return;
    enabled = enabled ? enabled : term_is(now->word[CPU_IF], 1);
    hazard_note(seg, now, &ON_STACK, term_and(enabled, on_stack), NULL);
    hazard_note(seg, now, &ON_GS, term_and(enabled, on_gs), NULL);
    hazard_note(seg, now, &ON_CR3, term_and(enabled, on_cr3), NULL);
}

/* A CR3 that is loaded on the way in is the kernel's, unless it is made from the user's and names the same
 * table. */
static bool is_certain(const segment *seg, const state *now, term condition)
{
    return !term_is_false(condition) &&
           segment_decide(seg, term_and(now->path, term_not(condition))) == ANSWER_UNSATISFIABLE;
}

/* False unless the value is made from the CR3 that the entry found. */
static term names_first_table(segment *seg, term loaded)
{
    term first = seg->initial->word[CPU_CR3];
    const term_list variables = term_variables(loaded);
    if (!list_has(variables, term_only_variable(first)))
        return segment_truth(seg, false);
    return term_equal(term_extract(loaded, 12, 40), term_extract(first, 12, 40));
}

/* On the way in a CR3 is the kernel's unless it is seen to be the user's: by the profile's formula, or
 * because it names the table that the entry found. */
static term is_users_on_the_way_in(segment *seg, state *now, term loaded)
{
    if (loaded->op == OP_ITE) {
        state *then = state_where(seg->space, now, loaded->operand[0]);
        state *otherwise = state_where(seg->space, now, term_not(loaded->operand[0]));
        term first = then ? is_users_on_the_way_in(seg, then, loaded->operand[1]) : segment_truth(seg, false);
        return otherwise ? term_ite(loaded->operand[0], first,
                                    is_users_on_the_way_in(seg, otherwise, loaded->operand[2]))
                         : first;
    }
    const formula *stated = seg->target->rules->machine.user_cr3;
    state *with = state_copy(seg->space, now);
    with->word[CPU_CR3] = term_with(OP_AND, loaded, INT64_MAX);
    term holds = stated ? formula_holds(seg, &FORMULA_MAY_WAIT, stated, with, NULL) : NULL;
    term same = names_first_table(seg, loaded);
    if (is_certain(seg, now, holds ? term_or(same, term_and(seg->isolated, holds)) : same))
        return segment_truth(seg, true);
    /* One question here saves one for each instruction that runs with interrupts on. */
    same = term_and(seg->isolated, same);
    return is_certain(seg, now, term_not(same)) ? segment_truth(seg, false) : same;
}

/* On the way out it is the user's unless it is seen to be the kernel's: by the formula, or because the kernel
 * goes back to the tables that its callees ran on. */
static term is_users_on_the_way_out(segment *seg, state *now, term loaded)
{
    const formula *stated = seg->target->rules->machine.user_cr3;
    term holds = stated ? formula_holds(seg, NULL, stated, now, NULL) : NULL;
    term goes_back = segment_is(now->word[CPU_CR3], now->word[GHOST_KERNEL_CR3]);
    if (holds && !term_is_false(goes_back) && seg->entry->rule.via != VIA_RESUME)
        goes_back = term_and(goes_back, term_not(is_users_on_the_way_in(seg, now, loaded)));
    return holds ? term_and(holds, term_not(goes_back)) : term_not(goes_back);
}

static void load_cr3(segment *seg, state *now)
{
    term loaded = now->word[CPU_CR3];
    if (loaded->op == OP_AND && loaded->operand[1] == term_like(loaded, INT64_MAX))
        loaded = loaded->operand[0];
    term is_users = now->frame_base ? is_users_on_the_way_out(seg, now, loaded)
                                    : is_users_on_the_way_in(seg, now, loaded);
    now->word[GHOST_FOREIGN_CR3] = term_from_truth(is_users, 1);
    if (!now->frame_base || seg->entry->rule.via == VIA_RESUME)
        hazard_note(seg, now, &SWAPPED_CR3, now->frame_base ? NULL : term_not(is_users), NULL);
}

static void watch(segment *seg, state *now, const transition *taken)
{
    if (taken->kind == AT_START)
        now->word[GHOST_FOREIGN_CR3] = term_constant(seg->store, 1, seg->entry->rule.via != VIA_RESUME);
    if (taken->kind == AT_INTERRUPT)
        note_window(seg, now, taken->enabled);
    if (taken->kind == AT_CUT)
        note_window(seg, now, segment_truth(seg, true));
    if (taken->kind == AT_STEP && now->word[CPU_CR3] != taken->before[CPU_CR3] && !seg->entry->from_kernel)
        load_cr3(seg, now);
}

static void on_the_way(const violation_search *search)
{
    const segment *seg = search->seg;
    const unsigned first = search->found->count;
    hazard_charge(search, &ON_STACK, segment_truth(seg, true));
    const unsigned first_on_gs = search->found->count;
    hazard_charge(search, &ON_GS, segment_truth(seg, seg->swaps_gs));
    user_gs_doubt_need(search, first_on_gs);
    hazard_charge(search, &ON_CR3, term_or(seg->isolated, segment_noted(seg, NOTE_HAZARD, &SWAPPED_CR3)));
    for (unsigned i = first;
         i < search->found->count && search->end && exit_is_sysexit(search->end->leaving.instruction); i++)
        search->found->at[i].advice = arena_printf(
            seg->pool,
            "POPF lets an interrupt in at once: pop the flags with IF clear, and end in STI, SYSEXIT. %s",
            ADVICE);
}

const obligation_definition NO_IRQ_WINDOW = {.step = watch, .on_the_way = on_the_way};
