#include "check/proof/thunk_run.h"

#include "exec/memory/memory.h"
#include "exec/symbolic/transfer.h"

enum { MAX_STEPS = 2000 };

struct thunk_runner {
    const check_target *target;
    executor run;
    state *initial;
    term return_address;

    thunk tried;
    thunk_effects *effects;
    term top; /* RSP as the thunk must leave it */
};

static void reject(thunk_runner *runner, state *now, const char *why)
{
    path_end(&runner->run, now, NULL, END_INCOMPLETE, why);
}

static term any_switch(void *context, const patch_switch *selector G_GNUC_UNUSED)
{
    return term_variable(((thunk_runner *)context)->run.space->store, 0, "switch", TAINT_MACHINE);
}

static bool keeps(const thunk_runner *runner, const state *now, unsigned first, unsigned last)
{
    for (unsigned each = first; each <= last; each++) {
        if (each != FIELD_RSP && each != CPU_STI_SHADOW && now->word[each] != runner->initial->word[each])
            return false;
    }
    return true;
}

static void finish(thunk_runner *runner, state *now)
{
    runner->effects->changes_flags |= !keeps(runner, now, CPU_CF, CPU_OF);
    if (now->word[FIELD_RSP] != runner->top)
        reject(runner, now, "it leaves another RSP");
    else if (!keeps(runner, now, 0, REGISTER_COUNT - 1))
        reject(runner, now, "it changes a register");
    else
        path_end(&runner->run, now, NULL, END_AT_CUT, NULL);
}

/* An event may come before any instruction, and overwrite the counters and what lies below RSP. */
static void arrive(void *context, state *now)
{
    thunk_runner *runner = context;
    const check_target *target = runner->target;
    const instruction *decoded = runner->run.at->decoded;
    const patch_site *copied = patch_thunks(target->kernel)->call_template;
    memory_havoc(runner->run.space, now, NULL, 0);
    if (runner->tried.number == CALL_TEMPLATE && decoded->address == copied->address + copied->length - 1)
        finish(runner, now);
    else if (runner->tried.number == CALL_TEMPLATE && runner->run.at->site != copied)
        reject(runner, now, "it jumps out of what boot copies");
    else if (store_index_find(target->stores, decoded->address, decoded->length))
        reject(runner, now, "other code writes to it");
    else if (step_acts_unseen(decoded) || decoded->mnemonic == ZYDIS_MNEMONIC_WRMSR)
        reject(runner, now, "it acts on more than the general registers and memory");
    else if (decoded->flow == FLOW_CALL && patch_tracks_call(target->kernel, decoded->target))
        reject(runner, now, "it calls a function");
}

static bool is_below_top(const thunk_runner *runner, term address, uint64_t least)
{
    term depth = term_binary(OP_SUB, runner->top, address);
    return term_is_constant(depth) && depth->value >= least && depth->value <= THUNK_STACK;
}

static void access_memory(void *context, state *now, const event *access, bool by_gs)
{
    thunk_runner *runner = context;
    term address = access->value[0], value = access->value[1];
    term offset = by_gs ? term_binary(OP_SUB, address, now->word[CPU_GS_BASE]) : address;
    thunk_effects *effects = runner->effects;
    const thunk_set *all = patch_thunks(runner->target->kernel);
    if (is_below_top(runner, address, value->width / 8))
        effects->uses_stack |= runner->tried.number != RETURN_THUNK || access->kind == EVENT_STORE;
    else if (by_gs != all->counts_by_gs || !term_is_constant(offset) ||
             !list_has(all->counters, offset->value))
        reject(runner, now, "it touches memory that is neither free stack nor a counter of calls");
    else if (taint_of(runner->run.space->sources, value) & TAINT_USER)
        reject(runner, now, "it puts a register in a counter");
    else
        list_include(runner->target->pool, &effects->counters, offset->value);
}

static term enters_nothing(void *context, state *now, const call_site *call G_GNUC_UNUSED)
{
    reject(context, now, "it calls through a pointer");
    return term_truth(now->path->store, false);
}

/* These hold throughout, so an event finds the machine as it would at the site. */
static void stepped(void *context, state *now, const term *before G_GNUC_UNUSED)
{
    thunk_runner *runner = context;
    if (!keeps(runner, now, CPU_DF, CPU_COUNT - 1))
        reject(runner, now, "it changes a system flag, a segment or CR3");
    else if (!is_below_top(runner, now->word[FIELD_RSP], 0))
        reject(runner, now, "it moves RSP out of the free stack");
}

/* A branch at a site may go through a thunk itself. The caller allows for that of the last one only. */
static void jumps(void *context, state *now, term target)
{
    thunk_runner *runner = context;
    const vertex *at = runner->run.at;
    const unsigned number = runner->tried.number;
    term wanted = number == RETURN_THUNK ? runner->return_address
                  : number < RETURN_THUNK
                      ? runner->initial->word[instruction_register(ZYDIS_REGISTER_RAX + number)]
                      : NULL;
    if (target == wanted)
        finish(runner, now);
    else if (!at->decoded->is_direct && (!term_is_constant(target) || at->variant))
        reject(runner, now, "it goes elsewhere");
    else if (at->site && at->site->retargeted)
        reject(runner, now, "it makes a static call");
}

static state *any_state(address_space *space)
{
    state *now = ARENA_NEW(space->pool, state, 1);
    now->path = term_truth(space->store, true);
    for (unsigned each = 0; each < CPU_COUNT; each++) {
        const bool is_flag = each >= CPU_CF && each <= CPU_STI_SHADOW;
        const taint origin = each < REGISTER_COUNT && each != FIELD_RSP ? TAINT_USER
                             : each == CPU_GS_BASE                      ? TAINT_MACHINE | TAINT_KERNEL
                                                                        : TAINT_KERNEL;
        now->word[each] = term_variable(space->store, is_flag ? 1 : 64, "any", origin);
    }
    step_set_rflags(now->word, term_variable(space->store, 64, "flags", TAINT_KERNEL));
    return now;
}

thunk_runner *thunk_runner_new(arena *pool, const check_target *target, solver *prover)
{
    thunk_runner *runner = ARENA_NEW(pool, thunk_runner, 1);
    term_store *store = arena_adopt(pool, term_store_new(), (GDestroyNotify)term_store_free);
    address_space *space = space_new(pool, target->kernel, store);
    code *text = arena_adopt(pool, code_new(target->kernel), (GDestroyNotify)code_free);
    code_show_thunks(text);
    const monitor watching = {.switch_value = any_switch,
                              .arrive = arrive,
                              .access = access_memory,
                              .enters = enters_nothing,
                              .stepped = stepped,
                              .jumps = jumps,
                              .context = runner};
    *runner = (thunk_runner){
        .target = target,
        .run = {.text = text, .space = space, .prover = prover, .monitor = watching, .max_steps = MAX_STEPS},
        .initial = any_state(space),
        .return_address = term_variable(store, 64, "return_address", TAINT_KERNEL)};
    memory_store(space, runner->initial, runner->initial->word[FIELD_RSP], runner->return_address);
    memory_follow_stack(space, runner->initial, false);
    return runner;
}

static const char *fault_at(const thunk_runner *runner, uint64_t address, const char *why)
{
    const check_target *target = runner->target;
    const unsigned number = runner->tried.number;
    return arena_printf(target->pool, "%s is not shown to act as %s: at %s, %s",
                        target_locate(target, target->pool, runner->tried.address),
                        number == RETURN_THUNK    ? "RET"
                        : number == CALL_TEMPLATE ? "a count of calls"
                                                  : "an indirect jump",
                        target_locate(target, target->pool, address), why);
}

static const char *first_fault(const thunk_runner *runner)
{
    term finished = term_truth(runner->run.space->store, false);
    EACH(each, runner->run.log) {
        if (event_ends(each, END_AT_CUT))
            finished = term_or(finished, each->path);
        else if (each->kind == EVENT_END && each->code != END_COVERED)
            return fault_at(runner, each->at->address,
                            each->code == END_INCOMPLETE   ? each->text
                            : each->code == END_UNMODELLED ? "the instruction is not modelled"
                                                           : "it traps or leaves the kernel");
    }
    return term_is_false(finished) ? fault_at(runner, runner->tried.address, "it never ends") : NULL;
}

const char *thunk_run(thunk_runner *runner, thunk tried, thunk_effects *effects)
{
    runner->tried = tried;
    runner->effects = effects;
    runner->top = term_with(OP_ADD, runner->initial->word[FIELD_RSP], tried.number == RETURN_THUNK ? 8 : 0);
    runner->run.log.count = 0;
    runner->run.steps = 0;
    execute(&runner->run, state_copy(runner->run.space, runner->initial), tried.address);
    return first_fault(runner);
}
