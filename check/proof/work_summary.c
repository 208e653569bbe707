#include "check/proof/work_summary.h"

#include "check/proof/cut_assertion.h"
#include "check/proof/summary.h"
#include "check/segment/frame_layout.h"

static bool meets(segment *seg, const state *now, const work_contract *given)
{
    term has_flags = term_not(
        term_is(term_with(OP_AND, step_rflags(now->word), given->flags_clear & ~FLAG_MASK(FLAG_IF)), 0));
    term is_unfit = term_or(has_flags, segment_from_user(seg, now->word[FIELD_RSP]));
    return now->word[FIELD_RDI] == now->frame_base && layouts_equal(now->layout, &given->layout) &&
           now->word[CPU_GS_BASE] == seg->kernel_gs && now->word[CPU_OTHER_GS_BASE] == seg->user_gs &&
           now->word[CPU_CR3] == now->word[GHOST_KERNEL_CR3] &&
           segment_decide(seg, term_and(now->path, is_unfit)) == ANSWER_UNSATISFIABLE;
}

static const work_contract *find_in(work_contract_list contracts, uint64_t function)
{
    EACH(each, contracts) {
        if ((*each)->start.address == function)
            return *each;
    }
    return NULL;
}

const work_contract *work_contract_of(const segment *seg, const state *now, uint64_t function)
{
    if (seg->entry->from_kernel)
        return NULL;
    const work_contract *shared =
        seg->advice.cut && state_interrupts_off(now) ? find_in(seg->advice.cut->contracts, function) : NULL;
    return shared ? shared : find_in(seg->target->work_contracts, function);
}

static const char *refusal(segment *seg, const state *now, const work_contract *given)
{
    if (!given->proof)
        return "this exit work is too large to enter, and was not shown to keep GS, CR3, the flags, the "
               "frame and "
               "its caller's registers, and to use no pointer of its caller's but the frame";
    if (!meets(seg, now, given))
        return "the exit work is called without the frame, or without the kernel's GS base, CR3, stack or "
               "flags";
    return work_pointers_planted(seg, now, &given->sources)
               ? "this exit work is too large to enter, and may take from memory a pointer that its caller "
                 "knows"
               : NULL;
}

/* A flag that the function was not told of is as unseen after it as before. */
void work_contract_apply(segment *seg, state *now, const work_contract *given)
{
    const char *refused = refusal(seg, now, given);
    if (refused) {
        path_end(&seg->explored, now, NULL, END_INCOMPLETE, refused);
        return;
    }
    const bool is_off =
        state_interrupts_off(now) ||
        segment_decide(seg, term_and(now->path, term_is(now->word[CPU_IF], 1))) == ANSWER_UNSATISFIABLE;
    term untold = given->start.is_given_work ? term_binary(OP_AND, now->word[GHOST_UNSEEN_WORK],
                                                           term_complement(now->word[FIELD_RSI]))
                                             : segment_word(seg, 0);
    seg->implicit |= given->proof->implicit;
    callee_effects effects = CALLEE_UNREAD;
    effects.interrupts = is_off && given->leaves_interrupts_off ? IF_OFF : IF_ANY;
    summary_apply(seg, now, &(call_rule){0}, effects);
    list_add(seg->pool, &seg->contract_calls, {now->path, given->sources.written});
    EACH(output, seg->summaries.at[seg->summaries.count - 1].outputs)
        list_add(seg->pool, &seg->left_by_work, *output);
    now->word[GHOST_UNSEEN_WORK] = term_with(OP_OR, untold, is_off ? ~given->sees : UINT64_MAX);
}
