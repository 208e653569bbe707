#include "check/infer/boot_run.h"

#include "check/infer/boot_vector.h"
#include "check/infer/choices.h"
#include "exec/abstract/jump_table.h"

#include <string.h>

/* In instructions: for a whole run, and for a callee that has not yet touched a table. */
enum { RUN_BUDGET = 500000, CALLEE_BUDGET = 4000, LEAN_BUDGET = 150 };
/* A callee gets so many times longer if it is given a table, or a local that may become one. */
enum { TABLE_FACTOR = 50, LOCAL_FACTOR = 20, LARGE_FRAME = 512, SAVED_REGISTERS = 48 };
/* In iterations. A loop that changes no table is idle, and one that may or may not go on is undecided. */
enum {
    QUICK_LIMIT = 4,
    IDLE_LIMIT = 600,
    UNDECIDED_LIMIT = 300,
    IDLE_UNDECIDED_LIMIT = 2,
    WIDENING_LIMIT = 8
};
/* Conditions multiply, and then a few instructions make more terms than a long loop on constants. */
enum { TERMS_PER_STEP = 8, LARGEST_CONDITION = 8 };
/* A merge looks at every page, and each unknown pointer has its own. */
enum { PAGES_PER_STEP = 64 };
enum { DEPTH_LIMIT = 300, TRIAL_LIMIT = 3, STACK_BITS = 20, STACK_ARGUMENTS = 8 };
#define MADE_UP_STACKS UINT64_C(0xffffa50000000000)

typedef struct {
    const boot_options *options;
    boot_data *data;
    boot_log *log;
    LIST(boot_state *) ends, rests;
    GHashTable *failures; /* how often each callee has run for too long */
    /* The outermost callee that is entered on trial: its first step, or 0, and the changes made before it. */
    unsigned trial_start, trial_changes;
    size_t first_term, trial_limit; /* the store's size at the start; the cost at which the trial is over */
    bool has_taken;                 /* one of the options' `takers` has run */
} runner;

typedef struct activation {
    runner *run;
    const struct activation *caller;
    uint64_t start;
    unsigned depth, changes;
    term registers[REGISTER_COUNT]; /* as the call left them */
    term return_address;
    boot_state **pending; /* by position in the graph */
    boot_state *returned;
    /* The innermost loop that is being run, by positions. */
    unsigned loop_start, loop_end, exits;
    bool is_widened;
} activation;

static boot_state *run_function(runner *run, const activation *caller, boot_state *state, uint64_t start,
                                bool is_call);

static bool has(GHashTable *set, uint64_t address)
{
    return set && g_hash_table_contains(set, GSIZE_TO_POINTER(address));
}

static bool is_code(const runner *run, term address)
{
    const image_section *section =
        term_is_constant(address) ? image_section_at(run->data->kernel, address->value) : NULL;
    return section && section->executable;
}

static void give_up(runner *run, uint64_t address, const char *why)
{
    if (!run->log->doubt)
        run->log->doubt = arena_printf(run->data->pool, "the set-up code at %s could not be followed: %s",
                                       boot_locate(run->data, address), why);
}

static size_t cost(const runner *run)
{
    return run->log->steps + (term_store_size(run->data->store) - run->first_term) / TERMS_PER_STEP;
}

static bool trial_is_over(const runner *run)
{
    return run->trial_start && run->log->changes == run->trial_changes && cost(run) > run->trial_limit;
}

static bool must_stop(const runner *run)
{
    const unsigned budget = run->options->budget;
    return trial_is_over(run) || run->log->steps > (budget ? MIN(budget, RUN_BUDGET) : RUN_BUDGET) ||
           (budget && term_store_size(run->data->store) - run->first_term > budget) ||
           term_store_exhausted(run->data->store);
}

/* The state ends without a return. That may be the idle loop, or a panic in the middle of the set-up. */
static void come_to_rest(runner *run, boot_state *state)
{
    list_add(run->data->pool, &run->rests, state);
}

static bool leaves_loop(const activation *call, const vertex *to)
{
    return to->position < call->loop_start || to->position >= call->loop_end;
}

static void pass_on(activation *call, const vertex *to, boot_state *state)
{
    if (!state)
        return;
    call->exits += leaves_loop(call, to);
    boot_state_trim_path(state);
    if (call->pending[to->position])
        call->run->log->steps += state->pages.count / PAGES_PER_STEP;
    call->pending[to->position] = boot_state_merge(call->pending[to->position], state);
}

/* A copy of the state where the condition holds, which then leaves the state itself; either may be NULL. */
static boot_state *split_off(boot_state **state, term condition)
{
    boot_state *whole = *state;
    if (!whole)
        return NULL;
    term holds = term_and(whole->path, condition);
    if (term_is_false(holds))
        return NULL;
    if (holds == whole->path) {
        *state = NULL;
        return whole;
    }
    boot_state *part = boot_state_copy(whole);
    part->path = holds;
    whole->path = term_and(whole->path, term_not(condition));
    return part;
}

static void run_branch(activation *call, const vertex *at, boot_state *state, term taken)
{
    /* A loop that seems never to end waits for a device, an interrupt or another CPU. */
    if (!taken || !condition_is_small(taken, LARGEST_CONDITION) ||
        (call->is_widened && leaves_loop(call, at->successors[0]) != leaves_loop(call, at->successors[1])))
        taken = boot_data_unknown(state->data, 0);
    pass_on(call, at->successors[1], split_off(&state, taken));
    pass_on(call, at->successors[0], state);
}

static void run_fork(activation *call, const vertex *at, boot_state *state)
{
    for (unsigned i = 0; i + 1 < at->successor_count; i++)
        pass_on(call, at->successors[i], split_off(&state, boot_data_unknown(state->data, 0)));
    pass_on(call, at->successors[at->successor_count - 1], state);
}

static uint64_t frame_end(const activation *call)
{
    return address_offset(call->registers[FIELD_RSP]) - SAVED_REGISTERS;
}

static boot_state *step_over(const activation *call, boot_state *state, uint64_t at, uint64_t callee)
{
    runner *run = call->run;
    if (has(run->options->skipped, callee))
        state->fresh = 0;
    else if (has(run->options->leaving, callee))
        list_add(run->data->pool, &run->ends, boot_state_copy(state));
    else if (!callee && state->cpu[CPU_IF]->ones)
        come_to_rest(run, boot_state_copy(state));
    boot_step_over(state, at, callee, frame_end(call));
    state->cpu[FIELD_RSP] = term_with(OP_ADD, state->cpu[FIELD_RSP], 8);
    return state;
}

static gboolean ran_since(void *key G_GNUC_UNUSED, void *step, void *start)
{
    return GPOINTER_TO_UINT(step) > GPOINTER_TO_UINT(start);
}

static unsigned failures_of(const runner *run, uint64_t callee)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(run->failures, GSIZE_TO_POINTER(callee)));
}

static unsigned trial_budget(const activation *call, const boot_state *state)
{
    const boot_options *options = call->run->options;
    const boot_given given = boot_arguments(state);
    const uint64_t room = address_offset(call->registers[FIELD_RSP]) - address_offset(state->cpu[FIELD_RSP]);
    if (options->is_lean && given == GIVEN_NOTHING)
        return LEAN_BUDGET;
    if (given == GIVEN_TABLE)
        return TABLE_FACTOR * CALLEE_BUDGET;
    return options->is_patient || (given == GIVEN_LOCAL && room >= LARGE_FRAME) ? LOCAL_FACTOR * CALLEE_BUDGET
                                                                                : CALLEE_BUDGET;
}

/* Enters a callee that nothing is known of, and takes that back if it runs long without touching a table. */
static boot_state *try_callee(activation *call, boot_state *state, uint64_t at, uint64_t callee)
{
    runner *run = call->run;
    boot_state *before = boot_state_copy(state);
    run->trial_start = run->log->steps;
    run->trial_changes = run->log->changes;
    run->trial_limit = cost(run) + trial_budget(call, state);
    const unsigned start = run->trial_start;
    boot_state *after = run_function(run, call, state, callee, true);
    const bool failed = trial_is_over(run) && run->trial_start == start;
    run->trial_start = 0;
    if (!failed)
        return after;
    g_hash_table_foreach_remove(run->log->ran, ran_since, GUINT_TO_POINTER(start));
    g_hash_table_insert(run->failures, GSIZE_TO_POINTER(callee),
                        GUINT_TO_POINTER(failures_of(run, callee) + 1));
    return step_over(call, before, at, callee);
}

static bool recurses(const activation *call, uint64_t at, uint64_t callee)
{
    for (const activation *each = call; each; each = each->caller) {
        if (each->start != callee)
            continue;
        if (each->changes != call->run->log->changes && call->depth < DEPTH_LIMIT)
            return false;
        if (each->changes != call->run->log->changes)
            give_up(call->run, at, "its calls nest too deeply");
        return true;
    }
    return false;
}

static boot_state *call_one(activation *call, boot_state *state, uint64_t at, term target)
{
    runner *run = call->run;
    if (!is_code(run, target))
        return step_over(call, state, at, 0);
    const uint64_t callee = target->value;
    if (has(run->options->skipped, callee) || failures_of(run, callee) == TRIAL_LIMIT ||
        recurses(call, at, callee))
        return step_over(call, state, at, callee);
    const bool is_on_trial = run->trial_start && run->log->changes == run->trial_changes;
    if (is_on_trial || has(run->options->needed, callee))
        return run_function(run, call, state, callee, true);
    return try_callee(call, state, at, callee);
}

/* A jump to an unknown place is taken for a tail call. Should it be a switch after all, its cases are run
 * apart. */
static boot_state *jump_one(activation *call, boot_state *state, uint64_t at, term target)
{
    runner *run = call->run;
    if (target == call->return_address)
        return state;
    if (is_code(run, target) && call->depth < DEPTH_LIMIT)
        return run_function(run, call, state, target->value, false);
    if (is_code(run, target))
        give_up(run, at, "it makes too many indirect jumps");
    list_include(run->data->pool, &run->log->lost, at);
    step_over(call, state, at, 0);
    const field_set kept = FIELD_BIT(FIELD_RBX) | FIELD_BIT(FIELD_RBP) | FIELD_BIT(FIELD_R12) |
                           FIELD_BIT(FIELD_R13) | FIELD_BIT(FIELD_R14) | FIELD_BIT(FIELD_R15);
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        state->cpu[i] = kept & FIELD_BIT(i) ? call->registers[i] : state->cpu[i];
    state->cpu[FIELD_RSP] = term_with(OP_ADD, call->registers[FIELD_RSP], 8);
    return state;
}

typedef boot_state *transfer(activation *call, boot_state *state, uint64_t at, term target);

static boot_state *go_to_each(activation *call, boot_state *state, uint64_t at, term target, transfer *go)
{
    if (term_is_constant(target))
        return go(call, state, at, target);
    const choice_list cases = choices_of_pointer(state->data->pool, state->path, target);
    boot_state *after = NULL;
    EACH(each, cases) {
        boot_state *part = split_off(&state, each->when);
        after = part ? boot_state_merge(after, go(call, part, at, each->values[0])) : after;
    }
    return after;
}

static void leave_by(activation *call, boot_state *state, uint64_t at, term target)
{
    call->returned = boot_state_merge(call->returned, go_to_each(call, state, at, target, jump_one));
}

/* The places in its own function to which an indirect jump may go. */
static address_list switch_cases(const runner *run, const vertex *at, term target)
{
    const image *kernel = run->data->kernel;
    address_list all = jump_table_cases(run->data->pool, kernel, target, run->log->loaded), own = {0};
    if (is_code(run, target))
        list_add(run->data->pool, &all, target->value);
    const image_symbol *function = image_symbol_before(kernel, at->address);
    bool is_switch = false;
    EACH(each, all) {
        const image_symbol *holder = image_symbol_before(kernel, *each);
        is_switch = is_switch || holder == function;
        if (holder == function || (holder && (holder->address == *each || strstr(holder->name, ".cold"))))
            list_include(run->data->pool, &own, *each);
    }
    return is_switch && !at->site ? own : (address_list){0};
}

/* A switch's cases become edges, so that a loop around it stays a loop. With new ones the graph is built
 * anew. */
static void run_indirect_jump(activation *call, const vertex *at, boot_state *state, term target)
{
    const address_list cases = switch_cases(call->run, at, target);
    if (!cases.count) {
        leave_by(call, state, at->address, target);
        return;
    }
    unsigned known = 0;
    for (unsigned i = 0; i < at->successor_count; i++)
        known += list_has(cases, at->successors[i]->address);
    if (known < cases.count) {
        EACH(each, cases)
            code_learn_jump(call->run->options->text, at->address, *each);
        leave_by(call, state, at->address, term_like(target, at->address));
        return;
    }
    for (unsigned i = 0; i < at->successor_count; i++) {
        if (list_has(cases, at->successors[i]->address))
            pass_on(call, at->successors[i],
                    split_off(&state, --known ? boot_data_unknown(call->run->data, 0)
                                              : term_truth(target->store, true)));
    }
}

/* A compiler puts nothing after a call only if it does not return. */
static bool ends_function(const runner *run, const instruction *call)
{
    const uint64_t end = instruction_end(call);
    const image_symbol *own = image_symbol_before(run->data->kernel, call->address);
    const image_symbol *next = image_symbol_before(run->data->kernel, end);
    return (own && own->size && own->address + own->size == end) ||
           (next && next->address == end && next->size);
}

/* Nothing but its name tells that a function's result is fresh memory, and not a table that others can ask
 * for. */
static bool allocates(const runner *run, term target)
{
    const image_symbol *callee =
        term_is_constant(target) ? image_symbol_before(run->data->kernel, target->value) : NULL;
    return callee && callee->address == target->value && strstr(callee->name, "alloc");
}

static void run_call(activation *call, const vertex *at, boot_state *state, term target)
{
    runner *run = call->run;
    if (at->is_local_call) {
        pass_on(call, at->successors[0], state);
        return;
    }
    if (at->site && at->site->retargeted)
        target = boot_data_unknown(run->data, 64);
    if (!term_is_constant(target) || !boot_step_library(state, run->log, at->decoded, target->value))
        state = go_to_each(call, state, at->address, target, call_one);
    if (!state)
        return;
    state->fresh = 0;
    if (allocates(run, target) && !term_is_constant(state->cpu[FIELD_RAX]) &&
        !boot_points_into_idt(state, state->cpu[FIELD_RAX]))
        state->cpu[FIELD_RAX] = term_variable(run->data->store, 64, "", BOOT_ALLOCATED);
    if (at->address == run->options->last)
        list_add(run->data->pool, &run->ends, state);
    else if (ends_function(run, at->decoded))
        come_to_rest(run, state);
    else
        pass_on(call, at->successors[0], state);
}

/* Set-up code reloads CS by a far return or an IRETQ to itself. Every other far transfer ends the path. */
static void run_far(activation *call, const instruction *decoded, boot_state *state)
{
    const bool is_iretq = decoded->mnemonic == ZYDIS_MNEMONIC_IRETQ;
    const bool is_return = decoded->mnemonic == ZYDIS_MNEMONIC_RET && decoded->operand_width == 64;
    term top = state->cpu[FIELD_RSP], target = boot_state_load(state, top, 8);
    term level = term_extract(boot_state_load(state, term_with(OP_ADD, top, 8), 1), 0, 2);
    if ((is_iretq || is_return) && level == term_like(level, 0) && is_code(call->run, target)) {
        term selector = boot_state_load(state, term_with(OP_ADD, top, 8), 2);
        if (term_is_constant(selector))
            state->cpu[CPU_CS] = term_resize(selector, 64);
        state->cpu[FIELD_RSP] =
            is_iretq ? boot_state_load(state, term_with(OP_ADD, top, 24), 8) : term_with(OP_ADD, top, 16);
        leave_by(call, state, decoded->address, target);
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_JMP) {
        leave_by(call, state, decoded->address, boot_data_unknown(state->data, 64));
    } else {
        list_add(state->data->pool, &call->run->ends, state);
    }
}

/* INT n, as a test of the new table, comes back. */
static void run_foreign(activation *call, const instruction *decoded, boot_state *state)
{
    if (decoded->mnemonic == ZYDIS_MNEMONIC_INT || decoded->mnemonic == ZYDIS_MNEMONIC_INT1)
        leave_by(call, state, decoded->address,
                 term_constant(state->data->store, 64, instruction_end(decoded)));
    else
        run_far(call, decoded, state);
}

static void run_vertex(activation *call, const vertex *at, boot_state *state)
{
    runner *run = call->run;
    if (has(run->options->skipped, at->address)) { /* a tail call */
        call->returned = boot_state_merge(call->returned, step_over(call, state, at->address, at->address));
        return;
    }
    if (at->unsupported) {
        leave_by(call, state, at->address, boot_data_unknown(run->data, 64));
        if (has(run->options->needed, at->address))
            give_up(run, at->address, at->unsupported);
        return;
    }
    if (!at->decoded) {
        run_fork(call, at, state);
        return;
    }
    const instruction *decoded = at->decoded;
    run->has_taken |= has(run->options->takers, at->address);
    if (!call->depth)
        run->log->through = at->address;
    const step_result result = boot_step(state, run->log, decoded);
    term target = result.modelled ? result.target : boot_data_unknown(run->data, 64);
    if (decoded->flow == FLOW_BRANCH && at->successor_count == 2)
        run_branch(call, at, state, result.taken);
    else if (decoded->flow == FLOW_CALL)
        run_call(call, at, state, target);
    else if (decoded->flow == FLOW_JUMP && !decoded->is_direct)
        run_indirect_jump(call, at, state, target);
    else if (at->successor_count)
        pass_on(call, at->successors[0], state);
    else if (decoded->flow == FLOW_RETURN)
        leave_by(call, state, at->address, target);
    else if (decoded->flow == FLOW_TRAP)
        come_to_rest(run, state);
    else
        run_foreign(call, decoded, state);
}

static void run_loop(activation *call, const cfg *graph, unsigned head);

static bool is_done(const activation *call, const cfg *graph)
{
    for (unsigned position = 0; position < graph->count; position++) {
        if (call->pending[position] && has(call->run->options->needed, graph->order[position]->address))
            return false;
    }
    for (unsigned position = 0; position < graph->count; position++) {
        if (call->pending[position] && boot_has_idt_at_hand(call->pending[position]))
            return false;
    }
    return true;
}

static bool is_outdated(const runner *run, const boot_state *state)
{
    return state->since ? state->since->is_past : run->log->changes > 0;
}

/* Paths that have missed a change go on, since only their ends tell whether they are panics. */
static void end_early(activation *call, const cfg *graph)
{
    runner *run = call->run;
    if (call->depth || !run->options->ends_early || run->has_taken || !is_done(call, graph))
        return;
    for (unsigned position = 0; position < graph->count; position++) {
        if (call->pending[position] && !is_outdated(run, call->pending[position]))
            list_add(run->data->pool, &run->ends, g_steal_pointer(&call->pending[position]));
    }
}

/* The vertex at `from` is run as it is, although it may head a loop. */
static void run_range(activation *call, const cfg *graph, unsigned from, unsigned to, bool is_body)
{
    for (unsigned position = from; position < to && !must_stop(call->run);) {
        const vertex *at = graph->order[position];
        if (call->pending[position] && at->decoded && at->decoded->flow != FLOW_NEXT)
            end_early(call, graph);
        boot_state *state = call->pending[position];
        if (at->loop_end && !(is_body && position == from)) {
            run_loop(call, graph, position);
            position = at->loop_end;
            continue;
        }
        call->pending[position++] = NULL;
        if (state)
            run_vertex(call, at, state);
    }
}

/* Runs the body until the state at the head covers every iteration. */
static void widen_loop(activation *call, const cfg *graph, unsigned head)
{
    boot_state *covering = boot_state_copy(call->pending[head]);
    for (unsigned round = 0; round < WIDENING_LIMIT; round++) {
        call->is_widened = round > 0;
        run_range(call, graph, head, call->loop_end, true);
        boot_state *again = call->pending[head];
        call->pending[head] = NULL;
        if (!again || must_stop(call->run))
            return;
        if (!boot_state_widen(covering, again) && round > 0)
            break;
        covering->path = again->path;
        call->pending[head] = boot_state_copy(covering);
    }
    call->pending[head] = NULL;
    if (!call->exits)
        come_to_rest(call->run, covering);
}

static bool has_exit(const activation *call, const cfg *graph)
{
    for (unsigned position = call->loop_start; position < call->loop_end; position++) {
        const vertex *at = graph->order[position];
        for (unsigned i = 0; i < at->successor_count; i++) {
            if (leaves_loop(call, at->successors[i]))
                return true;
        }
    }
    return false;
}

static void iterate(activation *call, const cfg *graph, unsigned head)
{
    const runner *run = call->run;
    const unsigned limit = !has_exit(call, graph) ? 1 : run->options->is_quick ? QUICK_LIMIT : G_MAXUINT;
    unsigned idle = 0, undecided = 0, idle_undecided = 0;
    for (unsigned count = 0; call->pending[head] && !must_stop(run); count++) {
        if (count == limit || idle > IDLE_LIMIT || undecided > UNDECIDED_LIMIT ||
            idle_undecided > IDLE_UNDECIDED_LIMIT) {
            widen_loop(call, graph, head);
            return;
        }
        const unsigned changes = run->log->changes, exits = call->exits;
        run_range(call, graph, head, call->loop_end, true);
        /* After a store to an unknown gate, more iterations would settle nothing. */
        const bool is_idle = changes == run->log->changes || run->log->is_vague,
                   is_undecided = exits != call->exits;
        idle = is_idle ? idle + 1 : 0;
        undecided += is_undecided;
        run->log->needs_caller |= is_undecided && !is_idle && call->pending[head] &&
                                  call->pending[head]->path->tags & BOOT_ARGUMENT;
        idle_undecided += is_idle && is_undecided;
    }
}

static bool any_pending(const activation *call, unsigned from, unsigned to)
{
    while (from < to && !call->pending[from])
        from++;
    return from < to;
}

static void run_loop(activation *call, const cfg *graph, unsigned head)
{
    const unsigned end = graph->order[head]->loop_end;
    if (!any_pending(call, head, end))
        return;
    const unsigned outer_start = call->loop_start, outer_end = call->loop_end, outer_exits = call->exits;
    const bool outer_is_widened = call->is_widened;
    call->loop_start = head;
    call->loop_end = end;
    call->exits = 0;
    call->is_widened = false;
    if (!call->pending[head]) /* it is entered in its middle */
        run_range(call, graph, head, end, true);
    iterate(call, graph, head);
    call->loop_start = outer_start;
    call->loop_end = outer_end;
    call->exits = outer_exits;
    call->is_widened = outer_is_widened;
}

/* If it is no call, the code goes on in the caller's place, and returns where that would have. */
static boot_state *run_function(runner *run, const activation *caller, boot_state *state, uint64_t start,
                                bool is_call)
{
    const cfg *graph = code_cfg(run->options->text, start, false);
    g_autofree boot_state **pending = g_new0(boot_state *, graph->count);
    activation call = {.run = run,
                       .caller = caller,
                       .start = start,
                       .depth = caller ? caller->depth + 1 : 0,
                       .changes = run->log->changes,
                       .return_address = is_call ? boot_state_load(state, state->cpu[FIELD_RSP], 8)
                                                 : caller->return_address,
                       .pending = pending,
                       .loop_end = graph->count};
    memcpy(call.registers, is_call ? state->cpu : caller->registers, sizeof call.registers);
    pending[0] = state;
    run_range(&call, graph, 0, graph->count, false);
    if (caller && call.changes != run->log->changes)
        list_include(run->data->pool, &run->log->writers, start);
    return call.returned;
}

bool boot_stack_holds(uint64_t address)
{
    return (address - MADE_UP_STACKS) >> 2 * STACK_BITS == 0;
}

/* Each root has a stack of its own, since a table may lie on it. */
static void prepare(boot_state *state, uint64_t start, uint64_t stack)
{
    term_store *store = state->data->store;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        state->cpu[i] = term_variable(store, 64, "", BOOT_ARGUMENT);
    const uint64_t own = MADE_UP_STACKS + ((start & term_mask(STACK_BITS)) << STACK_BITS);
    state->cpu[FIELD_RSP] = term_constant(store, 64, stack ? stack : own + (1 << (STACK_BITS - 1)) + 8);
    state->cpu[CPU_DF] = term_constant(store, 1, 0);
    state->fresh = 0;
    boot_vector_forget(state);
    boot_state_store(state, state->cpu[FIELD_RSP], term_constant(store, 64, MADE_UP_STACKS));
    for (uint64_t i = 1; !stack && i <= STACK_ARGUMENTS; i++)
        boot_state_store(state, term_with(OP_ADD, state->cpu[FIELD_RSP], 8 * i),
                         term_variable(store, 64, "", BOOT_ARGUMENT));
}

boot_state *boot_run(boot_state *state, uint64_t start, const boot_options *options, boot_log *log)
{
    boot_data *data = state->data;
    runner run = {
        .options = options, .data = data, .log = log, .failures = arena_table(data->pool, NULL, NULL)};
    log->ran = arena_table(data->pool, NULL, NULL);
    log->loaded = arena_table(data->pool, NULL, NULL);
    run.first_term = term_store_size(data->store);
    prepare(state, start, options->stack);
    boot_state *result = run_function(&run, NULL, state, start, true);
    if (result)
        boot_data_share(data, result->cpu[FIELD_RAX]);
    log->needs_caller |= result && (boot_points_into_idt(result, result->cpu[FIELD_RAX]) ||
                                    boot_points_into_idt(result, result->cpu[FIELD_RDX]));
    log->cost = log->steps + (unsigned)(term_store_size(data->store) - run.first_term);
    if (must_stop(&run)) {
        give_up(&run, start, "it runs for too long");
        return result;
    }
    EACH(end, run.ends)
        result = boot_state_either(result, *end);
    /* With interrupts off, a stop on tables that another path goes on to change is a panic. */
    EACH(rest, run.rests) {
        if (!is_outdated(&run, *rest) || (*rest)->cpu[CPU_IF]->ones)
            result = boot_state_either(result, *rest);
    }
    return result;
}
