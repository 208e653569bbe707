/* no-irq-window: interrupts are off while ring 0 runs on the user's stack, GS base or page tables. */
#include "check/obligations/violation.h"
#include "check/segment/formula.h"
#include "smt/term/rewrite.h"

static const char ADVICE[] =
    "Put IF in FMASK, enable interrupts only once the kernel's stack, GS and CR3 are loaded, and run CLI "
    "after the "
    "last call. If that callee returns with interrupts off, say so: `interrupts = off` under [call NAME].";
static const hazard ON_STACK = {"an interrupt can arrive while ring 0 runs on the user's stack", ADVICE};
static const hazard ON_GS = {"an interrupt can arrive while ring 0 has the user's GS base", ADVICE};
static const hazard ON_CR3 = {"an interrupt can arrive while ring 0 has the user's page tables", ADVICE};
/* Never charged: it tells that the entry does not stay on the page tables that it arrives with. */
static const hazard SWAPPED_CR3 = {0};

static term from_user(segment *seg, term pointer)
{
    const bool may_be = taint_of(seg->space->sources, pointer) & (TAINT_USER | TAINT_FRAME);
    if (may_be && pointer->op == OP_ITE)
        return term_ite(pointer->operand[0], from_user(seg, pointer->operand[1]),
                        from_user(seg, pointer->operand[2]));
    return may_be ? segment_truth(seg, true) : place_of(seg->space, pointer).where->user_controlled;
}

static void note_window(segment *seg, state *now, term enabled)
{
    term on_stack = from_user(seg, now->word[FIELD_RSP]), base = now->word[CPU_GS_BASE];
    term on_gs = term_or(segment_is(base, seg->user_gs), from_user(seg, base));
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
static term is_users_cr3(segment *seg, state *now)
{
    const machine_rule *stated = &seg->target->rules->machine;
    if (now->frame_base) {
        term holds = stated->user_cr3 ? formula_holds(seg, NULL, stated->user_cr3, now, NULL) : NULL;
        return holds ? holds : segment_truth(seg, true);
    }
    term loaded = now->word[CPU_CR3], first = seg->initial->word[CPU_CR3];
    g_autoptr(GPtrArray) ours = term_variables(loaded);
    g_autoptr(GPtrArray) theirs = term_variables(first);
    if (!g_ptr_array_find(ours, g_ptr_array_index(theirs, 0), NULL))
        return segment_truth(seg, false);
    term same =
        term_and(seg->isolated, term_equal(term_extract(loaded, 12, 40), term_extract(first, 12, 40)));
    /* One question here saves one for each instruction that runs with interrupts on. */
    return term_is_false(same) || segment_decide(seg, same) == ANSWER_UNSATISFIABLE
               ? segment_truth(seg, false)
               : same;
}

static void watch(segment *seg, state *now, const transition *taken)
{
    if (taken->kind == AT_START)
        now->word[GHOST_FOREIGN_CR3] = term_constant(seg->store, 1, seg->entry->rule.via != VIA_RESUME);
    if (taken->kind == AT_INTERRUPT)
        note_window(seg, now, taken->enabled);
    if (taken->kind != AT_STEP || now->word[CPU_CR3] == taken->before[CPU_CR3])
        return;
    now->word[GHOST_FOREIGN_CR3] = term_from_truth(is_users_cr3(seg, now), 1);
    if (!now->frame_base || seg->entry->rule.via == VIA_RESUME)
        hazard_note(seg, now, &SWAPPED_CR3, NULL, NULL);
}

static void on_the_way(const violation_search *search)
{
    const segment *seg = search->seg;
    const unsigned first = search->found->count;
    hazard_charge(search, &ON_STACK, segment_truth(seg, true));
    hazard_charge(search, &ON_GS, segment_truth(seg, seg->swaps_gs));
    hazard_charge(search, &ON_CR3, term_or(seg->isolated, segment_noted(seg, NOTE_HAZARD, &SWAPPED_CR3)));
    for (unsigned i = first;
         i < search->found->count && search->end && exit_is_sysexit(search->end->leaving.instruction); i++)
        search->found->at[i].advice = arena_printf(
            seg->pool,
            "POPF lets an interrupt in at once: pop the flags with IF clear, and end in STI, SYSEXIT. %s",
            ADVICE);
}

const obligation_definition NO_IRQ_WINDOW = {.step = watch, .on_the_way = on_the_way};
