#include "check/proof/epilogue.h"

static bool is_note(const event *each, note which)
{
    return each->kind == EVENT_NOTE && each->code == which;
}

/* The events after the last summarised call on the paths of one ending, last first. */
static GPtrArray *last_stretch(const segment *seg, const exit_state *end)
{
    GPtrArray *stretch = g_ptr_array_new();
    term alive = end->at->path, seen = NULL;
    bool on_path = false;
    for (const event *each = end->at; each-- > segment_event(seg, 0) && !term_is_false(alive);) {
        on_path = each->path == seen ? on_path : !term_is_false(term_and(each->path, alive));
        seen = each->path;
        if (on_path && is_note(each, NOTE_SUMMARISED)) {
            alive = term_and(alive, term_not(each->path));
            seen = NULL;
        } else if (on_path) {
            g_ptr_array_add(stretch, (void *)each);
        }
    }
    return stretch;
}

/* A jump into the middle of an instruction runs other code than was checked. */
static void add_interior(GArray *steps, const vertex *at, uint64_t exit)
{
    for (unsigned i = 1; !at->site && i < at->decoded->decoded.length; i++) {
        const epilogue_step added = {at->address + i, exit, true};
        g_array_append_val(steps, added);
    }
}

void epilogue_of(const segment *seg, const exit_paths *way, GArray *steps)
{
    EXIT_STATE_EACH(end, way) {
        g_autoptr(GPtrArray) stretch = last_stretch(seg, end);
        const guint first = steps->len;
        bool begun = false, branches = false;
        for (guint i = stretch->len; i-- > 0;) {
            const event *each = stretch->pdata[i];
            const epilogue_step added = {each->at->address, way->address, begun};
            /* Code that jumps into a callee returns to its own caller, unless the exit is in there too. */
            if (each->kind == EVENT_STEP && each->depth <= end->at->depth) {
                g_array_append_val(steps, added);
                add_interior(steps, each->at, way->address);
            }
            branches = branches || (each->kind == EVENT_STEP && each->at->decoded->flow == FLOW_BRANCH);
            begun = begun || branches || is_note(each, NOTE_FRAME_READ);
        }
        for (guint i = first; i < steps->len && !branches; i++)
            g_array_index(steps, epilogue_step, i).decided = true;
    }
}
