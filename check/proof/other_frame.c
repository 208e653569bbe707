#include "check/proof/other_frame.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

/* Fewer registers than this are a fault in their restores. */
enum { FEWEST_FOREIGN = 3, MERGE_DEPTH = 4 };

term unknown_word_source(const segment *seg, term word)
{
    const bool is_unknown = word->op == OP_ITE ? taint_of(seg->space->sources, word) == TAINT_KERNEL
                                               : word->op == OP_VARIABLE && g_str_equal(word->name, "memory");
    if (!is_unknown)
        return NULL;
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_LOAD && each->value[1] == word)
            return each->value[0];
    }
    return NULL;
}

/* A block that the user chooses, or that a clobbered register points to, is a fault whatever the frame. */
static bool is_elsewhere(segment *seg, const state *now, term address)
{
    const region *where = address ? place_of(seg->space, address).where : NULL;
    return where &&
           where != place_of(seg->space, now->frame_base ? now->frame_base : seg->initial->word[FIELD_RSP])
                        .where &&
           term_is_false(where->user_controlled) && !(where->base->tags & TAINT_USER_GS) &&
           !term_is_constant(where->base) &&
           !(where->base->op == OP_VARIABLE && g_str_equal(where->base->name, "scratch"));
}

static term when_foreign(segment *seg, const state *now, term word, unsigned depth)
{
    if (!(word->tags & TAINT_KERNEL) || is_elsewhere(seg, now, unknown_word_source(seg, word)))
        return segment_truth(seg, word->tags & TAINT_KERNEL);
    if (word->op != OP_ITE || !depth)
        return segment_truth(seg, false);
    return term_ite(word->operand[0], when_foreign(seg, now, word->operand[1], depth - 1),
                    when_foreign(seg, now, word->operand[2], depth - 1));
}

static term when_elsewhere(segment *seg, const state *now, term pointer, unsigned depth)
{
    pointer = term_base(pointer);
    if (pointer->op != OP_ITE || !depth)
        return segment_truth(seg, is_elsewhere(seg, now, pointer));
    return term_ite(pointer->operand[0], when_elsewhere(seg, now, pointer->operand[1], depth - 1),
                    when_elsewhere(seg, now, pointer->operand[2], depth - 1));
}

bool other_frame_may_be_returned(const segment *seg, const frame_layout *layout)
{
    return seg->entered.count && seg->entry->rule.via != VIA_RESUME && (!layout || layout->in_block);
}

void other_frame_watch(segment *seg, state *now)
{
    const bool is_astray = other_frame_may_be_returned(seg, now->layout);
    if (now->layout ? !now->layout->inferred : !is_astray)
        return;
    term stack_elsewhere = is_astray ? when_elsewhere(seg, now, now->word[FIELD_RSP], MERGE_DEPTH) : NULL;
    const field_set restored = now->layout ? now->layout->saved : ~FIELD_BIT(FIELD_RSP);
    unsigned saved = 0, foreign = 0;
    term any = segment_truth(seg, false);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (!(restored & FIELD_BIT(each)))
            continue;
        term when = when_foreign(seg, now, now->word[each], MERGE_DEPTH);
        if (is_astray && now->word[each]->tags & TAINT_KERNEL)
            when = term_or(when, stack_elsewhere);
        when = term_and(now->path, when);
        saved++;
        foreign += !term_is_false(when);
        any = term_or(any, when);
    }
    if (foreign >= FEWEST_FOREIGN && 2 * foreign > saved)
        path_end(
            &seg->explored, now, any, END_INCOMPLETE,
            "this exit loads the registers from somewhere that is not known to be the frame which the entry "
            "saved. If it is, say so with [stable] for the pointer to it. If a handler returns a frame, its "
            "own or "
            "another thread's, say `result = any_frame` under [call NAME]; the result must go straight into "
            "RSP, "
            "and the call be reached from user mode");
}
