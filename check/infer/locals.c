#include "check/infer/locals.h"

#include "exec/abstract/effects.h"

static bool is_local(term top, const state *now, term value)
{
    if (value->op == OP_ITE && value->width == 64 && value->operand[1]->op != OP_ITE)
        return is_local(top, now, value->operand[1]) || is_local(top, now, value->operand[2]);
    term depth = value->width == 64 ? term_binary(OP_SUB, top, value) : NULL;
    term height = depth ? term_binary(OP_SUB, value, now->word[FIELD_RSP]) : NULL;
    return depth && term_is_constant(depth) && depth->value < LARGEST_FRAME && term_is_constant(height) &&
           height->value < LARGEST_FRAME;
}

static bool saves_frame_pointer(const instruction *decoded)
{
    return decoded->mnemonic == ZYDIS_MNEMONIC_PUSH &&
           instruction_reads(decoded) == (FIELD_BIT(FIELD_RBP) | FIELD_BIT(FIELD_RSP)) &&
           decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

bool locals_are_exposed(const segment *seg, const state *now)
{
    term top = NULL; /* What entry code keeps above it is the frame. */
    for (const entered_call *each = seg->explored.calls; each; each = each->caller)
        top = list_has(seg->handlers, each->target) ? each->entry_rsp : top;
    if (!top)
        return false;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (CALLER_SAVED & FIELD_BIT(each) && is_local(top, now, now->word[each]))
            return true;
    }
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STORE && each->depth && !saves_frame_pointer(each->at->decoded) &&
            is_local(top, now, each->value[1]))
            return true;
    }
    return false;
}
