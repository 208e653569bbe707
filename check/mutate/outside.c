#include "check/mutate/outside.h"

#include "check/mutate/outside_built_in.h"
#include "check/mutate/way_in.h"
#include "check/segment/formula.h"

/* Formulas speak of the state at the entry, and of the frame. */
static term value_of(segment *seg, const outside_rule *stated, const formula *given)
{
    if (!given)
        return NULL;
    state *now = state_copy(seg->space, seg->initial);
    SEGMENT_EACH(each, seg) {
        if ((event_ends(each, END_EXIT) || (seg->mode == SEGMENT_TO_HANDLER && way_in_ends(each))) &&
            each->side == SIDE_ORIGINAL) {
            now->frame_base = each->snapshot->frame_base;
            now->layout = each->snapshot->layout;
        }
    }
    return formula_value(seg, &stated->head, given, now, NULL);
}

static bool covers_memory(segment *seg, const outside_rule *stated, const effect *found)
{
    term start = value_of(seg, stated, stated->memory);
    term bytes = stated->bytes ? value_of(seg, stated, stated->bytes) : segment_word(seg, 8);
    if (!start || !bytes)
        return false;
    place at = place_of(seg->space, found->value);
    const place first = place_of(seg->space, start);
    if (!regions_related(at.where, first.where))
        return false;
    if (stated->indexed == CHOICE_YES && term_is_false(at.where->user_controlled))
        at.where = first.where;
    term offset = term_binary(OP_SUB, place_address(at), place_address(first));
    term inside =
        term_and(term_below(offset, bytes), term_below(term_with(OP_ADD, offset, found->number - 1), bytes));
    return effect_excludes(seg, found, term_not(inside));
}

static bool covers_msr(segment *seg, const outside_rule *stated, const effect *found)
{
    term first = value_of(seg, stated, stated->msr), index = term_resize(found->value, 64);
    term last = stated->last_msr ? value_of(seg, stated, stated->last_msr) : first;
    return first && last &&
           effect_excludes(seg, found, term_or(term_below(index, first), term_below(last, index)));
}

static bool covers_cr3(segment *seg, const outside_rule *stated, const effect *found)
{
    term bits = value_of(seg, stated, stated->cr3_bits);
    return bits &&
           effect_excludes(seg, found, term_not(term_equal(term_binary(OP_OR, found->value, bits), bits)));
}

static bool covers(segment *seg, const outside_rule *stated, const effect *found)
{
    switch (found->kind) {
    case EFFECT_REGISTER:
        return stated->registers & FIELD_BIT(found->number);
    case EFFECT_CR3:
        return covers_cr3(seg, stated, found);
    case EFFECT_MSR:
        return covers_msr(seg, stated, found);
    case EFFECT_INSTRUCTION:
        return profile_matches(stated->instructions, found->name);
    case EFFECT_TLB:
        return stated->tlb == CHOICE_YES;
    case EFFECT_TRAP:
        return stated->traps == CHOICE_YES;
    case EFFECT_LOOP:
        return stated->loops == CHOICE_YES;
    case EFFECT_CALL:
        return profile_matches(stated->calls, found->name);
    case EFFECT_HANDLER_GS:
        return stated->gs_base == CHOICE_YES && !effect_is_truncated(seg, found->value);
    case EFFECT_STACK:
        return (stated->stack == CHOICE_YES && seg->mode != SEGMENT_TO_HANDLER) ||
               covers_memory(seg, stated, found);
    case EFFECT_SCRATCH:
    case EFFECT_MEMORY:
        return (stated->stores == CHOICE_YES && seg->mode == SEGMENT_TO_HANDLER) ||
               covers_memory(seg, stated, found);
    default:
        return false;
    }
}

static bool covers_event(segment *seg, const outside_rule *stated, const effect *found)
{
    term holds = stated->events && seg->mode == SEGMENT_TO_HANDLER
                     ? formula_holds(seg, &stated->head, stated->events, NULL, &seg->user)
                     : NULL;
    return holds && effect_excludes(seg, found, term_not(holds));
}

static bool applies(const segment *seg, const outside_rule *stated)
{
    return segment_applies(seg, stated->entries) &&
           (!stated->way_in || (stated->way_in == CHOICE_YES) == (seg->mode == SEGMENT_TO_HANDLER));
}

const heading *outside_covering(segment *seg, const effect *found)
{
    EACH(stated, seg->target->rules->outsides) {
        if (applies(seg, stated) && (covers(seg, stated, found) || covers_event(seg, stated, found)))
            return &stated->head;
    }
    return outside_built_in(seg, found);
}
