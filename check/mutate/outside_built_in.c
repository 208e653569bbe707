#include "check/mutate/outside_built_in.h"

#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"

typedef enum {
    CLOBBERS,
    ARGUMENTS,
    SCRUBBING,
    HANDLER_FLAGS,
    FRAME_EXTRAS,
    UNSAVED_REGISTERS,
    ENTRY_STACK,
    DISPATCH,
    BARRIERS,
    EXCLUDED_EVENTS,
    KERNEL_REGISTERS,
    SIDE_EFFECTS,
    HANDLER_CODE,
    NONE,
} effect_class;

#define CLASS(name, why)                                \
    {                                                   \
        .id = (name), .built_in = true, .reason = (why) \
    }

const heading OUTSIDE_BUILT_IN[] = {
    [CLOBBERS] =
        CLASS("clobbers", "The entry need not give these registers back, and no-leak holds of them."),
    [ARGUMENTS] = CLASS("arguments",
                        "No obligation says what a handler is passed, not even that it is passed the frame."),
    [SCRUBBING] = CLASS("scrubbing",
                        "Once a register has been saved, no obligation says what the handler finds in it."),
    [HANDLER_FLAGS] =
        CLASS("handler-flags", "entry-state speaks only of DF, TF and NT, and of AC where SMAP is on."),
    [FRAME_EXTRAS] =
        CLASS("frame-extras",
              "entry-frame speaks only of the state that the way in keeps: not of an error code, a vector, "
              "the result's slot, what a 32-bit caller cannot have, or what a profile's [saves] gives up."),
    [UNSAVED_REGISTERS] = CLASS(
        "unsaved-registers", "A system call whose frame is inferred need not save the caller-saved "
                             "registers, so the loss of one is not seen. A profile's [frame] demands them."),
    [ENTRY_STACK] =
        CLASS("entry-stack", "No obligation says which of the kernel's stacks a handler gets, how that is "
                             "aligned, or what the entry leaves beside the frame and in its scratch words."),
    [DISPATCH] = CLASS("dispatch", "No obligation says which handler an entry calls, or that it calls one."),
    [BARRIERS] = CLASS("barriers", "Speculation and branch tracking are not modelled, so no obligation asks "
                                   "for a fence, an ENDBR64, or branches that only train a predictor."),
    [EXCLUDED_EVENTS] =
        CLASS("excluded-events",
              "Only an event inside entry or exit code can tell. Either the assumptions rule that out, or "
              "nmi-safe and iret-fault still hold, and nothing else is asked of it."),
    [KERNEL_REGISTERS] =
        CLASS("kernel-registers", "Of a return to kernel mode, entry-state asks only for the GS base and "
                                  "CR3. That the general registers and SS come back is not checked."),
    [SIDE_EFFECTS] = CLASS("side-effects", "Of the way in, the obligations speak of the handler's state and "
                                           "frame, and not of other memory, of MSRs or of the TLB."),
    [HANDLER_CODE] = CLASS(
        "handler-code",
        "An entry also runs this instruction inside its handler, before a call that may rewrite the frame "
        "and memory. That entry is still proved, and no obligation says what a handler works out."),
};

/* The bits of a slot that the way in keeps. This is stated apart from entry-frame, to show if that asks for
 * less. */
static uint64_t kept_bits(const segment *seg, field which)
{
    const choice via = seg->entry->rule.via;
    const bool is_32_bit = via == VIA_SYSCALL32 || via == VIA_SYSENTER;
    if (which == FIELD_COUNT || seg->entry->rule.undefined & FIELD_BIT(which) ||
        (which == FIELD_RAX && entry_is_call(seg->entry)) ||
        (is_32_bit && which >= FIELD_R8 && which < FIELD_RIP) ||
        (via == VIA_SYSENTER && (which == FIELD_RIP || which == FIELD_RSP)))
        return 0;
    if (which == FIELD_CS || which == FIELD_SS)
        return via == VIA_INTERRUPT ? UINT16_MAX : 3;
    const uint64_t lost_flags = FLAG_MASK(FLAG_RF) | (via == VIA_SYSENTER ? FLAG_MASK(FLAG_IF) : 0);
    return (is_32_bit ? UINT32_MAX : UINT64_MAX) & ~(which == FIELD_RFLAGS ? lost_flags : 0);
}

static term less_stated_losses(segment *seg, field which, term bits)
{
    EACH(stated, seg->target->rules->saves) {
        if (!(stated->loses & FIELD_BIT(which)) || !segment_applies(seg, stated->entries))
            continue;
        term applies = stated->condition
                           ? formula_holds(seg, &stated->head, stated->condition, NULL, &seg->user)
                           : segment_truth(seg, true);
        term lost =
            stated->bits ? formula_value(seg, NULL, stated->bits, NULL, NULL) : segment_word(seg, UINT64_MAX);
        if (applies && lost)
            bits = term_ite(applies, term_binary(OP_AND, bits, term_complement(lost)), bits);
    }
    return bits;
}

static bool spares_kept_bits(segment *seg, const effect *found)
{
    const field which = (field)found->number;
    const uint64_t kept = kept_bits(seg, which);
    return !kept ||
           effect_excludes(
               seg, found,
               term_not(term_is(less_stated_losses(seg, which, term_with(OP_AND, found->value, kept)), 0)));
}

static effect_class class_of_register(const segment *seg, field which)
{
    if (seg->entry->from_kernel)
        return (which < FIELD_RIP && which != FIELD_RSP) || which == FIELD_SS ? KERNEL_REGISTERS : NONE;
    const size_t unowed = seg->entry->rule.clobbers | seg->entry->rule.undefined | layout_first(seg)->unsaved;
    return unowed & FIELD_BIT(which) ? CLOBBERS : NONE;
}

static effect_class class_of(segment *seg, const effect *found)
{
    const field_set arguments = FIELD_BIT(FIELD_RDI) | FIELD_BIT(FIELD_RSI) | FIELD_BIT(FIELD_RDX) |
                                FIELD_BIT(FIELD_RCX) | FIELD_BIT(FIELD_R8) | FIELD_BIT(FIELD_R9);
    switch (found->kind) {
    case EFFECT_REGISTER:
        return class_of_register(seg, (field)found->number);
    case EFFECT_HANDLER_REGISTER:
        return arguments & FIELD_BIT(found->number) ? ARGUMENTS : SCRUBBING;
    case EFFECT_HANDLER_FLAG:
        return found->number & FORBIDDEN_FLAGS ? NONE : HANDLER_FLAGS;
    case EFFECT_SLOT:
        return spares_kept_bits(seg, found) ? FRAME_EXTRAS : NONE;
    case EFFECT_HANDLER_STACK:
        return effect_is_truncated(seg, found->value) ? NONE : ENTRY_STACK;
    case EFFECT_STACK:
    case EFFECT_DEAD_STACK:
    case EFFECT_SCRATCH:
        return seg->mode == SEGMENT_TO_HANDLER ? ENTRY_STACK : NONE;
    case EFFECT_MEMORY:
    case EFFECT_MSR:
    case EFFECT_TLB:
    case EFFECT_INSTRUCTION:
        return seg->mode == SEGMENT_TO_HANDLER ? SIDE_EFFECTS : NONE;
    case EFFECT_UNSAVED:
        return UNSAVED_REGISTERS;
    case EFFECT_DISPATCH:
        return DISPATCH;
    case EFFECT_SPECULATION:
        return BARRIERS;
    case EFFECT_EXCLUDED:
        return EXCLUDED_EVENTS;
    default:
        return NONE;
    }
}

const heading *outside_built_in(segment *seg, const effect *found)
{
    const effect_class which = class_of(seg, found);
    return which == NONE ? NULL : &OUTSIDE_BUILT_IN[which];
}

const heading *outside_of_events(void)
{
    return &OUTSIDE_BUILT_IN[EXCLUDED_EVENTS];
}

const heading *outside_of_handler_code(void)
{
    return &OUTSIDE_BUILT_IN[HANDLER_CODE];
}
