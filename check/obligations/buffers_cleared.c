/* buffers-cleared: where the kernel asks for it, VERW runs, and only the five words are touched after it. */
#include "check/obligations/violation.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

static const char ADVICE[] = "Run VERW with a memory operand after the last access to kernel data.";
static const hazard TOUCHED = {"kernel memory is touched after VERW", ADVICE, NULL};

/* Whether a load reads from one of the five words: it gives what the reference has there, at its place. */
static bool reads_iret_word(segment *seg, state *now, const event *access)
{
    const place at = place_of(seg->space, access->value[0]);
    const int64_t skip = at.offset & 7;
    if (access->kind != EVENT_LOAD || skip * 8 + access->value[1]->width > 64)
        return false;
    term word = memory_load(seg->space, now, place_address((place){at.where, at.offset - skip}), 8);
    int64_t offset;
    const bool in_frame = layout_holds(seg, now, access->value[0], &offset);
    for (const field *each = IRET_WORDS; each < IRET_WORDS + IRET_WORD_COUNT; each++) {
        if (in_frame ? layout_field_at(now->layout, offset - skip) == *each
                     : word == now->word[GHOST_REFERENCE + *each])
            return true;
    }
    for (const field *each = IRET_WORDS; each < IRET_WORDS + IRET_WORD_COUNT && !in_frame; each++) {
        term differs = term_not(term_equal(word, now->word[GHOST_REFERENCE + *each]));
        if (segment_decide(seg, differs) == ANSWER_UNSATISFIABLE)
            return true;
    }
    return false;
}

static bool clears_buffers(const instruction *decoded)
{
    return decoded->mnemonic == ZYDIS_MNEMONIC_VERW && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static void watch(segment *seg, state *now, const transition *taken)
{
    term *cleared = &now->word[GHOST_CLEARED];
    if (taken->kind == AT_START || taken->kind == AT_INTERRUPT || taken->kind == AT_SUMMARY) {
        *cleared = term_constant(seg->store, 1, 0);
    } else if (taken->kind == AT_ACCESS && !(*cleared)->zeros && !reads_iret_word(seg, now, taken->access)) {
        hazard_note(seg, now, &TOUCHED, term_is(*cleared, 1), NULL);
        *cleared = term_constant(seg->store, 1, 0);
    } else if (taken->kind == AT_STEP && clears_buffers(seg->explored.at->decoded)) {
        *cleared = term_constant(seg->store, 1, 1);
    }
}

static void at_exit(const violation_search *search)
{
    state *now = search->at->snapshot;
    const check_target *target = search->seg->target;
    term asked = obligation_switch(search->seg, now, target->rules->machine.verw, target->verw_switches);
    term wrong = term_and(search->at->path, term_is(now->word[GHOST_CLEARED], 0));
    wrong = term_and(wrong, asked);
    if (!term_is_false(wrong))
        hazard_charge(search, &TOUCHED, wrong);
    violation_add(search, wrong,
                  "the kernel asks for VERW, and none runs after the last access to its memory", ADVICE);
}

static bool applies(segment *seg)
{
    return obligation_switch_may_be_on(seg, seg->target->rules->machine.verw);
}

const obligation_definition BUFFERS_CLEARED = {.applies = applies, .step = watch, .at_exit = at_exit};
