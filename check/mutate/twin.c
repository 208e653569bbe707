#include "check/mutate/twin.h"

#include "check/mutate/coupling.h"
#include "check/mutate/effect_handover.h"
#include "check/mutate/effect_search.h"
#include "check/mutate/way_in.h"
#include "check/proof/monitor.h"
#include "check/proof/run.h"

typedef struct {
    advisor advice;
    coupling *answers;
} twin_planner;

static void step_coupled(void *context, state *now, const term *before)
{
    segment *seg = context;
    const twin_planner *own = seg->advice.context;
    coupling_step(own->answers, now, before);
    monitor_of(seg).stepped(seg, now, before);
}

/* An advisor first sees a segment at its first call, so what is read before that stays free on each side. */
static void begin_coupling(twin_planner *own, segment *seg)
{
    if (seg->explored.monitor.stepped == step_coupled)
        return;
    own->answers = coupling_new(seg);
    seg->explored.monitor.stepped = step_coupled;
}

static vertex *copy_of(segment *seg, const vertex *at)
{
    vertex *copy = ARENA_NEW(seg->pool, vertex, 1);
    *copy = *(at->parts ? at->successors[0] : at);
    return copy;
}

/* A plan may depend on the instructions that follow the call, and cannot see past the place where the sides
 * part. This is the call with the original's straight line of code after it. */
static const vertex *as_original(segment *seg, const vertex *call)
{
    vertex *first = copy_of(seg, call);
    for (vertex *at = first;
         at->decoded && at->successor_count == 1 && (at == first || at->decoded->flow == FLOW_NEXT);
         at = at->successors[0]) {
        vertex *next = copy_of(seg, at->successors[0]);
        at->successors = ARENA_NEW(seg->pool, vertex *, 1);
        at->successors[0] = next;
    }
    return first;
}

static call_plan plan_apart(void *context, segment *seg, state *now, const call_site *call)
{
    twin_planner *own = context;
    begin_coupling(own, seg);
    const vertex *at = seg->explored.at;
    seg->explored.at = now->frame_base ? at : as_original(seg, at);
    const call_plan plan = own->advice.plan_call(own->advice.context, seg, now, call);
    seg->explored.at = at;
    return plan;
}

static call_plan plan_to_rejoin(void *context, segment *seg, state *now, const call_site *call)
{
    static const handover FIRST_CALL = {.is_first = true};
    const bool had_frame = now->frame_base;
    const call_plan plan = plan_apart(context, seg, now, call);
    if (had_frame || !now->frame_base || now->side == SIDE_BOTH)
        return plan;
    segment_note(seg, now, NOTE_HANDOVER, NULL)->detail = &FIRST_CALL;
    if (now->side == SIDE_MUTANT)
        path_end(&seg->explored, now, NULL, END_AT_HANDLER, NULL);
    seg->explored.side = now->side = SIDE_BOTH;
    return plan;
}

twin_run twin_to_handler(const check_target *target, check_worker *worker, const entry_point *entry,
                         advisor advice)
{
    twin_planner own = {.advice = advice};
    twin_run run = {.seg = segment_run(target, worker, entry, SEGMENT_TO_HANDLER,
                                       (advisor){.plan_call = plan_apart, .context = &own})};
    if (run.seg->error)
        return run;
    effect_handover_compare(&run.effects, run.seg);
    effect_search(&run.effects, run.seg);
    return run;
}

/* What the sides did before they were joined again has been compared at the handler. */
static void drop_way_in(segment *seg)
{
    g_autofree term *ahead = way_in_conditions(seg);
    SEGMENT_EACH(each, seg) {
        term before = ahead[each - seg->explored.log.at];
        if (before && each->side != SIDE_BOTH)
            each->path = term_and(each->path, term_not(before));
    }
}

twin_run twin_to_exits(const check_target *target, check_worker *worker, const entry_point *entry,
                       advisor advice)
{
    twin_planner own = {.advice = advice};
    twin_run run = {.seg = segment_run(target, worker, entry, SEGMENT_ANY_FRAME,
                                       (advisor){.plan_call = plan_to_rejoin, .context = &own})};
    if (run.seg->error)
        return run;
    drop_way_in(run.seg);
    effect_search(&run.effects, run.seg);
    return run;
}
