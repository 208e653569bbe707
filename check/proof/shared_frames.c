#include "check/proof/shared_frames.h"

#include "check/proof/run.h"
#include "check/segment/frame_layout.h"

typedef struct {
    entry_point *entry;
    shared_frame given;
    unsigned allies;
} sighting;
typedef LIST(sighting) sighting_list;

static void add_sightings(check_target *target, segment *seg, entry_point *entry, sighting_list *all)
{
    SEGMENT_EACH(each, seg) {
        const handover *call = event_is_note(each, NOTE_HANDOVER) ? each->detail : NULL;
        term pointer = call && call->is_first ? layout_argument(seg, each->snapshot) : NULL;
        if (!pointer)
            continue;
        const frame_layout *layout = each->snapshot->layout;
        const int64_t start = (int64_t)term_binary(OP_SUB, each->snapshot->frame_base, pointer)->value;
        sighting *added = list_add(target->pool, all,
                                   {entry, .given = {call->handler, entry->name, .saved = layout->saved}});
        for (field which = 0; which < FIELD_COUNT; which++)
            added->given.offset[which] = start + layout->offset[which];
        for (int64_t offset = (int64_t)layout_extent(layout); offset < (int64_t)layout->size; offset += 8)
            added->given.saved &= ~FIELD_BIT(layout_field_at(layout, offset));
    }
}

/* What lies below the pointer that a handler is given is no part of its frame. */
static bool conflict(const shared_frame *a, const shared_frame *b)
{
    bool differs = false;
    for (field each = 0; each < FIELD_COUNT; each++)
        differs = differs || (a->saved & b->saved & FIELD_BIT(each) && a->offset[each] != b->offset[each] &&
                              MAX(a->offset[each], b->offset[each]) >= 0);
    return differs && a->handler == b->handler;
}

static sighting_list sightings_of(check_target *target, check_worker *worker, advisor advice)
{
    sighting_list all = {0};
    EACH(entry, target->entries) {
        if (entry->rule.via == VIA_RESUME ||
            profile_find(target->rules->frames, entry->rule.frame ? entry->rule.frame : ""))
            continue;
        g_autoptr(segment) seg = segment_run(target, worker, entry, SEGMENT_TO_HANDLER, advice);
        add_sightings(target, seg, entry, &all);
    }
    return all;
}

void shared_frames_find(check_target *target, check_worker *worker, advisor advice)
{
    const sighting_list all = sightings_of(target, worker, advice);
    EACH(each, all) {
        EACH(other, all)
            each->allies +=
                each->given.handler == other->given.handler && !conflict(&each->given, &other->given);
    }
    EACH(each, all) {
        const sighting *strongest = each;
        EACH(other, all) {
            if (conflict(&each->given, &other->given) &&
                (other->allies > strongest->allies ||
                 (other->allies == strongest->allies && other < strongest)))
                strongest = other;
        }
        if (strongest != each)
            list_add(target->pool, &each->entry->shared, strongest->given);
    }
}
