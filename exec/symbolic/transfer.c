#include "exec/symbolic/transfer.h"

#include "exec/memory/memory.h"
#include "exec/memory/vector.h"
#include "exec/symbolic/advance.h"
#include "exec/symbolic/worklist.h"
#include "smt/term/rewrite.h"

enum { DEPTH_LIMIT = 100 };

static void transfer(worklist *pass, state *now);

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

/* Appends an outgoing state for each address that `target` can be. */
static void leave_for(executor *run, state *now, term target, outgoing_list *outgoing)
{
    destinations_split(run, now, target, outgoing);
    path_end(run, now, NULL, END_INCOMPLETE, "the address that this returns to is not known");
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

/* Runs until each state has left for good: with no callee to return from, none does. */
static void follow(executor *run, outgoing_state start, outgoing_list *returned)
{
    outgoing_list outgoing = {0};
    worklist_run(run, transfer, start, &outgoing);
    for (unsigned i = 0; i < outgoing.count; i++) {
        const outgoing_state each = outgoing.at[i];
        if (still_inside(run, each))
            worklist_run(run, transfer, each, &outgoing);
        else
            list_add(run->space->pool, returned, each);
    }
}

static void move_stack(executor *run, state *now, int64_t bytes)
{
    now->word[FIELD_RSP] = term_with(OP_ADD, now->word[FIELD_RSP], (uint64_t)bytes);
    memory_follow_stack(run->space, now, run->calls);
}

static void enter(executor *run, state *now, uint64_t target, term back, outgoing_list *returned)
{
    const vertex *at = run->at;
    const entered_call callee = {target,     now->word[FIELD_RSP],
                                 back,       now->frame_base != NULL,
                                 run->calls, run->calls ? run->calls->depth + 1 : 1};
    if (callee.depth > DEPTH_LIMIT) {
        path_end(run, now, NULL, END_INCOMPLETE,
                 arena_printf(run->space->pool, "calls are nested more than %d deep", DEPTH_LIMIT));
        return;
    }
    run->calls = &callee;
    follow(run, (outgoing_state){now, target}, returned);
    run->calls = callee.caller;
    run->at = at;
}

/* The return address is on the stack. Appends the states that come back. */
static void call(executor *run, state *now, const call_site *site, outgoing_list *returned)
{
    const monitor *watching = &run->monitor;
    term back = memory_load(run->space, now, now->word[FIELD_RSP], 8);
    move_stack(run, now, 8);
    term entered = watching->enters(watching->context, now, site);
    state *inside = state_where(run->space, now, entered);
    state *outside = state_where(run->space, now, term_not(entered));
    if (outside) {
        vectors_forget(run->space, outside);
        watching->summarise(watching->context, outside, site);
        leave_for(run, outside, back, returned);
    }
    if (inside) {
        move_stack(run, inside, -8);
        memory_store(run->space, inside, inside->word[FIELD_RSP], back);
        enter(run, inside, site->target, back, returned);
    }
}

static void call_and_go_on(worklist *pass, const vertex *at, state *now, term target)
{
    outgoing_list returned = {0};
    call(pass->run, now,
         &(call_site){.target = term_is_constant(target) ? target->value : 0, .pointer = target}, &returned);
    EACH(each, returned) {
        if (each->address == instruction_end(at->decoded))
            worklist_send(pass, at->successors[0], each->now);
        else
            list_add(pass->run->space->pool, pass->outgoing, *each);
    }
}

/* A jump is a call only once the function has given up its own stack. */
static bool can_tail_call(const executor *run, const state *now)
{
    return run->calls && now->word[FIELD_RSP] == run->calls->entry_rsp;
}

static void tail_call(worklist *pass, state *now, uint64_t target)
{
    if (can_tail_call(pass->run, now))
        call(pass->run, now, &(call_site){target, .is_tail = true}, pass->outgoing);
    else
        list_add(pass->run->space->pool, pass->outgoing, {now, target});
}

static void jump_indirectly(worklist *pass, const vertex *at, state *now, term target)
{
    executor *run = pass->run;
    outgoing_list destinations = {0};
    destinations_split(run, now, target, &destinations);
    EACH(to, destinations) {
        unsigned edge = 0;
        while (edge < at->successor_count && at->successors[edge]->address != to->address)
            edge++;
        if (edge < at->successor_count) {
            worklist_send(pass, at->successors[edge], to->now);
        } else {
            code_learn_jump(run->text, at->address, to->address);
            run->stale = true;
            path_end(run, to->now, NULL, END_INCOMPLETE,
                     "this jump leads to more places than could be followed");
        }
    }
    if (!path_is_over(now) && can_tail_call(run, now))
        call(run, now, &(call_site){.is_tail = true, .pointer = target}, pass->outgoing);
    else
        path_end(run, now, NULL, END_INCOMPLETE, "the target of this jump is not known");
}

static void run_instruction(worklist *pass, const vertex *at, state *now)
{
    const step_result result = advance(pass->run, now);
    if (!path_is_over(now) && !pass->run->calls &&
        (at->decoded->flow == FLOW_JUMP || at->decoded->flow == FLOW_RETURN))
        pass->run->monitor.jumps(pass->run->monitor.context, now, result.target);
    if (path_is_over(now))
        return;
    if (at->decoded->flow == FLOW_BRANCH) {
        const monitor *watching = &pass->run->monitor;
        term taken = watching->decide && !term_is_constant(result.taken)
                         ? watching->decide(watching->context, result.taken)
                         : result.taken;
        branch(pass, at->successors[0], now, term_not(taken));
        branch(pass, at->successors[1], now, taken);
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

/* The flag that decides which stack the instruction goes on with, or in which direction it stores; or
 * CPU_COUNT. */
static unsigned deciding_flag(const instruction *decoded, const state *now)
{
    const ZydisMnemonic name = decoded->mnemonic;
    if ((name == ZYDIS_MNEMONIC_CMOVZ || name == ZYDIS_MNEMONIC_CMOVNZ) &&
        instruction_writes(decoded) & FIELD_BIT(FIELD_RSP))
        return CPU_ZF;
    const bool repeats =
        decoded->category == ZYDIS_CATEGORY_STRINGOP && decoded->attributes & ZYDIS_ATTRIB_HAS_REP;
    return repeats && !term_is_constant(now->word[CPU_DF]) ? CPU_DF : CPU_COUNT;
}

/* A state knows which stack it is on, and memory goes by constant offsets, so each value gets a state of its
 * own. */
static void run_either_way(worklist *pass, const vertex *at, state *now, unsigned decider)
{
    for (unsigned value = 0; value < 2; value++) {
        state *part = state_where(pass->run->space, now, term_is(now->word[decider], value));
        if (part) {
            part->word[decider] = term_like(now->word[decider], value);
            run_instruction(pass, at, part);
        }
    }
}

static void transfer(worklist *pass, state *now)
{
    const vertex *at = pass->run->at;
    const monitor *watching = &pass->run->monitor;
    const uint64_t fixup = watching->faults && at->decoded ? watching->faults(watching->context, now) : 0;
    if (path_is_over(now))
        return;
    if (fixup)
        list_add(pass->run->space->pool, pass->outgoing, {now, fixup});
    else if (at->unsupported)
        path_end(pass->run, now, NULL, END_INCOMPLETE, at->unsupported);
    else if (at->is_tail_call)
        tail_call(pass, now, at->address);
    else if (at->parts)
        part_sides(pass, at, now);
    else if (at->decoded && deciding_flag(at->decoded, now) != CPU_COUNT)
        run_either_way(pass, at, now, deciding_flag(at->decoded, now));
    else if (at->decoded)
        run_instruction(pass, at, now);
    else
        fork_site(pass, at, now);
}

void execute(executor *run, state *initial, uint64_t start)
{
    outgoing_list returned = {0};
    follow(run, (outgoing_state){initial, start}, &returned);
    g_assert(!returned.count && !run->calls);
}

void execute_call(executor *run, state *initial, uint64_t function)
{
    outgoing_list returned = {0};
    term back = term_like(initial->word[FIELD_RSP], function - 1); /* no call inside it returns there */
    move_stack(run, initial, -8);
    memory_store(run->space, initial, initial->word[FIELD_RSP], back);
    call(run, initial, &(call_site){.target = function}, &returned);
    EACH(each, returned)
        path_end(run, each->now, NULL, each->address == back->value ? END_AT_CUT : END_INCOMPLETE,
                 "this returns elsewhere");
}
