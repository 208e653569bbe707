#include "exec/abstract/fixpoint.h"

fixpoint fixpoint_new(arena *pool, const image *kernel, const cfg *graph)
{
    term_store *store = arena_adopt(pool, term_store_new(), (GDestroyNotify)term_store_free);
    fixpoint work = {.run.domain = {.pool = pool, .store = store, .sources = taints_new(pool, kernel)},
                     .run.loaded = arena_table(pool, NULL, NULL),
                     .graph = graph,
                     .before = ARENA_NEW(pool, abstract_state *, graph->count),
                     .is_stale = ARENA_NEW(pool, bool, graph->count)};
    work.edges = ARENA_NEW(pool, unsigned, graph->count);
    work.edges[0] = 1;
    for (unsigned i = 0; i < graph->count; i++) {
        for (unsigned j = 0; j < graph->order[i]->successor_count; j++)
            work.edges[graph->order[i]->successors[j]->position]++;
    }
    work.run.now = abstract_entry(&work.run.domain);
    return work;
}

static void keep(fixpoint *work, unsigned position)
{
    if (work->before[position])
        abstract_assign(&work->run.domain, work->before[position], work->run.now);
    else
        work->before[position] = abstract_copy(&work->run.domain, work->run.now);
}

/* What comes by the only edge covers what came before, and a join would only lose how its words relate. */
void fixpoint_send(fixpoint *work, const vertex *to)
{
    const bool is_only_edge = work->edges[to->position] == 1;
    if (is_only_edge && to->position == work->following)
        work->falls_on = true;
    else if (is_only_edge || !work->before[to->position])
        keep(work, to->position);
    else if (!abstract_join(&work->run.domain, work->before[to->position], work->run.now))
        return;
    work->is_stale[to->position] = true;
    work->next = MIN(work->next, to->position);
}

const vertex *fixpoint_next(fixpoint *work)
{
    while (work->next < work->graph->count && !work->is_stale[work->next])
        work->next++;
    if (work->next == work->graph->count || term_store_exhausted(work->run.domain.store))
        return NULL;
    const bool is_in_place = work->falls_on && work->next == work->following;
    if (work->falls_on && !is_in_place)
        keep(work, work->following);
    if (!is_in_place)
        abstract_assign(&work->run.domain, work->run.now, work->before[work->next]);
    work->is_stale[work->next] = work->falls_on = false;
    work->following = work->next + 1;
    return work->graph->order[work->next];
}
