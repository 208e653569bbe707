/* The order of work: merge at joins, unroll loops that count, widen the others. */
#include "exec/symbolic/worklist.h"

#include "exec/symbolic/widen.h"

enum { UNROLL_LIMIT = 64, COUNTING_LIMIT = 24, LONG_UNROLL_STEPS = 8192, WIDENING_LIMIT = 40 };

typedef struct {
    size_t serial;
    unsigned events, outgoing, renamings;
} checkpoint;

static void run_range(worklist *pass, unsigned from, unsigned to);

void worklist_send(worklist *pass, const vertex *to, state *now)
{
    g_assert(pass->graph->order[to->position] == to && !path_is_over(now));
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
        run->steps++;
        const char *limit = executor_exhausted(run);
        if (limit)
            path_end(run, each, NULL, END_INCOMPLETE, limit);
        else
            pass->transfer(pass, each);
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
    pass->run->log.count = mark.events;
    pass->outgoing->count = mark.outgoing;
    pass->run->space->renamings.count = mark.renamings;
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
    for (state *again = take_merged(pass, head->position); again; again = again->next) {
        run->at = head;
        if (!states_alike(general, again))
            path_end(run, again, NULL, END_INCOMPLETE, "this loop moves the stack");
        else if (widen(loop, general, again))
            grew = true;
        else
            path_end(run, again, NULL, END_COVERED, NULL);
    }
    return !grew;
}

static void run_widened(worklist *pass, const vertex *head, state *general)
{
    executor *run = pass->run;
    const checkpoint mark = {run->serial, run->log.count, pass->outgoing->count, run->space->renamings.count};
    widening *loop = widening_new(run->space);
    for (unsigned attempt = 0; attempt < WIDENING_LIMIT && !executor_exhausted(run); attempt++) {
        if (is_invariant(pass, head, loop, general)) {
            for (unsigned i = mark.events; i < run->log.count; i++)
                run->log.at[i].in_loop = true;
            return;
        }
        roll_back(pass, mark);
    }
    run->at = head;
    path_end(run, general, NULL, END_INCOMPLETE,
             solver_out_of_time(run->prover)
                 ? SOLVER_OUT_OF_TIME
                 : "no invariant was found for this loop within the limits; --max-steps raises one");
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
static bool counts(const worklist *pass, const vertex *head, unsigned first_event)
{
    for (unsigned i = first_event; i < pass->run->log.count; i++) {
        const event *each = &pass->run->log.at[i];
        const vertex *at = each->at;
        if (each->kind == EVENT_STEP && at->decoded->flow == FLOW_BRANCH && !is_outside(head, at) &&
            pass->graph->order[at->position] == at && each->value[0] &&
            (term_is_true(each->value[0]) || term_is_false(each->value[0])) &&
            is_outside(head, at->successors[term_is_false(each->value[0])]))
            return true;
    }
    return false;
}

static bool has_stepped(term before, term after)
{
    return before != after && term_is_constant(term_binary(OP_SUB, after, before));
}

/* True if a register or a word of memory has moved by a constant in the last pass. */
static bool advances(const state *before, const state *waiting)
{
    bool moved = false;
    for (const state *after = waiting; after && !moved; after = after->next) {
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
            moved = moved || has_stepped(before->word[i], after->word[i]);
        for (const cell *old = before->cells, *new = after->cells;
             !moved &&old < before->cells + before->cell_count &&new < after->cells + after->cell_count;) {
            const int order = cell_order(old, new);
            moved = order == 0 && has_stepped(old->value, new->value);
            old += order <= 0;
            new += order >= 0;
        }
    }
    return moved;
}

/* The first pass is exact, and so is each later one while the loop counts or no path has had a choice of
 * leaving. If both hold, as when memory is cleared, it is worth many more passes. */
static bool is_worth_unrolling(const worklist *pass, const vertex *head, unsigned passes, bool had_choice,
                               unsigned first_event)
{
    if (had_choice)
        return passes <= COUNTING_LIMIT && counts(pass, head, first_event);
    return passes < UNROLL_LIMIT || (!pass->run->guesses && pass->run->unrolled < LONG_UNROLL_STEPS &&
                                     counts(pass, head, first_event));
}

/* States that wait inside the loop need an exact pass: one that is rolled back would lose them. */
static bool is_entered_at_head(const worklist *pass, const vertex *head)
{
    unsigned inside = head->position + 1;
    while (inside < head->loop_end && !pass->waiting[inside])
        inside++;
    return inside == head->loop_end;
}

static void run_loop(worklist *pass, const vertex *head)
{
    executor *run = pass->run;
    const unsigned first_event = run->log.count;
    for (unsigned passes = 1; !run->monitor.decide || !is_entered_at_head(pass, head); passes++) {
        term entering = waiting_paths(pass, head);
        const uint64_t steps = run->steps;
        const state *before =
            pass->waiting[head->position] ? state_copy(run->space, pass->waiting[head->position]) : NULL;
        run_body(pass, head);
        run->unrolled += passes > UNROLL_LIMIT ? run->steps - steps : 0;
        const state *again = pass->waiting[head->position];
        if (!again ||
            (before && passes > 1 && waiting_paths(pass, head) != entering && !advances(before, again)) ||
            !is_worth_unrolling(pass, head, passes, waiting_paths(pass, head) != entering, first_event))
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

void worklist_run(executor *run, transfer_function transfer, outgoing_state start, outgoing_list *outgoing)
{
    const cfg *graph = code_cfg(run->text, start.address, run->calls);
    g_autofree state **waiting = g_new0(state *, graph->count);
    worklist pass = {run, transfer, graph, waiting, outgoing};
    worklist_send(&pass, graph->order[0], start.now);
    run_range(&pass, 0, graph->count);
    for (unsigned i = 0; i < graph->count; i++)
        g_assert(!waiting[i]);
}
