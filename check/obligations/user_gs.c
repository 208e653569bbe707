/* user-gs: the exit leaves the user's GS base loaded, and a kernel that swaps GS makes no access through it.
 */
#include "check/obligations/violation.h"

static const hazard USED = {"kernel memory is addressed through the user's GS base",
                            "Keep GS accesses and calls between the two SWAPGS."};

static void watch(segment *seg, state *now, const transition *taken)
{
    if (taken->kind == AT_STEP && seg->explored.at->decoded->decoded.mnemonic == ZYDIS_MNEMONIC_SWAPGS)
        seg->swaps_gs = true;
    if (taken->kind == AT_SUMMARY || (taken->kind == AT_ACCESS && taken->by_gs))
        hazard_note(seg, now, &USED, segment_is(now->word[CPU_GS_BASE], seg->user_gs), NULL);
}

static void on_the_way(const violation_search *search)
{
    hazard_charge(search, &USED, segment_truth(search->seg, search->seg->swaps_gs));
}

static void at_exit(const violation_search *search)
{
    violation_add(
        search, term_not(segment_is(search->at->snapshot->word[CPU_GS_BASE], search->seg->user_gs)),
        "the user is left with another GS base than its own",
        "Run SWAPGS an even number of times between entry and exit. If the exit is meant to load a thread's "
        "base from memory, waive this obligation.");
}

const obligation_definition USER_GS = {.step = watch, .on_the_way = on_the_way, .at_exit = at_exit};
