#include "exec/symbolic/executor.h"

event *executor_log(executor *run, event_kind kind, term path)
{
    const unsigned depth = run->calls ? run->calls->depth : 0;
    return list_add(run->space->pool, &run->log,
                    {.kind = kind, .at = run->at, .side = run->side, .depth = depth, .path = path});
}

void path_end(executor *run, state *now, term when, end_reason reason, const char *text)
{
    term ended = when ? term_and(now->path, when) : now->path;
    if (term_is_false(ended))
        return;
    g_assert(text || (reason != END_INCOMPLETE && reason != END_UNMODELLED));
    event *logged = executor_log(run, EVENT_END, ended);
    logged->code = reason;
    logged->text = text;
    if (reason == END_EXIT || reason == END_AT_CUT || reason == END_UNMODELLED) {
        logged->snapshot = state_copy(run->space, now);
        logged->snapshot->path = ended;
    }
    now->path = when ? term_and(now->path, term_not(when)) : term_truth(ended->store, false);
}

bool path_is_over(const state *now)
{
    return term_is_false(now->path);
}

const entered_call *executor_first_call(const executor *run)
{
    const entered_call *first = run->calls;
    while (first && first->caller)
        first = first->caller;
    return first;
}

bool event_ends(const event *each, end_reason reason)
{
    return each->kind == EVENT_END && each->code == reason;
}

bool event_is_unfinished(const event *each)
{
    return event_ends(each, END_INCOMPLETE) || event_ends(each, END_UNMODELLED);
}

const char *executor_exhausted(const executor *run)
{
    if (term_store_exhausted(run->space->store))
        return SOLVER_TOO_LARGE;
    if (run->steps > run->max_steps)
        return arena_printf(run->space->pool,
                            "%" G_GUINT64_FORMAT " steps were not enough; --max-steps raises the limit",
                            run->max_steps);
    return solver_out_of_time(run->prover) ? SOLVER_OUT_OF_TIME : NULL;
}
