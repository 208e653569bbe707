#include "check/proof/epilogue.h"

typedef LIST(const event *) event_list;

/* The events after the last summarised call on the paths of one end, last first. */
static event_list last_stretch(const segment *seg, const event *end)
{
    event_list stretch = {0};
    term alive = end->path, seen = NULL;
    bool on_path = false;
    for (const event *each = end; each > seg->explored.log.at && !term_is_false(alive);) {
        each--;
        on_path = each->path == seen ? on_path : term_may_meet(each->path, alive);
        seen = each->path;
        if (on_path && event_is_note(each, NOTE_SUMMARISED)) {
            alive = term_and(alive, term_not(each->path));
            seen = NULL;
        } else if (on_path) {
            list_add(seg->pool, &stretch, each);
        }
    }
    return stretch;
}

/* A jump into the middle of an instruction runs other code than was checked. */
static void add_instruction(arena *pool, epilogue_list *steps, const vertex *at, uint64_t exit, bool decided)
{
    for (unsigned i = 0; i < (at->site ? 1U : at->decoded->length); i++)
        list_add(pool, steps, {at->address + i, exit, decided || i > 0});
}

void epilogue_add(arena *pool, epilogue_list *steps, const segment *seg, const event *end, uint64_t exit,
                  epilogue_list onward)
{
    const event_list stretch = last_stretch(seg, end);
    const unsigned first = steps->count;
    bool begun = false, branches = false;
    for (unsigned i = stretch.count; i-- > 0;) {
        const event *each = stretch.at[i];
        /* Code that jumps into a callee returns to its own caller, unless the exit is in there too. */
        if (each->kind == EVENT_STEP && each->depth <= end->depth)
            add_instruction(pool, steps, each->at, exit, begun);
        branches = branches || (each->kind == EVENT_STEP && each->at->decoded->flow == FLOW_BRANCH);
        begun = begun || branches || event_is_note(each, NOTE_FRAME_READ);
    }
    EACH(step, onward) {
        if (step->exit == exit)
            list_add(pool, steps, {step->address, exit, step->decided || begun});
        branches = branches || (step->exit == exit && !step->decided);
    }
    for (unsigned i = first; i < steps->count && !branches; i++)
        steps->at[i].decided = true;
}
