/* The order of work: merge at joins, unroll loops that count, widen the others. */
#include "exec/symbolic/worklist.h"

#include "exec/symbolic/widen.h"

enum { UNROLL_LIMIT = 64, COUNTING_LIMIT = 24, WIDENING_LIMIT = 40 };

typedef struct {
    size_t serial;
    guint events, outgoing, renamings;
} checkpoint;

static void run_range(worklist *pass, unsigned from, unsigned to);

void worklist_send(worklist *pass, const vertex *to, state *now)
{
    now->serial = pass->run->serial++;
    now->next = pass->waiting[to->position];
    pass->waiting[to->position] = now;
}

/* States with interrupts off stay apart from the rest, whose memory they would otherwise lose. */
static bool mergeable(const state *a, const state *b)
{
    return states_alike(a, b) && state_interrupts_off(a) == state_interrupts_off(b);
}

static state *take_merged(worklist *pass, unsigned position)
{
    state *merged = NULL;
    for (state *each = g_steal_pointer(&pass->waiting[position]), *next; each; each = next) {
        next = each->next;
        state *partner = merged;
        while (partner && !mergeable(partner, each))
            partner = partner->next;
        if (partner) {
            state_merge(pass->run->space, partner, each);
        } else {
            each->next = merged;
            merged = each;
        }
    }
    return merged;
}

static void run_vertex(worklist *pass, unsigned position)
{
    executor *run = pass->run;
    for (state *each = take_merged(pass, position), *next; each; each = next) {
        next = each->next;
        run->at = pass->graph->order[position];
        run->side = each->side;
        if (term_store_exhausted(run->space->store))
            executor_incomplete(run, each->path, "the formulas grew past the limit on their size");
        else if (++run->steps > run->max_steps)
            executor_incomplete(run, each->path,
                                "%" G_GUINT64_FORMAT " steps were not enough; --max-steps raises the limit",
                                run->max_steps);
        else
            transfer(pass, each);
    }
}

static void run_body(worklist *pass, const vertex *head)
{
    run_vertex(pass, head->position);
    run_range(pass, head->position + 1, head->loop_end);
}

static void roll_back(worklist *pass, checkpoint mark)
{
    for (unsigned i = 0; i < pass->graph->count; i++) {
        while (pass->waiting[i] && pass->waiting[i]->serial >= mark.serial)
            pass->waiting[i] = pass->waiting[i]->next;
    }
    g_array_set_size(pass->run->log, mark.events);
    g_array_set_size(pass->outgoing, mark.outgoing);
    g_array_set_size(pass->run->space->renamings, mark.renamings);
}

/* Runs one pass from `general`. True if `general` covers what came round again, as it then does every pass.
 */
static bool is_invariant(worklist *pass, const vertex *head, widening *loop, state *general)
{
    executor *run = pass->run;
    run->at = head;
    executor_log(run, EVENT_FREED, general->path)->snapshot = state_copy(run->space, general);
    worklist_send(pass, head, state_copy(run->space, general));
    run_body(pass, head);
    bool grew = false;
    for (const state *again = take_merged(pass, head->position); again; again = again->next) {
        run->at = head;
        if (states_alike(general, again))
            grew = widen(loop, general, again) || grew;
        else
            executor_incomplete(run, again->path, "this loop moves the stack");
    }
    return !grew;
}

static void run_widened(worklist *pass, const vertex *head, state *general)
{
    executor *run = pass->run;
    const checkpoint mark = {run->serial, run->log->len, pass->outgoing->len, run->space->renamings->len};
    widening *loop = widening_new(run->space);
    for (unsigned attempt = 0; attempt < WIDENING_LIMIT && run->steps <= run->max_steps; attempt++) {
        if (is_invariant(pass, head, loop, general)) {
            for (guint i = mark.events; i < run->log->len; i++)
                g_array_index(run->log, event, i).in_loop = true;
            return;
        }
        roll_back(pass, mark);
    }
    run->at = head;
    executor_incomplete(run, general->path,
                        "no invariant was found for this loop within the limits; --max-steps raises one");
}

static term waiting_paths(const worklist *pass, const vertex *at)
{
    term any = term_truth(pass->run->space->store, false);
    for (const state *each = pass->waiting[at->position]; each; each = each->next)
        any = term_or(any, each->path);
    return any;
}

static bool is_outside(const vertex *head, const vertex *at)
{
    return at->position < head->position || at->position >= head->loop_end;
}

/* True if a branch that could have ended the pass's loop was decided by constants, as by a counter. */
static bool counts(const worklist *pass, const vertex *head, guint first_event)
{
    const GArray *log = pass->run->log;
    for (guint i = first_event; i < log->len; i++) {
        const event *each = &g_array_index(log, event, i);
        const vertex *at = each->at;
        if (each->kind == EVENT_STEP && at->decoded->flow == FLOW_BRANCH && !is_outside(head, at) &&
            pass->graph->order[at->position] == at && each->value[0] &&
            (term_is_true(each->value[0]) || term_is_false(each->value[0])) &&
            is_outside(head, at->successors[term_is_false(each->value[0])]))
            return true;
    }
    return false;
}

/* The first pass is exact, and so is each later one while the loop counts or no path has had a choice of
 * leaving. */
static void run_loop(worklist *pass, const vertex *head)
{
    const guint first_event = pass->run->log->len;
    for (unsigned round = 0; round < UNROLL_LIMIT; round++) {
        term entering = waiting_paths(pass, head);
        run_body(pass, head);
        if (!pass->waiting[head->position] || (waiting_paths(pass, head) != entering &&
                                               !(round < COUNTING_LIMIT && counts(pass, head, first_event))))
            break;
    }
    for (state *each = take_merged(pass, head->position), *next; each; each = next) {
        next = each->next;
        run_widened(pass, head, each);
    }
}

static void run_range(worklist *pass, unsigned from, unsigned to)
{
    while (from < to) {
        const vertex *at = pass->graph->order[from];
        if (at->loop_end)
            run_loop(pass, at);
        else if (pass->waiting[from])
            run_vertex(pass, from);
        from = at->loop_end ? at->loop_end : from + 1;
    }
}

void worklist_run(executor *run, uint64_t start, state *queue, GArray *outgoing)
{
    const cfg *graph = code_cfg(run->text, start, run->calls);
    g_autofree state **waiting = g_new0(state *, graph->count);
    worklist pass = {run, graph, waiting, outgoing};
    for (state *next; queue; queue = next) {
        next = queue->next;
        worklist_send(&pass, graph->order[0], queue);
    }
    run_range(&pass, 0, graph->count);
}

void execute(executor *run, state *initial, uint64_t start)
{
    transfer_follow(run, start, initial, NULL);
}
