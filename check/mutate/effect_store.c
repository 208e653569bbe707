#include "check/mutate/effect_store.h"

#include "check/mutate/way_in.h"
#include "check/segment/frame_layout.h"

/* A function's locals lie this close below what it has pushed. */
enum { LOCALS_SIZE = 128 };

static bool is_push(const event *each)
{
    return each->kind == EVENT_STORE &&
           (each->at->decoded->category == ZYDIS_CATEGORY_PUSH || each->at->decoded->flow == FLOW_CALL);
}

/* A push, or a store to a local. */
static bool is_on_stack(segment *seg, const event *store)
{
    if (is_push(store))
        return true;
    const place at = place_of(seg->space, store->value[0]);
    bool near_push = false;
    SEGMENT_EACH(each, seg) {
        int64_t offset;
        if (event_ends(each, END_EXIT) && layout_holds(seg, each->snapshot, store->value[0], &offset))
            return false;
        const place pushed = is_push(each) ? place_of(seg->space, each->value[0]) : (place){0};
        near_push |= pushed.where == at.where && (uint64_t)pushed.offset - (uint64_t)at.offset <= LOCALS_SIZE;
    }
    return near_push;
}

static const char *memory_name(segment *seg, term address)
{
    const place at = place_of(seg->space, address);
    const image *kernel = seg->target->kernel;
    if (term_is_constant(address))
        return arena_printf(seg->pool, "memory at %s", target_locate(seg->target, seg->pool, address->value));
    if (!list_has(at.where->roots, seg->kernel_gs))
        return "memory";
    g_autofree char *location = image_locate_per_cpu(kernel, (uint64_t)at.offset);
    return arena_printf(seg->pool, "per-CPU memory %s %s",
                        at.where->base == seg->kernel_gs ? "at" : "indexed from", location);
}

/* True if the place is in the bytes that end at `top`. */
static bool is_in_handlers_frame(const segment *seg, const event *store)
{
    int64_t offset;
    SEGMENT_EACH(each, seg) {
        if (each->side == store->side && way_in_ends(each) &&
            layout_holds(seg, each->snapshot, store->value[0], &offset))
            return true;
    }
    return false;
}

/* Below the handler's RSP, or a return address on a stack that has been left. */
static bool is_dead(segment *seg, const event *store)
{
    const place at = place_of(seg->space, store->value[0]);
    SEGMENT_EACH(each, seg) {
        if (each->side == SIDE_BOTH || !way_in_ends(each))
            continue;
        const place pointer = place_of(seg->space, each->snapshot->word[FIELD_RSP]);
        const bool is_left =
            store->at->decoded->flow == FLOW_CALL && !regions_related(at.where, pointer.where);
        if (!is_left && !place_lies_below(at, pointer, LARGEST_FRAME))
            return false;
    }
    return true;
}

static bool is_read_back(const segment *seg, const event *store)
{
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_LOAD && each->value[0] == store->value[0])
            return each > store;
    }
    return false;
}

/* The CPU has pushed some words that no event shows. */
static effect_kind kind_on_way_in(segment *seg, const event *store)
{
    const place at = place_of(seg->space, store->value[0]);
    const place top = {seg->initial->stacks[0].pointer.where, seg->initial->stacks[0].top};
    if (is_on_stack(seg, store) || place_lies_below(at, top, LARGEST_FRAME))
        return is_dead(seg, store) ? EFFECT_DEAD_STACK : EFFECT_STACK;
    if (store->at->decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS && seg->swaps_gs &&
        !list_has(at.where->roots, seg->kernel_gs))
        return EFFECT_HANDLER_GS;
    return is_read_back(seg, store) ? EFFECT_SCRATCH : EFFECT_MEMORY;
}

/* Where the GS base is a choice, folding moves a per-CPU variable's offset into the choice. The instruction
 * still has it. */
static term address_of(segment *seg, const event *store)
{
    const instruction *decoded = store->at->decoded;
    const instruction_operand *to = &decoded->operands[0];
    const place at = place_of(seg->space, store->value[0]);
    uint64_t offset;
    if (at.offset || at.where->base == seg->kernel_gs || to->type != ZYDIS_OPERAND_TYPE_MEMORY ||
        to->mem.segment != ZYDIS_REGISTER_GS || !instruction_fixed_address(decoded, 0, &offset))
        return store->value[0];
    term index = term_resize(segment_variable(seg, 16, "index", TAINT_KERNEL), 64);
    return list_has(at.where->roots, seg->kernel_gs) && term_is_false(at.where->user_controlled)
               ? term_with(OP_ADD, term_binary(OP_ADD, seg->kernel_gs, index), offset)
               : store->value[0];
}

void effect_store_add(effect_list *effects, segment *seg, const event *store, term when)
{
    const bool is_way_in = seg->mode == SEGMENT_TO_HANDLER;
    if (is_way_in && is_in_handlers_frame(seg, store))
        return;
    const effect_kind kind = is_way_in                 ? kind_on_way_in(seg, store)
                             : is_on_stack(seg, store) ? EFFECT_STACK
                                                       : EFFECT_MEMORY;
    term address = address_of(seg, store);
    const char *name = kind == EFFECT_STACK || kind == EFFECT_DEAD_STACK ? "stack"
                       : kind == EFFECT_HANDLER_GS ? "memory by a base that was looked up"
                                                   : memory_name(seg, address);
    effect_add(seg, effects, (effect){kind, name, when, address, store->value[1]->width / 8});
}
