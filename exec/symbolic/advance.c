#include "exec/symbolic/advance.h"

#include "exec/memory/memory.h"
#include "exec/memory/normalise.h"
#include "exec/memory/range.h"
#include "exec/memory/vector.h"
#include "exec/symbolic/disguise.h"
#include "exec/symbolic/self_return.h"

#include <string.h>

static const char LARGE_AREA[] =
    "this goes wrong only if XSAVE writes more than the x87 and SSE state, as its "
    "mask allows; that depends on XCR0 and on the processor";

typedef struct {
    executor *run;
    state *now;
    bool freed; /* more than a flag */
    transcript exchanged;
} wiring;

static event log_pair(const wiring *wires, event_kind kind, term first, term second)
{
    event *logged = executor_log(wires->run, kind, wires->now->path);
    logged->value[0] = first;
    logged->value[1] = second;
    return *logged;
}

static term bus_load(void *context, term address, unsigned size, bool by_gs)
{
    wiring *wires = context;
    term value = memory_load(wires->run->space, wires->now, address, size);
    const event access = log_pair(wires, EVENT_LOAD, address, value);
    wires->run->monitor.access(wires->run->monitor.context, wires->now, &access, by_gs);
    return transcript_give(&wires->exchanged, value);
}

static void bus_store(void *context, term address, term value, bool by_gs)
{
    wiring *wires = context;
    wires->exchanged.store_count++;
    wires->exchanged.address = address;
    wires->exchanged.stored = value;
    value = normalise(wires->run->space, value);
    memory_store(wires->run->space, wires->now, address, value);
    const event access = log_pair(wires, EVENT_STORE, address, value);
    wires->run->monitor.access(wires->run->monitor.context, wires->now, &access, by_gs);
}

/* Tells the log and the monitor of a store that only some of the state's paths make. */
static void announce_store(wiring *wires, term when, term address, term value, bool by_gs)
{
    event *logged = executor_log(wires->run, EVENT_STORE, term_and(wires->now->path, when));
    logged->value[0] = address;
    logged->value[1] = value;
    const event access = *logged;
    wires->run->monitor.access(wires->run->monitor.context, wires->now, &access, by_gs);
}

static void bus_store_if(void *context, term condition, term address, term value, bool by_gs)
{
    wiring *wires = context;
    address_space *space = wires->run->space;
    if (!term_may_meet(wires->now->path, condition))
        return;
    term old = memory_load(space, wires->now, address, value->width / 8);
    memory_store_if(space, wires->now, condition, address, value);
    announce_store(wires, condition, address, term_ite(condition, value, old), by_gs);
}

static uint64_t bus_bound(void *context, term count, term address)
{
    const wiring *wires = context;
    return range_bound(wires->run->space, wires->now, count, address);
}

/* The offset of any one element. It is narrow if it can be, and is then no pointer. */
static term any_offset(address_space *space, const string_range *range)
{
    term any = term_variable(space->store, g_bit_storage(~range->bytes->zeros), "element", 0);
    any = term_with(OP_AND, term_resize(any, 64), -(uint64_t)range->size);
    return term_ite(term_below(any, range->bytes), any, term_with(OP_SUB, range->bytes, range->size));
}

/* The words that one entry spoils for the next are found in the log, by their addresses. */
static bool announce_each_word(wiring *wires, const string_range *range)
{
    enum { MOST_BYTES = 8192 };
    address_space *space = wires->run->space;
    const uint64_t most = range_most(space, wires->now, range->bytes, MOST_BYTES);
    term byte = term_variable(space->store, 8, "element", TAINT_USER | TAINT_KERNEL);
    for (uint64_t at = 0; most && most != UINT64_MAX && at < most + 7; at += 8)
        announce_store(wires, term_not(term_is(range->bytes, 0)),
                       term_with(OP_ADD, range->start, MIN(at, most - 1)), byte, false);
    return most != UINT64_MAX;
}

/* The monitor sees one element, which may be any. */
static bool bus_store_range(void *context, const string_range *range)
{
    wiring *wires = context;
    address_space *space = wires->run->space;
    if (range_may_spoil(space, range) && !announce_each_word(wires, range))
        return false;
    term offset = any_offset(space, range), inside = term_binary(OP_ADD, range->start, offset);
    term element = range->fill
                       ? term_resize(range->fill, range->size * 8)
                       : bus_load(wires, term_binary(OP_ADD, range->source, offset), range->size, false);
    range_store(space, wires->now, range, inside);
    announce_store(wires, term_not(term_is(range->bytes, 0)), inside, element, false);
    wires->freed = true;
    return true;
}

static term bus_read_vector(void *context, unsigned word)
{
    wiring *wires = context;
    wires->freed = true; /* A replay cannot set these registers. */
    return vector_read(wires->run->space, wires->now, word);
}

static void bus_write_vector(void *context, unsigned word, term value)
{
    const wiring *wires = context;
    vector_write(wires->run->space, wires->now, word, value);
}

static taint origin_of(const char *name)
{
    /* A selector's descriptor may be one that the user has set up. */
    if (g_str_equal(name, "segment_base"))
        return TAINT_USER | TAINT_MACHINE;
    if (g_str_equal(name, LARGER_SAVE))
        return TAINT_MACHINE;
    return g_str_equal(name, SAVED_STATE) || g_str_equal(name, USERS_STATE) || g_str_equal(name, "selector")
               ? TAINT_USER | TAINT_KERNEL
               : TAINT_KERNEL;
}

static term bus_arbitrary(void *context, unsigned width, const char *name)
{
    wiring *wires = context;
    wires->freed |= width > 1;
    term value = term_variable(wires->run->space->store, width, name, origin_of(name));
    if (g_str_equal(name, LARGER_SAVE))
        space_note_slack(wires->run->space, term_bit(value, 0), LARGE_AREA);
    return transcript_give(&wires->exchanged, value);
}

static void bus_write_msr(void *context, term index, term value)
{
    log_pair(context, EVENT_MSR, index, value);
}

static void bus_write_control(void *context, unsigned number, term value)
{
    log_pair(context, EVENT_CONTROL, term_like(value, number), value);
}

static bool passes_control_write(const executor *run)
{
    const instruction_operand *to = &run->at->decoded->operands[0];
    return run->guesses ||
           (run->passes_cr4 && to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->reg == ZYDIS_REGISTER_CR4);
}

static void log_outcome(executor *run, unsigned index, const term *before, const state *now,
                        const step_result *result)
{
    event *logged = &run->log.at[index];
    if (run->at->decoded->flow == FLOW_BRANCH) {
        logged->value[0] = result->taken;
        logged->value[1] = now->word[CPU_IF];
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

static void guess_results(wiring *wires, const term *before)
{
    const field_set written = instruction_writes(wires->run->at->decoded) & ~FIELD_BIT(FIELD_RSP);
    for (unsigned i = 0; i < CPU_COUNT; i++)
        wires->now->word[i] =
            i < REGISTER_COUNT && written & FIELD_BIT(i) ? bus_arbitrary(wires, 64, "guess") : before[i];
}

static void reveal_addresses(wiring *wires, const term *before)
{
    term stored = disguise_reveal(wires->run->space, wires->run->at->decoded, before, &wires->exchanged,
                                  wires->now->word);
    if (stored)
        memory_store(wires->run->space, wires->now, wires->exchanged.address, stored);
}

/* Runs the instruction whose step is logged at `index`. */
static step_result run_step(executor *run, state *now, unsigned index)
{
    const instruction *decoded = run->at->decoded;
    term before[CPU_COUNT];
    memcpy(before, now->word, sizeof before);
    wiring wires = {.run = run, .now = now};
    const bus outside = {.load = bus_load,
                         .store = bus_store,
                         .arbitrary = bus_arbitrary,
                         .write_msr = bus_write_msr,
                         .context = &wires,
                         .write_control = passes_control_write(run) ? bus_write_control : NULL,
                         .read_vector = bus_read_vector,
                         .write_vector = bus_write_vector,
                         .store_if = bus_store_if,
                         .bound = bus_bound,
                         .store_range = bus_store_range};
    step_result result =
        decoded->flow == FLOW_FOREIGN ? (step_result){0} : step(decoded, now->word, &outside);
    if (!result.modelled && run->guesses && decoded->flow == FLOW_NEXT)
        guess_results(&wires, before);
    else if (!result.modelled)
        path_end(run, now, NULL, END_UNMODELLED, "is not modelled");
    else if (!run->guesses)
        reveal_addresses(&wires, before);
    for (unsigned i = 0; i < REGISTER_COUNT && !path_is_over(now); i++)
        now->word[i] = now->word[i] == before[i] ? before[i] : normalise(run->space, now->word[i]);
    if (!path_is_over(now) && now->word[FIELD_RSP] != before[FIELD_RSP] &&
        !memory_follow_stack(run->space, now, run->calls))
        path_end(run, now, NULL, END_INCOMPLETE,
                 arena_printf(run->space->pool, "more than %d stacks are in use", STACK_LIMIT));
    if (path_is_over(now))
        return result;
    if (now->word[CPU_GS_BASE] != before[CPU_GS_BASE])
        space_note_segment_base(run->space, now->word[CPU_GS_BASE]);
    if (decoded->flow == FLOW_BRANCH)
        result.taken = memory_compare_on_stack(now, result.taken);
    log_outcome(run, index, before, now, &result);
    if (now->side != SIDE_BOTH && step_acts_unseen(decoded))
        log_unseen(run, before, now->path);
    run->monitor.stepped(run->monitor.context, now, before);
    if (wires.freed)
        executor_log(run, EVENT_FREED, now->path)->snapshot = state_copy(run->space, now);
    return result;
}

/* What ERETU and ERETS do before they pop the five words as IRETQ would. They take no notice of NT. */
static void begin_eret(executor *run, state *now)
{
    term *word = now->word, base = word[CPU_GS_BASE];
    word[FIELD_RSP] = term_with(OP_ADD, word[FIELD_RSP], 8);
    memory_follow_stack(run->space, now, run->calls);
    step_set_rflags(word, term_with(OP_AND, step_rflags(word), ~FLAG_MASK(FLAG_NT)));
    if (run->at->decoded->eret == ERETU) {
        word[CPU_GS_BASE] = word[CPU_OTHER_GS_BASE];
        word[CPU_OTHER_GS_BASE] = base;
    }
}

step_result advance(executor *run, state *now)
{
    const flow onward = run->at->decoded->flow;
    run->monitor.arrive(run->monitor.context, now);
    if (path_is_over(now))
        return (step_result){0};
    executor_log(run, EVENT_STEP, now->path);
    if (run->at->decoded->eret)
        begin_eret(run, now);
    else if (onward == FLOW_EXIT && self_return_run(run, now))
        return (step_result){.modelled = true};
    if (onward == FLOW_EXIT)
        path_end(run, now, NULL, END_EXIT, NULL);
    else if (onward != FLOW_TRAP)
        return run_step(run, now, run->log.count - 1);
    else if (!run->at->successor_count)
        path_end(run, now, NULL, END_TRAP, NULL);
    return (step_result){0};
}
