#include "check/infer/entry_hints.h"

#include "smt/term/rewrite.h"

const cell *scratch_with_user_rsp(const segment *seg, const state *now)
{
    if (!now->layout || now->layout->saved & FIELD_BIT(FIELD_RSP))
        return NULL;
    for (const cell *each = now->cells; each < now->cells + now->cell_count; each++) {
        const region *where = each->at.where;
        term held = each->value->op == OP_ADD ? each->value->operand[0] : each->value;
        if ((where->in_image || where->base->tags & TAINT_MACHINE) &&
            term_only_variable(held) == seg->user.word[FIELD_RSP])
            return each;
    }
    return NULL;
}

static bool is_per_cpu(const segment *seg, place at)
{
    return at.where->base == seg->kernel_gs || at.where->base == seg->user_gs;
}

static uint64_t top_of_five_words(const segment *seg)
{
    address_list read = {0};
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_LOAD && each->at->decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS)
            list_include(seg->pool, &read, (uint64_t)place_of(seg->space, each->value[0]).offset);
    }
    uint64_t top = 0;
    EACH(offset, read) {
        uint64_t below = 1;
        while (below < IRET_WORD_COUNT && list_has(read, *offset - 8 * below))
            below++;
        top = below == IRET_WORD_COUNT ? MAX(top, *offset + 8) : top;
    }
    return top;
}

entry_hints entry_hints_from(segment *seg)
{
    entry_hints hints = {0};
    if (!seg->layouts.count && seg->entry->rule.via == VIA_INTERRUPT)
        hints.stack_top = top_of_five_words(seg);
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_HANDOVER) &&
            term_is_true(segment_from_user(seg, each->snapshot->word[FIELD_RSP])))
            hints.stack_top = 0;
        const cell *word =
            event_is_note(each, NOTE_HANDOVER) ? scratch_with_user_rsp(seg, each->snapshot) : NULL;
        if (word && (is_per_cpu(seg, word->at) || term_is_constant(word->at.where->base)))
            hints.scratch = (scratch_word){true, is_per_cpu(seg, word->at), (uint64_t)word->at.offset};
    }
    return hints;
}

bool result_becomes_stack(const vertex *call)
{
    field_set holder = FIELD_BIT(FIELD_RAX);
    for (const vertex *at = call;
         !at->is_tail_call && at->successor_count && holder != FIELD_BIT(FIELD_RSP);) {
        at = at->successors[0];
        if (at->decoded &&
            (at->decoded->mnemonic == ZYDIS_MNEMONIC_CLI || at->decoded->mnemonic == ZYDIS_MNEMONIC_CLD))
            continue;
        if (!at->decoded || at->decoded->mnemonic != ZYDIS_MNEMONIC_MOV ||
            at->decoded->operands[1].type != ZYDIS_OPERAND_TYPE_REGISTER ||
            instruction_reads(at->decoded) != holder)
            return false;
        holder = instruction_writes(at->decoded);
    }
    return holder == FIELD_BIT(FIELD_RSP);
}
