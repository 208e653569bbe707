#include "check/infer/irq_helper.h"

enum { HELPER_SIZE = 16, HELPER_VERTICES = 128 /* with its NOPs and the forks of its patch sites */ };

/* As the functions that take and drop a lock do. */
static bool stores(const instruction *decoded)
{
    const instruction_operand *first = &decoded->operands[0];
    return decoded->operand_count_visible && first->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && first->mem.base != ZYDIS_REGISTER_RSP &&
           first->mem.base != ZYDIS_REGISTER_RBP;
}

bool irq_helper_is(code *text, uint64_t address, ZydisMnemonic name)
{
    const image_symbol *symbol = address ? image_symbol_before(code_image(text), address) : NULL;
    if (!symbol || symbol->size > (uint64_t)HELPER_SIZE * ZYDIS_MAX_INSTRUCTION_LENGTH)
        return false;
    const cfg *graph = code_small_cfg(text, address, true, HELPER_VERTICES);
    unsigned size = 0;
    bool has_it = false;
    for (unsigned i = 0; graph && i < graph->count; i++) {
        const instruction *decoded = graph->order[i]->decoded;
        if (decoded && stores(decoded))
            return false;
        size += decoded && decoded->mnemonic != ZYDIS_MNEMONIC_NOP;
        has_it = has_it || (decoded && decoded->mnemonic == name);
    }
    return has_it && size <= HELPER_SIZE;
}

static call_plan plan_probe(void *context G_GNUC_UNUSED, segment *seg, state *now, const call_site *call)
{
    const bool is_inside = seg->explored.calls;
    return (call_plan){.entered =
                           segment_truth(seg, !is_inside && irq_helper_is(seg->worker->text, call->target,
                                                                          ZYDIS_MNEMONIC_CLI)),
                       .is_late = is_inside && state_interrupts_off(now),
                       .is_hopeful = true};
}

advisor irq_helper_planner(void)
{
    return (advisor){.plan_call = plan_probe};
}
