/* The order of work: merge at joins, unroll loops that count, widen the others. */
#include "exec/symbolic/worklist.h"

#include "exec/symbolic/counter.h"
#include "exec/symbolic/widen.h"

enum {
    UNROLL_LIMIT = 64,
    COUNTING_LIMIT = 24,
    LONG_UNROLL_STEPS = 8192,
    WIDENING_LIMIT = 40,
    GUESS_LIMIT = 6
};

static const char STRAYS[] = "this goes wrong only after a loop whose pointer was not shown to keep off the "
                             "frame and the stack in use";

typedef struct {
    size_t serial;
    unsigned events, outgoing, renamings, slacks, ranges, strays;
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

static checkpoint checkpoint_of(const worklist *pass)
{
    const address_space *space = pass->run->space;
    return (checkpoint){pass->run->serial,      pass->run->log.count, pass->outgoing->count,
                        space->renamings.count, space->slacks.count,  space->ranges.count,
                        space->strays};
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
    pass->run->space->slacks.count = mark.slacks;
    pass->run->space->ranges.count = mark.ranges;
    pass->run->space->strays = mark.strays;
}

/* Gives the states that come round again. */
static state *run_pass(worklist *pass, const vertex *head, state *from)
{
    worklist_send(pass, head, state_copy(pass->run->space, from));
    run_body(pass, head);
    return take_merged(pass, head->position);
}

typedef enum { PASS_COVERED, PASS_GREW, PASS_MISCOUNTED } pass_outcome;

/* Runs one pass from `general`. If that covers what came round again, it covers every pass. */
static pass_outcome try_invariant(worklist *pass, const vertex *head, widening *loop, const counter *passes,
                                  state *general)
{
    executor *run = pass->run;
    run->at = head;
    executor_log(run, EVENT_FREED, general->path)->snapshot = state_copy(run->space, general);
    const state *start = passes ? state_copy(run->space, general) : NULL;
    pass_outcome found = PASS_COVERED;
    for (state *again = run_pass(pass, head, general), *next; again; again = next) {
        next = again->next;
        run->at = head;
        if (general->side == SIDE_BOTH && again->side != SIDE_BOTH)
            worklist_send(pass, head,
                          again); /* It has passed the mutant, and needs an invariant of its own. */
        else if (!states_alike(general, again))
            path_end(run, again, NULL, END_INCOMPLETE, "this loop moves the stack");
        else if (passes && !counter_holds(passes, start, again))
            return PASS_MISCOUNTED;
        else if (widen(loop, general, again))
            found = PASS_GREW;
        else
            path_end(run, again, NULL, END_COVERED, NULL);
    }
    return found;
}

/* Leaves the pass that stands for all in the log; or else nothing. With `passes`, which may be NULL, no store
 * may stray. */
static bool find_invariant(worklist *pass, const vertex *head, const counter *passes, state *general)
{
    executor *run = pass->run;
    const checkpoint mark = checkpoint_of(pass);
    widening *loop = widening_new(run->space);
    pass_outcome found = PASS_GREW;
    for (unsigned i = 0; i < WIDENING_LIMIT && found == PASS_GREW && !executor_exhausted(run); i++) {
        found = try_invariant(pass, head, loop, passes, general);
        found = passes && run->space->strays != mark.strays ? PASS_MISCOUNTED : found;
        if (found != PASS_COVERED)
            roll_back(pass, mark);
    }
    for (unsigned i = mark.events; i < run->log.count; i++)
        run->log.at[i].in_loop = true;
    return found == PASS_COVERED;
}

static term_list guess_last_pass(worklist *pass, const vertex *head, counter *passes, state *first)
{
    const checkpoint mark = checkpoint_of(pass);
    state *any = state_copy(pass->run->space, first);
    counter_apply(passes, any, NULL);
    run_pass(pass, head, any);
    term_list guesses = {0};
    for (unsigned i = mark.events; i < pass->run->log.count; i++) {
        const event *each = &pass->run->log.at[i];
        if (each->kind == EVENT_STEP && each->at->decoded->flow == FLOW_BRANCH && each->value[0])
            counter_guess_last(passes, each->value[0], &guesses);
    }
    roll_back(pass, mark);
    return guesses;
}

/* True if an invariant with a bound on the number of passes keeps every store off the stack in use. */
static bool find_counted_invariant(worklist *pass, const vertex *head, state *first)
{
    address_space *space = pass->run->space;
    const checkpoint mark = checkpoint_of(pass);
    const state *again = run_pass(pass, head, first);
    counter *passes = again ? counter_new(space, first, again) : NULL;
    roll_back(pass, mark);
    const term_list guesses = passes ? guess_last_pass(pass, head, passes, first) : (term_list){0};
    space->loop.is_counted = true;
    for (unsigned i = 0; i < MIN(guesses.count, GUESS_LIMIT); i++) {
        state *general = state_copy(space, first);
        counter_apply(passes, general, guesses.at[i]);
        if (find_invariant(pass, head, passes, general))
            return true;
    }
    space->loop.is_counted = false;
    return false;
}

/* Plain widening is cheap, but forgets where a pointer stops. If that matters, the passes are counted. */
static bool cover_loop(worklist *pass, const vertex *head, state *first)
{
    executor *run = pass->run;
    const checkpoint mark = checkpoint_of(pass);
    if (!find_invariant(pass, head, NULL, state_copy(run->space, first)))
        return false;
    if (run->space->strays == mark.strays)
        return true;
    roll_back(pass, mark);
    if (run->space->prover && !run->monitor.decide && find_counted_invariant(pass, head, first))
        return true;
    space_note_slack(run->space, first->path, STRAYS);
    return find_invariant(pass, head, NULL, state_copy(run->space, first));
}

static void run_widened(worklist *pass, const vertex *head, state *first)
{
    executor *run = pass->run;
    const loop_scope outer = run->space->loop;
    run->space->loop = (loop_scope){(uint32_t)term_store_size(run->space->store), outer.is_counted};
    const bool is_covered = cover_loop(pass, head, first);
    run->space->loop = outer;
    run->at = head;
    if (!is_covered)
        path_end(run, first, NULL, END_INCOMPLETE,
                 solver_out_of_time(run->prover)
                     ? SOLVER_OUT_OF_TIME
                     : "no invariant was found for this loop within the limits; --max-steps raises one");
}

static void widen_waiting(worklist *pass, const vertex *head)
{
    for (state *each = take_merged(pass, head->position), *next; each; each = next) {
        next = each->next;
        run_widened(pass, head, each);
        widen_waiting(pass, head);
    }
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
    widen_waiting(pass, head);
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
