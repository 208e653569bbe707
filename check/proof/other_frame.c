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
    return where && where != place_of(seg->space, now->frame_base).where &&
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

void other_frame_watch(segment *seg, state *now)
{
    if (!now->layout || !now->layout->inferred)
        return;
    unsigned saved = 0, foreign = 0;
    term any = segment_truth(seg, false);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (!(now->layout->saved & FIELD_BIT(each)))
            continue;
        term when = term_and(now->path, when_foreign(seg, now, now->word[each], MERGE_DEPTH));
        saved++;
        foreign += !term_is_false(when);
        any = term_or(any, when);
    }
    if (foreign >= FEWEST_FOREIGN && 2 * foreign > saved)
        path_end(
            &seg->explored, now, any, END_INCOMPLETE,
            "this exit loads the registers from somewhere that is not known to be the frame which the entry "
            "saved; if it is, say so with [stable] for the pointer to it, or with `result = rdi` under [call "
            "NAME] for a handler that returns it");
}
