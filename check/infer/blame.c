#include "check/infer/blame.h"

#include "check/infer/call_plan.h"
#include "check/proof/callee.h"
#include "check/segment/frame_layout.h"

enum { BORROWER_SIZE = 400 };

static void blame(GHashTable *outputs, term value, uint64_t address)
{
    if (address && value->op == OP_VARIABLE && !g_hash_table_contains(outputs, value))
        g_hash_table_insert(outputs, (void *)value, GSIZE_TO_POINTER(address));
}

/* The words of the frame that are no field, such as a mark. */
static void blame_marks(const segment *seg, GHashTable *outputs, const state *after, uint64_t address)
{
    for (const cell *each = after->cells; each < after->cells + after->cell_count; each++) {
        int64_t offset;
        if (each->value->tags & TAINT_FRAME && layout_holds(seg, after, place_address(each->at), &offset) &&
            layout_field_at(after->layout, offset) == FIELD_COUNT)
            blame(outputs, each->value, address);
    }
}

GHashTable *blame_outputs(const segment *seg)
{
    GHashTable *outputs = arena_table(seg->pool, NULL, NULL);
    EACH(call, seg->summaries) {
        EACH(value, call->outputs)
            blame(outputs, *value, call->target);
    }
    uint64_t latest = 0;
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_SUMMARISED) && each->detail) {
            latest = ((const callee *)each->detail)->address;
            blame_marks(seg, outputs, each->snapshot, latest);
        } else if (each->kind == EVENT_LOAD && each->value[1]->tags & TAINT_KERNEL) {
            blame(outputs, each->value[1]->op == OP_EXTRACT ? each->value[1]->operand[0] : each->value[1],
                  latest);
        }
    }
    return outputs;
}

bool blame_may_answer_by_pointer(const segment *seg, const summary *call)
{
    static const field arguments[] = {FIELD_RDI, FIELD_RSI, FIELD_RDX, FIELD_RCX};
    const state *now = call->before;
    const census *seen = callee_census(seg, call->target);
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    if (!seen->complete || !seen->stores || seen->size > BORROWER_SIZE)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        const place at = place_of(seg->space, now->word[arguments[i]]);
        int64_t offset;
        if (at.where == pointer.where && at.offset >= pointer.offset &&
            !layout_holds(seg, now, now->word[arguments[i]], &offset))
            return true;
    }
    return false;
}
