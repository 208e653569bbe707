/* user-gs: the exit leaves the user's GS base loaded, and a kernel that swaps GS makes no access through it.
 */
#include "check/obligations/user_gs.h"

#include "smt/term/rewrite.h"
#include "spec/x86/msr.h"

static const char USED_FINDING[] = "kernel memory is addressed through the user's GS base";
static const char USED_ADVICE[] = "Keep GS accesses and calls between the two SWAPGS.";
static const hazard USED = {USED_FINDING, USED_ADVICE, "gs-base"};
static const hazard CALLED = {USED_FINDING, USED_ADVICE, "gs-base"};

/* A pointer that was made from the user's base, or loaded from where one was stored. */
static term is_from_user_gs(segment *seg, term pointer)
{
    taints *sources = seg->space->sources;
    if (taint_of(sources, pointer) & TAINT_USER_GS)
        return taint_when(sources, pointer, TAINT_USER_GS);
    return segment_truth(seg, list_has(place_of(seg->space, pointer).where->roots, seg->user_gs));
}

/* Without a prefix, an address that the path has checked to be the user's own is an access on its behalf.
 * That it happens to be one on this machine is no check, so the facts are left out. */
static term uses_user_gs(segment *seg, const state *now, const transition *taken)
{
    if (taken->kind == AT_SUMMARY || taken->by_gs)
        return is_from_user_gs(seg, now->word[CPU_GS_BASE]);
    term derived = is_from_user_gs(seg, taken->access->value[0]);
    term unchecked =
        term_is_false(derived) ? derived : term_and(derived, term_bit(taken->access->value[0], 63));
    const bool is_checked =
        term_is_false(unchecked) ||
        solver_decide(seg->worker->prover, term_and(now->path, unchecked), NULL) == ANSWER_UNSATISFIABLE;
    return is_checked ? segment_truth(seg, false) : derived;
}

/* Without FSGSBASE the user's base may well be the one that its selector gives. */
static void note_reloaded_selector(segment *seg, const state *now, const term *before)
{
    const instruction *decoded = seg->explored.at->decoded;
    const instruction_operand *to = &decoded->operands[0], *from = &decoded->operands[1];
    if (to->type != ZYDIS_OPERAND_TYPE_REGISTER || to->reg != ZYDIS_REGISTER_GS ||
        now->word[CPU_GS_BASE] == before[CPU_GS_BASE] || before[CPU_GS_BASE] != seg->user_gs ||
        seg->target->tables.cr4_set >> CR4_FSGSBASE & 1 ||
        (decoded->mnemonic == ZYDIS_MNEMONIC_MOV && from->type == ZYDIS_OPERAND_TYPE_REGISTER &&
         term_is_constant(term_resize(before[instruction_register(from->reg)], 16))))
        return;
    space_note_slack(
        seg->space, term_not(term_equal(now->word[CPU_GS_BASE], seg->user_gs)),
        "this goes wrong if the user's GS base can differ from the one that its selector gives, as "
        "it can after WRMSR or WRGSBASE; if it cannot, say `flat-gs = yes` under [machine]");
}

/* Only the kernel sets IOPL. One that chooses SWAPGS by it may well keep it in step with the ring. */
static void note_swap_by_iopl(segment *seg, const state *now)
{
    const vertex *at = seg->explored.at;
    const ZydisMnemonic name = at->decoded->mnemonic;
    term flags = now->word[GHOST_REFERENCE + FIELD_RFLAGS], is_zero = term_is(now->word[CPU_ZF], 1);
    const bool must_swap = !seg->entry->from_kernel || seg->initial->word[CPU_GS_BASE] == seg->user_gs;
    for (unsigned edge = 0; edge < 2 && (name == ZYDIS_MNEMONIC_JZ || name == ZYDIS_MNEMONIC_JNZ); edge++) {
        const instruction *next = at->successors[edge]->decoded;
        if (!next || next->mnemonic != ZYDIS_MNEMONIC_SWAPGS || term_is_constant(is_zero) ||
            term_only_variable(is_zero) != term_only_variable(flags))
            continue;
        term swaps = edge == (name == ZYDIS_MNEMONIC_JZ) ? is_zero : term_not(is_zero);
        for (uint64_t mask = 0x1000; mask <= 0x3000; mask += 0x1000) {
            term differs = term_ite(term_is(term_with(OP_AND, flags, mask), 0), swaps, term_not(swaps));
            if (solver_decide(seg->worker->prover, differs, NULL) == ANSWER_UNSATISFIABLE)
                space_note_slack(
                    seg->space, term_and(now->path, must_swap ? term_not(swaps) : swaps),
                    arena_printf(seg->pool,
                                 "this goes wrong unless IOPL tells the ring, since SWAPGS is chosen by it; "
                                 "if it does, state under [assume] that `((rflags & 0x%" PRIx64
                                 ") != 0) == ((cs & 3) != 0)`, and waive what is left",
                                 mask));
        }
    }
}

static void watch(segment *seg, state *now, const transition *taken)
{
    if (taken->kind == AT_STEP && seg->explored.at->decoded->mnemonic == ZYDIS_MNEMONIC_SWAPGS)
        seg->swaps_gs = true;
    if (taken->kind == AT_STEP) {
        note_reloaded_selector(seg, now, taken->before);
        note_swap_by_iopl(seg, now);
    }
    if (taken->kind == AT_SUMMARY || taken->kind == AT_ACCESS)
        hazard_note(seg, now, taken->kind == AT_SUMMARY ? &CALLED : &USED, uses_user_gs(seg, now, taken),
                    NULL);
}

void user_gs_doubt_need(const violation_search *search, unsigned first)
{
    for (unsigned i = first; i < search->found->count && search->seg->handlers_lack_gs; i++) {
        search->found->at[i].inconclusive = true;
        search->found->at[i].finding =
            "this goes wrong if a handler needs the kernel's GS base, and only entry code was seen to use "
            "it; if none does, waive that with a reason";
    }
}

static void on_the_way(const violation_search *search)
{
    term swaps = segment_truth(search->seg, search->seg->swaps_gs);
    hazard_charge(search, &USED, swaps);
    const unsigned first = search->found->count;
    hazard_charge(search, &CALLED, swaps);
    user_gs_doubt_need(search, first);
}

static void at_exit(const violation_search *search)
{
    term base = search->at->snapshot->word[CPU_GS_BASE], own = search->seg->user_gs;
    term is_other = term_not(term_or(segment_is(base, own), term_equal(base, own)));
    term keeps_marks = segment_truth(search->seg, true);
    EACH(each, search->seg->marks)
        keeps_marks = term_is_false(is_other) ? keeps_marks
                                              : term_and(keeps_marks, term_equal(each->stored, each->left));
    violation_add(
        search, term_and(is_other, keeps_marks), "the user is left with another GS base than its own",
        "Run SWAPGS an even number of times between entry and exit. If the exit is meant to load a thread's "
        "base from memory, waive this obligation.");
    violation_add_doubt(
        search, term_and(is_other, term_not(keeps_marks)),
        "this goes wrong if a callee changes the word in the frame that says whether to run SWAPGS; "
        "test the saved CS instead, or waive `user-gs`");
}

const obligation_definition USER_GS = {.step = watch, .on_the_way = on_the_way, .at_exit = at_exit};
