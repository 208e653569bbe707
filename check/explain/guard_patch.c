#include "check/explain/guard_patch.h"

#include "check/explain/place.h"
#include "check/segment/frame_layout.h"

/* How an instruction addresses the frame's first word. */
typedef struct {
    const vertex *at;
    const char *segment, *base;
    int64_t displacement;
} addressing;

/* The first load from the frame after the last call, if every path to the exit makes it. */
static const event *first_read(const segment *seg, const exit_state *end)
{
    const event *first = NULL;
    for (const event *each = seg->explored.log.at; each < end->at; each++) {
        int64_t offset;
        if ((each->kind != EVENT_LOAD && each->kind != EVENT_NOTE) ||
            !term_may_meet(each->path, end->at->path))
            continue;
        if (event_is_note(each, NOTE_SUMMARISED))
            first = NULL;
        else if (!first && each->kind == EVENT_LOAD &&
                 layout_holds(seg, end->at->snapshot, each->value[0], &offset))
            first = each;
    }
    return first && term_is_true(term_implies(end->at->path, first->path)) ? first : NULL;
}

static addressing addressing_of(const segment *seg, const exit_state *end)
{
    const event *read = first_read(seg, end);
    int64_t offset = 0;
    if (!read || !layout_holds(seg, end->at->snapshot, read->value[0], &offset) ||
        (uint64_t)offset >= layout_extent(end->at->snapshot->layout))
        return (addressing){0};
    const instruction *decoded = read->at->decoded;
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        const instruction_operand *from = &decoded->operands[i];
        if (from->type == ZYDIS_OPERAND_TYPE_MEMORY && from->actions & ZYDIS_OPERAND_ACTION_MASK_READ &&
            !from->mem.index && from->mem.base != ZYDIS_REGISTER_RIP)
            return (addressing){
                read->at, from->mem.segment == ZYDIS_REGISTER_GS ? "%gs:" : "",
                from->mem.base ? arena_printf(seg->pool, "(%%%s)", ZydisRegisterGetString(from->mem.base))
                               : "",
                from->mem.displacement - offset};
    }
    return (addressing){0};
}

/* NULL if the field has no slot there. */
static const char *slot_of(const segment *seg, const frame_layout *layout, addressing by, field which,
                           int64_t skip)
{
    if (!(layout->saved & FIELD_BIT(which)) || (uint64_t)layout->offset[which] >= layout_extent(layout))
        return NULL;
    return arena_printf(seg->pool, "%s%" PRId64 "%s", by.segment,
                        by.displacement + layout->offset[which] + skip, by.base);
}

/* A register that mirrors a field is free to hold it, since it is restored afterwards. */
static const char *instructions_for(const segment *seg, const frame_layout *layout, addressing by,
                                    const remedy *cure)
{
    const char *slot = slot_of(seg, layout, by, cure->word, cure->word == FIELD_RIP ? 4 : 0);
    if (!slot)
        return NULL;
    if (cure->word == FIELD_RFLAGS)
        return arena_printf(seg->pool, "testl $0x%" PRIx64 ", %s; jnz slow", cure->number, slot);
    if (cure->word == FIELD_RIP)
        return arena_printf(seg->pool, "cmpl $0x%" PRIx64 ", %s; ja slow", cure->number, slot);
    if (cure->word == FIELD_CS || cure->word == FIELD_SS)
        return arena_printf(seg->pool, "cmpw $0x%" PRIx64 ", %s; jne slow", cure->number, slot);
    const char *carried = slot_of(seg, layout, by, (field)cure->number, 0), *name = field_name(cure->word);
    return carried && !strstr(by.base, name)
               ? arena_printf(seg->pool, "mov %s, %%%s; cmp %%%s, %s; jne slow", carried, name, name, slot)
               : NULL;
}

void guard_patch_record(node *example, segment *seg, const exit_state *end, const remedy *cure)
{
    node *element = node_add_text(example, "missing-test", "%s", cure->expression);
    const addressing by = addressing_of(seg, end);
    const char *added = by.at ? instructions_for(seg, end->at->snapshot->layout, by, cure) : NULL;
    if (!added)
        return;
    place_record(seg->target, element, by.at->address, true);
    node_set(element, "instructions", added);
}
