#include "exec/symbolic/advance.h"

#include "exec/abstract/callee_effects.h"
#include "exec/memory/memory.h"
#include "exec/text/instruction_text.h"

#include <string.h>

typedef struct {
    executor *run;
    state *now;
    bool freed; /* more than a flag */
} wiring;

event *executor_log(executor *run, event_kind kind, term path)
{
    const event added = {.kind = kind,
                         .at = run->at,
                         .side = run->side,
                         .depth = run->calls ? run->calls->depth : 0,
                         .path = path};
    g_array_append_val(run->log, added);
    return &g_array_index(run->log, event, run->log->len - 1);
}

void executor_incomplete(executor *run, term path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    executor_log(run, EVENT_INCOMPLETE, path)->text = arena_adopt(run->space->pool, text, g_free);
}

static event log_pair(const wiring *wires, event_kind kind, term first, term second)
{
    event *logged = executor_log(wires->run, kind, wires->now->path);
    logged->value[0] = first;
    logged->value[1] = second;
    return *logged;
}

static term bus_load(void *context, term address, unsigned size, bool by_gs)
{
    const wiring *wires = context;
    term value = memory_load(wires->run->space, wires->now, address, size);
    const event access = log_pair(wires, EVENT_LOAD, address, value);
    wires->run->monitor.access(wires->run->monitor.context, wires->now, &access, by_gs);
    return value;
}

static void bus_store(void *context, term address, term value, bool by_gs)
{
    const wiring *wires = context;
    memory_store(wires->run->space, wires->now, address, value);
    const event access = log_pair(wires, EVENT_STORE, address, value);
    wires->run->monitor.access(wires->run->monitor.context, wires->now, &access, by_gs);
}

static term bus_arbitrary(void *context, unsigned width, const char *name)
{
    wiring *wires = context;
    wires->freed |= width > 1;
    return term_variable(wires->run->space->store, width, name, TAINT_KERNEL);
}

static void bus_write_msr(void *context, term index, term value)
{
    log_pair(context, EVENT_MSR, index, value);
}

static void log_outcome(executor *run, guint index, const term *before, const state *now,
                        const step_result *result)
{
    event *logged = &g_array_index(run->log, event, index);
    if (run->at->decoded->flow == FLOW_BRANCH) {
        logged->value[0] = result->taken;
    } else if (before[CPU_ZF] != now->word[CPU_ZF] || before[CPU_CF] != now->word[CPU_CF]) {
        logged->value[0] = now->word[CPU_ZF];
        logged->value[1] = now->word[CPU_CF];
    }
}

/* That it ran, and the registers that it read. Its loads are in the log already. */
static void log_unseen(executor *run, const term *before, term path)
{
    executor_log(run, EVENT_UNSEEN, path)->value[0] = term_constant(path->store, 64, 0);
    const field_set read = instruction_reads(run->at->decoded);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (read & FIELD_BIT(each))
            executor_log(run, EVENT_UNSEEN, path)->value[0] = before[each];
    }
}

bool advance(executor *run, state *now, step_result *result)
{
    const instruction *decoded = run->at->decoded;
    if (!run->monitor.arrive(run->monitor.context, now))
        return false;
    const guint index = run->log->len;
    executor_log(run, EVENT_STEP, now->path);
    if (decoded->flow == FLOW_EXIT) {
        executor_log(run, EVENT_EXIT, now->path)->snapshot = now;
        return false;
    }
    if (decoded->flow == FLOW_TRAP)
        return run->at->successor_count > 0;

    term before[CPU_COUNT];
    memcpy(before, now->word, sizeof before);
    wiring wires = {run, now, false};
    const bus outside = {.load = bus_load,
                         .store = bus_store,
                         .arbitrary = bus_arbitrary,
                         .write_msr = bus_write_msr,
                         .context = &wires};
    *result = decoded->flow == FLOW_FOREIGN ? (step_result){0} : step(decoded, now->word, &outside);
    if (!result->modelled && run->guesses && decoded->flow == FLOW_NEXT) {
        const field_set written = instruction_writes(decoded) & ~FIELD_BIT(FIELD_RSP);
        for (unsigned i = 0; i < CPU_COUNT; i++)
            now->word[i] =
                i < REGISTER_COUNT && written & FIELD_BIT(i) ? bus_arbitrary(&wires, 64, "guess") : before[i];
    } else if (!result->modelled) {
        g_autofree char *text = instruction_text(decoded);
        executor_incomplete(run, now->path, "`%s` is not modelled", text);
        return false;
    }
    if (now->word[FIELD_RSP] != before[FIELD_RSP] && !memory_follow_stack(run->space, now, run->calls)) {
        executor_incomplete(run, now->path, "more than %d stacks are in use", STACK_LIMIT);
        return false;
    }
    log_outcome(run, index, before, now, result);
    if (now->side != SIDE_BOTH && step_acts_unseen(decoded))
        log_unseen(run, before, now->path);
    run->monitor.stepped(run->monitor.context, now, before);
    if (wires.freed)
        executor_log(run, EVENT_FREED, now->path)->snapshot = state_copy(run->space, now);
    return true;
}
