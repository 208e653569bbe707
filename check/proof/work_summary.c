#include "check/proof/work_summary.h"

#include "check/proof/summary.h"
#include "check/segment/frame_layout.h"

static bool has_machine(segment *seg, const state *now, const work_contract *given)
{
    return !(given->flags_clear & ~step_rflags(now->word)->zeros) &&
           now->word[CPU_GS_BASE] == seg->kernel_gs && now->word[CPU_OTHER_GS_BASE] == seg->user_gs &&
           now->word[CPU_CR3] == now->word[GHOST_KERNEL_CR3] &&
           term_is_false(segment_from_user(seg, now->word[FIELD_RSP]));
}

const work_contract *work_contract_at(segment *seg, const state *now, uint64_t function)
{
    EACH(each, seg->target->work_contracts) {
        if ((*each)->start.address == function && !seg->entry->from_kernel &&
            now->word[FIELD_RDI] == now->frame_base && layouts_equal(&seg->layout, &(*each)->layout) &&
            has_machine(seg, now, *each))
            return *each;
    }
    return NULL;
}

void work_contract_apply(segment *seg, state *now, const work_contract *given)
{
    term untold = given->start.is_given_work ? term_binary(OP_AND, now->word[GHOST_UNSEEN_WORK],
                                                           term_complement(now->word[FIELD_RSI]))
                                             : segment_word(seg, 0);
    callee_effects effects = CALLEE_UNREAD;
    effects.interrupts = given->leaves_interrupts_off ? IF_OFF : IF_ANY;
    summary_apply(seg, now, &(call_rule){0}, effects);
    now->word[GHOST_UNSEEN_WORK] = term_with(OP_OR, untold, ~given->sees);
}
