/* Sending states on: forks, branches, jumps, calls and returns. */
#include "exec/memory/memory.h"
#include "exec/symbolic/advance.h"
#include "exec/symbolic/worklist.h"
#include "smt/term/rewrite.h"

enum { DEPTH_LIMIT = 100 };

static void send_where(worklist *pass, const vertex *to, state *now, term condition)
{
    state *part = state_where(pass->run->space, now, condition);
    if (part)
        worklist_send(pass, to, part);
}

static void branch(worklist *pass, const vertex *to, state *now, term condition)
{
    state *part = state_where(pass->run->space, now, condition);
    if (!part)
        return;
    term atom = condition->operand[0];
    if (atom && atom->op == OP_EQUAL && atom->operand[0]->width == 64 && condition == term_of_atom(atom))
        memory_identify(pass->run->space, part, atom->operand[0], atom->operand[1]);
    worklist_send(pass, to, part);
}

static void fork_site(worklist *pass, const vertex *at, state *now)
{
    const monitor *watching = &pass->run->monitor;
    term unchosen = term_truth(now->path->store, true);
    for (unsigned i = 0; i < at->successor_count; i++) {
        const patch_variant *variant = &at->site->variants[i];
        term chosen = unchosen;
        for (unsigned j = 0; j < variant->condition_count; j++) {
            term value = watching->switch_value(watching->context, &variant->conditions[j].selector);
            chosen = term_and(chosen, variant->conditions[j].value ? value : term_not(value));
        }
        send_where(pass, at->successors[i], now, chosen);
        unchosen = term_and(unchosen, term_not(chosen));
    }
}

static void part_sides(worklist *pass, const vertex *at, state *now)
{
    for (unsigned i = 0; i < at->successor_count; i++) {
        if (now->side != SIDE_BOTH && now->side != at->successors[i]->side)
            continue;
        state *twin = state_copy(pass->run->space, now);
        twin->side = at->successors[i]->side;
        worklist_send(pass, at->successors[i], twin);
    }
}

/* Appends a outgoing state for each address that `target` can be. */
static void leave_for(executor *run, state *now, term target, GArray *outgoing)
{
    g_autoptr(GArray) destinations = g_array_new(FALSE, FALSE, sizeof(destination));
    term lost = destinations_of(run, now->path, target, destinations);
    for (guint i = 0; i < destinations->len; i++) {
        const destination *to = &g_array_index(destinations, destination, i);
        const outgoing_state added = {state_where(run->space, now, to->when), to->address};
        if (added.now)
            g_array_append_val(outgoing, added);
    }
    if (!term_is_false(lost))
        executor_incomplete(run, lost, "the address that this returns to is not known");
}

/* Thunks return to other addresses than their caller's, and prologues move the return address down the stack.
 */
static bool still_inside(const executor *run, outgoing_state left)
{
    if (!run->calls)
        return true;
    if (run->calls->return_address == term_like(run->calls->return_address, left.address))
        return false;
    const place start = place_of(run->space, run->calls->entry_rsp);
    return !place_at_most((place){start.where, start.offset + 8},
                          place_of(run->space, left.now->word[FIELD_RSP]));
}

void transfer_follow(executor *run, uint64_t start, state *now, GArray *returned)
{
    g_autoptr(GArray) outgoing = g_array_new(FALSE, FALSE, sizeof(outgoing_state));
    now->next = NULL;
    worklist_run(run, start, now, outgoing);
    for (guint i = 0; i < outgoing->len; i++) {
        const outgoing_state each = g_array_index(outgoing, outgoing_state, i);
        each.now->next = NULL;
        if (still_inside(run, each))
            worklist_run(run, each.address, each.now, outgoing);
        else
            g_array_append_val(returned, each);
    }
}

static void move_stack(executor *run, state *now, int64_t bytes)
{
    now->word[FIELD_RSP] = term_with(OP_ADD, now->word[FIELD_RSP], (uint64_t)bytes);
    memory_follow_stack(run->space, now, run->calls);
}

static void enter(executor *run, state *now, uint64_t target, term back, GArray *returned)
{
    const vertex *at = run->at;
    const entered_call callee = {target, now->word[FIELD_RSP], back, run->calls,
                                 run->calls ? run->calls->depth + 1 : 1};
    if (callee.depth > DEPTH_LIMIT) {
        executor_incomplete(run, now->path, "calls are nested more than %d deep", DEPTH_LIMIT);
        return;
    }
    run->calls = &callee;
    transfer_follow(run, target, now, returned);
    run->calls = callee.caller;
    run->at = at;
}

/* The return address is on the stack. Appends the states that come back. */
static void call(executor *run, state *now, const call_site *site, GArray *returned)
{
    const monitor *watching = &run->monitor;
    term back = memory_load(run->space, now, now->word[FIELD_RSP], 8);
    move_stack(run, now, 8);
    term entered = watching->enters(watching->context, now, site);
    state *inside = state_where(run->space, now, entered);
    state *outside = state_where(run->space, now, term_not(entered));
    if (outside && watching->summarise(watching->context, outside, site))
        leave_for(run, outside, back, returned);
    if (inside) {
        move_stack(run, inside, -8);
        memory_store(run->space, inside, inside->word[FIELD_RSP], back);
        enter(run, inside, site->target, back, returned);
    }
}

static void call_and_go_on(worklist *pass, const vertex *at, state *now, term target)
{
    g_autoptr(GArray) returned = g_array_new(FALSE, FALSE, sizeof(outgoing_state));
    call(pass->run, now, &(call_site){.target = term_is_constant(target) ? target->value : 0}, returned);
    for (guint i = 0; i < returned->len; i++) {
        const outgoing_state each = g_array_index(returned, outgoing_state, i);
        if (each.address == instruction_end(at->decoded))
            worklist_send(pass, at->successors[0], each.now);
        else
            g_array_append_val(pass->outgoing, each);
    }
}

/* A jump is a call only once the function has given up its own stack. */
static bool can_tail_call(const executor *run, const state *now)
{
    return run->calls && now->word[FIELD_RSP] == run->calls->entry_rsp;
}

static void tail_call(worklist *pass, state *now, uint64_t target)
{
    const outgoing_state onward = {now, target};
    if (can_tail_call(pass->run, now))
        call(pass->run, now, &(call_site){target, true}, pass->outgoing);
    else
        g_array_append_val(pass->outgoing, onward);
}

static void jump_indirectly(worklist *pass, const vertex *at, state *now, term target)
{
    executor *run = pass->run;
    g_autoptr(GArray) destinations = g_array_new(FALSE, FALSE, sizeof(destination));
    term lost = destinations_of(run, now->path, target, destinations);
    for (guint i = 0; i < destinations->len; i++) {
        const destination *to = &g_array_index(destinations, destination, i);
        unsigned edge = 0;
        while (edge < at->successor_count && at->successors[edge]->address != to->address)
            edge++;
        if (edge < at->successor_count) {
            send_where(pass, at->successors[edge], now, to->when);
        } else {
            code_learn_jump(run->text, at->address, to->address);
            run->stale = true;
        }
    }
    state *rest = state_where(run->space, now, lost);
    if (rest && can_tail_call(run, rest))
        tail_call(pass, rest, 0);
    else if (rest)
        executor_incomplete(run, lost, "the target of this jump is not known");
}

static void run_instruction(worklist *pass, const vertex *at, state *now)
{
    step_result result;
    if (!advance(pass->run, now, &result))
        return;
    if (at->decoded->flow == FLOW_BRANCH) {
        branch(pass, at->successors[0], now, term_not(result.taken));
        branch(pass, at->successors[1], now, result.taken);
    } else if (at->decoded->flow == FLOW_CALL && !at->is_local_call) {
        call_and_go_on(pass, at, now, result.target);
    } else if (at->decoded->flow == FLOW_RETURN) {
        leave_for(pass->run, now, result.target, pass->outgoing);
    } else if (at->decoded->flow == FLOW_JUMP && !at->decoded->is_direct) {
        jump_indirectly(pass, at, now, result.target);
    } else {
        worklist_send(pass, at->successors[0], now);
    }
}

void transfer(worklist *pass, state *now)
{
    const vertex *at = pass->run->at;
    if (at->unsupported)
        executor_incomplete(pass->run, now->path, "%s", at->unsupported);
    else if (at->is_tail_call)
        tail_call(pass, now, at->address);
    else if (at->parts)
        part_sides(pass, at, now);
    else if (at->decoded)
        run_instruction(pass, at, now);
    else
        fork_site(pass, at, now);
}
