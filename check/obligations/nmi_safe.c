/* nmi-safe: an NMI, #MC or #DB inside entry or exit code meets entry-state, and gives back the state that it
 * found. What it may overwrite is a matter of two runs, and is in check/proof/overwrite.c. */
#include "check/obligations/nmi_safe.h"

#include "check/obligations/saves.h"

static void at_handover(const violation_search *search)
{
    ENTRY_STATE.at_handover(search);
}

static term differs(const violation_search *search, const saved_state *expected, field which)
{
    const return_pair *leaving = &search->end->leaving;
    const bool is_popped = which == FIELD_RSP || which >= FIELD_RIP;
    term left = (is_popped ? leaving->popped : leaving->live).word[which],
         found = expected->wanted.word[which];
    const uint64_t bits = search->at->at->decoded->eret            ? UINT64_MAX
                          : which == FIELD_CS || which == FIELD_SS ? 0xffff
                          : which == FIELD_RFLAGS                  ? UINT32_MAX & ~FLAG_MASK(FLAG_RF)
                                                                   : UINT64_MAX;
    term kept = term_with(OP_AND, term_with(OP_XOR, expected->excused[which], UINT64_MAX), bits);
    return term_not(term_or(segment_is(left, found),
                            term_equal(term_binary(OP_AND, left, kept), term_binary(OP_AND, found, kept))));
}

static const char ADVICE[] = "Undo on the way out exactly what was done on the way in.";

void nmi_safe_check_return(const violation_search *search)
{
    segment *seg = search->seg;
    violation_add(search, segment_truth(seg, search->end->leaving.instruction != EXIT_IRETQ),
                  "this leaves for user mode, in place of the interrupted kernel code", ADVICE);
    violation_add(search, segment_truth(seg, seg->entry->is_fred && !search->at->at->decoded->eret),
                  "IRETQ gives back neither FRED's stack level nor its blocking of NMIs", "Return by ERETS.");
}

void nmi_safe_compare_registers(const violation_search *search)
{
    segment *seg = search->seg;
    saved_state expected = {.wanted = seg->user};
    if (seg->entry->interrupts->fixup)
        expected.wanted.word[FIELD_RIP] = segment_word(seg, seg->entry->interrupts->fixup);
    for (field each = 0; each < FIELD_COUNT; each++)
        expected.excused[each] = segment_word(seg, 0);
    saves_apply(seg, 0, &expected);
    for (field each = 0; each < FIELD_COUNT; each++)
        violation_add_in_word(
            search, differs(search, &expected, each), field_name(each),
            arena_printf(seg->pool, "the interrupted code gets back another %s", field_name(each)), ADVICE);
}

static void at_return(const violation_search *search)
{
    segment *seg = search->seg;
    term other = search->at->snapshot->word[CPU_OTHER_GS_BASE], found = seg->initial->word[CPU_OTHER_GS_BASE];
    nmi_safe_check_return(search);
    ENTRY_STATE.at_return(search);
    violation_add_in_word(search, term_not(term_or(segment_is(other, found), term_equal(other, found))),
                          "other-gs-base",
                          "the interrupted code's next SWAPGS loads another base than it would have", ADVICE);
    nmi_safe_compare_registers(search);
}

const obligation_definition NMI_SAFE = {.at_handover = at_handover, .at_return = at_return};
