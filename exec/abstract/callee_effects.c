#include "exec/abstract/callee_effects.h"

#include "exec/abstract/fixpoint.h"
#include "exec/abstract/jump_table.h"
#include "exec/abstract/no_return.h"
#include "exec/flow/short_returns.h"
#include "smt/term/rewrite.h"

enum { DEPTH_LIMIT = 100, WRAPPER_SIZE = 48 };

/* One question, over all the functions that it leads to. */
typedef struct {
    code *text;
    GHashTable *known, *returning;
    arena *pool;
    unsigned budget, read;
    unsigned cuts; /* how often a callee was left unread for the budget's or a recursion's sake */
    address_list running;
} inquiry;

typedef struct {
    inquiry *asked;
    fixpoint flow;
} analysis;

static callee_effects analyse(inquiry *asked, uint64_t start);

static result_effect result_of(const analysis *work, term value)
{
    if (abstract_kind(&work->flow.run.domain, value) & IS_ADDRESS)
        return (result_effect){.kind = RESULT_ADDRESS};
    uint64_t offset;
    const unsigned given = abstract_entry_register(&work->flow.run, value, &offset);
    return given < REGISTER_COUNT ? (result_effect){RESULT_REGISTER, given}
                                  : abstract_source_word(&work->flow.run, offset ? value->operand[0] : value);
}

/* A value that stands for the callee's result here. */
static term result_value(const analysis *work, result_effect result)
{
    const term *cpu = work->flow.run.now->cpu;
    term value =
        term_variable(work->flow.run.domain.store, 64, "result",
                      result.kind == RESULT_ADDRESS ||
                              (result.kind == RESULT_REGISTER &&
                               abstract_kind(&work->flow.run.domain, cpu[result.number]) & IS_ADDRESS)
                          ? IS_ADDRESS
                          : 0);
    if (result.kind == RESULT_WORD || result.kind == RESULT_PER_CPU_WORD)
        g_hash_table_insert(
            work->flow.run.loaded, (void *)value,
            (void *)term_with(OP_ADD, result.kind == RESULT_WORD ? term_like(value, 0) : cpu[CPU_GS_BASE],
                              result.number));
    return value;
}

/* The return address has been popped. False if no path comes back that can be followed. */
static bool run_callee(analysis *work, term target)
{
    const callee_effects called =
        term_is_constant(target) ? analyse(work->asked, target->value) : CALLEE_UNREAD;
    term *cpu = work->flow.run.now->cpu, enabled = cpu[CPU_IF], result = result_value(work, called.result);
    work->flow.run.effects.enables_interrupts |= called.enables_interrupts;
    work->flow.run.effects.stores |= called.stores;
    if (called.is_unbalanced)
        effects_join(&work->flow.run.effects, &CALLEE_UNREAD);
    effects_add_disturbances(&work->flow.run.effects, &called);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (called.flags_through & FIELD_BIT(i))
            abstract_pop_flags_from(&work->flow.run, cpu[i]);
    }
    abstract_call(&work->flow.run, called.words_at);
    abstract_havoc(&work->flow.run, called.written);
    cpu[FIELD_RAX] = called.written & FIELD_BIT(FIELD_RAX) ? result : cpu[FIELD_RAX];
    if (called.flags_raised || !called.keeps_ac)
        step_set_rflags(cpu, term_with(OP_OR,
                                       term_with(OP_AND, step_rflags(cpu),
                                                 called.keeps_ac ? UINT64_MAX : ~FLAG_MASK(FLAG_AC)),
                                       called.flags_raised));
    if (called.moves_gs)
        cpu[CPU_GS_BASE] = abstract_unknown(&work->flow.run.domain, 64);
    if (called.interrupts == IF_OFF)
        cpu[CPU_IF] = term_like(enabled, 0);
    else if (called.interrupts == IF_AT_MOST && abstract_is_at_most_entry_if(&work->flow.run.domain, enabled))
        cpu[CPU_IF] = enabled->zeros ? enabled : work->flow.run.domain.lowered;
    else if (called.interrupts != IF_KEPT)
        cpu[CPU_IF] = abstract_unknown(&work->flow.run.domain, 1);
    return called.returns && !called.is_unbalanced;
}

static void note_return(analysis *work)
{
    const term *cpu = work->flow.run.now->cpu, *entry = work->flow.run.domain.entry;
    callee_effects found = {.returns = true,
                            .result = result_of(work, cpu[FIELD_RAX]),
                            .moves_gs = cpu[CPU_GS_BASE] != entry[CPU_GS_BASE]};
    found.interrupts = cpu[CPU_IF] == entry[CPU_IF]                   ? IF_KEPT
                       : cpu[CPU_IF]->zeros                           ? IF_OFF
                       : cpu[CPU_IF] == work->flow.run.domain.lowered ? IF_AT_MOST
                                                                      : IF_ANY;
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        const field_set bit = each != FIELD_RSP && cpu[each] != entry[each] ? FIELD_BIT(each) : 0;
        uint64_t offset;
        found.written |= bit;
        found.overwritten |=
            term_is_constant(cpu[each]) ||
                    abstract_entry_register(&work->flow.run, cpu[each], &offset) < REGISTER_COUNT
                ? bit
                : 0;
    }
    term flags = step_rflags(cpu);
    found.flags_raised = flags->ones & (FLAG_MASK(FLAG_DF) | FLAG_MASK(FLAG_AC));
    found.keeps_ac = !(flags->zeros & FLAG_MASK(FLAG_AC));
    effects_join(&work->flow.run.effects, &found);
}

/* Code that a jump leads to, in a state that is not followed there. */
static callee_effects glance_at(analysis *work, uint64_t address)
{
    const callee_effects seen = analyse(work->asked, address);
    effects_add_disturbances(&work->flow.run.effects, &seen);
    work->flow.run.effects.moves_gs |= seen.moves_gs;
    return seen;
}

/* Control leaves the graph for `target`: by a return, a tail call through a pointer, or in a way that is
 * lost. */
static void leave(analysis *work, term target, bool by_return)
{
    term *rsp = &work->flow.run.now->cpu[FIELD_RSP], start = work->flow.run.domain.entry[FIELD_RSP];
    term height = term_binary(OP_SUB, *rsp, start), back = abstract_load(work->flow.run.now, start);
    const bool goes_back = target == work->flow.run.domain.return_address;
    /* No search for side entries would find a computed jump into exit code. */
    if (term_is_constant(target))
        work->flow.run.effects.is_unbalanced |= glance_at(work, target->value).exits;
    const address_list cases = jump_table_cases(work->flow.run.domain.pool, code_image(work->asked->text),
                                                target, work->flow.run.loaded);
    EACH(each, cases)
        glance_at(work, *each);
    if (goes_back && term_is_constant(height) && height->value == 8) {
        note_return(work);
    } else if (*rsp == start && back == work->flow.run.domain.return_address && !goes_back &&
               !term_is_constant(target)) {
        *rsp = term_with(OP_ADD, start, 8);
        run_callee(work, target);
        note_return(work);
    } else {
        /* A return through a slot that is merely unknown may be a switch to another task. */
        const bool is_misplaced = height->value == 8 ? by_return && back
                                                     : work->flow.run.has_stashed_return ||
                                                           (by_return && (int64_t)height->value > 8);
        work->flow.run.effects.is_unbalanced |= term_is_constant(height)
                                                    ? goes_back || is_misplaced
                                                    : by_return && term_only_variable(*rsp) == start;
        work->flow.run.effects.moves_gs |=
            work->flow.run.now->cpu[CPU_GS_BASE] != work->flow.run.domain.entry[CPU_GS_BASE];
        effects_join(&work->flow.run.effects, &CALLEE_UNREAD);
    }
}

/* Paths that join with different stacks come from a call that was wrongly taken to return. */
static void send(analysis *work, const vertex *to)
{
    const abstract_state *known = work->flow.before[to->position];
    term apart =
        known ? term_binary(OP_SUB, known->cpu[FIELD_RSP], work->flow.run.now->cpu[FIELD_RSP]) : NULL;
    if (apart && term_is_constant(apart) && apart->value)
        effects_join(&work->flow.run.effects, &CALLEE_UNREAD);
    else
        fixpoint_send(&work->flow, to);
}

/* So do those that run off the end of their function. */
static bool is_last_in_function(const analysis *work, const instruction *call)
{
    const image *kernel = code_image(work->asked->text);
    const image_symbol *own = image_symbol_before(kernel, call->address);
    return own && own->size && instruction_end(call) == own->address + own->size;
}

/* A short run of instructions that ends in RET, as an accessor is when it was not inlined. What it does
 * depends on its arguments, so it is run in its caller's state, for its disturbances alone. */
static void run_if_wrapper(analysis *work, uint64_t address)
{
    const cfg *graph = code_small_cfg(work->asked->text, address, false, WRAPPER_SIZE);
    if (!graph)
        return;
    abstract_run inside = work->flow.run;
    inside.now = abstract_copy(&work->flow.run.domain, work->flow.run.now);
    for (const vertex *at = graph->order[0]; at->decoded && at->decoded->flow == FLOW_NEXT;
         at = at->successors[0])
        abstract_step(&inside, at->decoded);
    effects_add_disturbances(&work->flow.run.effects, &inside.effects);
    work->flow.run.effects.flags_through |= inside.effects.flags_through;
}

/* The ledger accounts only for the far returns and IRETs that its sweep finds. */
static bool is_hidden_return(const analysis *work, const instruction *decoded)
{
    return decoded->flow == FLOW_FOREIGN && short_return_is_missed(code_image(work->asked->text), decoded);
}

/* False if control does not go on to the vertex's successors. */
static bool transfer(analysis *work, const vertex *at)
{
    const instruction *decoded = at->decoded;
    if (at->unsupported || (decoded && (decoded->flow == FLOW_EXIT || decoded->flow == FLOW_FOREIGN))) {
        work->flow.run.effects.exits |= decoded && decoded->flow == FLOW_EXIT;
        work->flow.run.effects.is_unbalanced |= decoded && is_hidden_return(work, decoded);
        effects_join(&work->flow.run.effects, &CALLEE_UNREAD);
        return false;
    }
    if (!decoded)
        return true;
    const step_result result = abstract_step(&work->flow.run, decoded);
    const bool is_retargeted = at->site && at->site->retargeted && decoded->is_direct;
    if (!result.modelled && decoded->flow != FLOW_NEXT) {
        effects_join(&work->flow.run.effects, &CALLEE_UNREAD);
        return false;
    }
    term target = is_retargeted ? abstract_unknown(&work->flow.run.domain, 64) : result.target;
    if (decoded->flow == FLOW_RETURN ||
        (decoded->flow == FLOW_JUMP && (!decoded->is_direct || is_retargeted))) {
        leave(work, target, decoded->flow == FLOW_RETURN);
        return false;
    }
    if (decoded->flow != FLOW_CALL || at->is_local_call)
        return true;
    if (term_is_constant(target))
        run_if_wrapper(work, target->value);
    work->flow.run.now->cpu[FIELD_RSP] = term_with(OP_ADD, work->flow.run.now->cpu[FIELD_RSP], 8);
    if (!run_callee(work, target))
        return false;
    if (is_last_in_function(work, decoded))
        effects_join(&work->flow.run.effects, &CALLEE_UNREAD);
    return !is_last_in_function(work, decoded);
}

static callee_effects read_function(inquiry *asked, const cfg *graph)
{
    g_autoptr(arena) pool = arena_new();
    analysis work = {asked, fixpoint_new(pool, code_image(asked->text), graph)};
    send(&work, graph->order[0]);
    for (const vertex *at; (at = fixpoint_next(&work.flow));) {
        const bool goes_on = transfer(&work, at);
        for (unsigned i = 0; goes_on && i < at->successor_count; i++)
            send(&work, at->successors[i]);
    }
    return term_store_exhausted(work.flow.run.domain.store) ? CALLEE_UNREAD : work.flow.run.effects;
}

static callee_effects analyse(inquiry *asked, uint64_t start)
{
    const callee_effects *known = g_hash_table_lookup(asked->known, GSIZE_TO_POINTER(start));
    if (known)
        return *known;
    if (asked->read > asked->budget || asked->running.count == DEPTH_LIMIT ||
        list_has(asked->running, start)) {
        asked->cuts++;
        return never_returns(code_image(asked->text), start, asked->returning) ? (callee_effects){0}
                                                                               : CALLEE_UNREAD;
    }
    const cfg *graph = code_cfg(asked->text, start, false);
    const unsigned cuts = asked->cuts;
    asked->read += graph->count;
    list_add(asked->pool, &asked->running, start);
    const callee_effects found = read_function(asked, graph);
    asked->running.count--;
    if (asked->cuts == cuts || !asked->running.count) {
        callee_effects *kept = ARENA_NEW(asked->pool, callee_effects, 1);
        *kept = found;
        g_hash_table_insert(asked->known, GSIZE_TO_POINTER(start), kept);
    }
    return found;
}

callee_effects callee_effects_of(code *text, uint64_t start, unsigned budget, GHashTable *known,
                                 GHashTable *returning, arena *pool)
{
    return analyse(
        &(inquiry){.text = text, .known = known, .returning = returning, .pool = pool, .budget = budget},
        start);
}
