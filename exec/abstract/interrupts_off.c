#include "exec/abstract/interrupts_off.h"

#include "exec/abstract/effects.h"
#include "exec/abstract/fixpoint.h"
#include "exec/abstract/jump_table.h"
#include "exec/abstract/no_return.h"
#include "smt/term/rewrite.h"

enum { BUDGET = 200000, DEPTH_LIMIT = 100, RESTORE_SIZE = 4 };
static const field ARGUMENTS[] = {FIELD_RDI, FIELD_RSI, FIELD_RDX, FIELD_RCX, FIELD_R8, FIELD_R9};

struct contract_cache {
    const image *kernel;
    address_list absent, vouched;
    GMutex lock; /* over the rest */
    arena *pool;
    GHashTable *contracts;
    GHashTable *readings; /* those of the contracts that hold */
};

/* What a function does when IF is clear, in the flags and in some of its arguments, if it keeps the contract.
 */
typedef struct {
    bool returns;
    bool saves_flags;                  /* the bit of IF is clear in every result */
    field_set written;                 /* the registers that it may not give back */
    uint64_t words_at[REGISTER_COUNT]; /* as in callee_effects */
} behaviour;

typedef struct reading {
    uint64_t address;
    field_set clear; /* of the arguments */
    behaviour found;
    address_list unread; /* in its own code */
    LIST(const struct reading *) callees;
    bool is_cut_short; /* it, or one that it rests on, was not read to the end */
} reading;

typedef struct {
    contract_cache *known;
    arena *pool;
    GHashTable *readings; /* the new ones */
    GHashTable *returning;
    interrupts_contract *contract;
    unsigned read, depth;
} inquiry;

typedef struct {
    inquiry *asked;
    fixpoint flow;
    const bool *may_return; /* from each vertex */
    reading *own;
    behaviour found;
    code *text;
    bool is_stale; /* the graph lacks a case of a switch */
} analysis;

static const reading *analyse(inquiry *asked, uint64_t address, field_set clear);

static guint hash_reading(const void *key)
{
    return g_int64_hash(&((const reading *)key)->address);
}

static gboolean same_reading(const void *left, const void *right)
{
    const reading *a = left, *b = right;
    return a->address == b->address && a->clear == b->clear;
}

static term without_interrupts(term flags)
{
    return term_with(OP_AND, flags, ~FLAG_MASK(FLAG_IF));
}

static bool is_settled(const inquiry *asked)
{
    return asked->contract->enables_at || !asked->contract->is_read;
}

static void send(analysis *work, const vertex *to)
{
    if (work->may_return[to->position])
        fixpoint_send(&work->flow, to);
}

/* By `callees`, a callee-saved register whose value is merely lost has been given back. */
static bool is_written(const abstract_run *run, field which)
{
    term value = run->now->cpu[which];
    uint64_t offset;
    return which != FIELD_RSP && value != run->domain.entry[which] &&
           (CALLER_SAVED & FIELD_BIT(which) || term_is_constant(value) ||
            abstract_entry_register(run, value, &offset) < REGISTER_COUNT);
}

static void note_return(analysis *work)
{
    work->found.returns = true;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (is_written(&work->flow.run, each))
            work->found.written |= FIELD_BIT(each);
    }
    work->found.saves_flags &= (work->flow.run.now->cpu[FIELD_RAX]->zeros & FLAG_MASK(FLAG_IF)) != 0;
}

static behaviour leave_unread(analysis *work, const vertex *at)
{
    list_include(work->asked->pool, &work->own->unread, at->address);
    return (behaviour){.returns = true, .written = CALLER_SAVED};
}

/* The return address has been popped. False if no path comes back. */
static bool run_callee(analysis *work, const vertex *at, term target)
{
    abstract_run *run = &work->flow.run;
    field_set clear = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ARGUMENTS); i++) {
        term given = run->now->cpu[ARGUMENTS[i]];
        clear |= given->zeros & FLAG_MASK(FLAG_IF) && !term_is_constant(given) ? FIELD_BIT(ARGUMENTS[i]) : 0;
    }
    const bool is_fixed = term_is_constant(target) && !(at->site && at->site->retargeted) &&
                          !list_has(work->asked->known->vouched, target->value);
    const reading *read = is_fixed ? analyse(work->asked, target->value, clear) : NULL;
    const behaviour called = read ? read->found : leave_unread(work, at);
    if (read)
        list_include(work->asked->pool, &work->own->callees, read);

    abstract_call(run, called.words_at);
    abstract_havoc(run, called.written);
    if (called.saves_flags)
        run->now->cpu[FIELD_RAX] = without_interrupts(run->now->cpu[FIELD_RAX]);
    return called.returns;
}

/* The callee returns to this function's caller. */
static void run_tail_callee(analysis *work, const vertex *at, term target)
{
    term *rsp = &work->flow.run.now->cpu[FIELD_RSP];
    *rsp = term_with(OP_ADD, *rsp, 8);
    if (run_callee(work, at, target))
        note_return(work);
}

static bool is_absent(const inquiry *asked, const patch_condition *condition)
{
    return condition->selector.is_feature && list_has(asked->known->absent, condition->selector.number);
}

/* False if the variant needs a feature that is absent. `*is_certain` tells that it needs nothing else. */
static bool may_run(const inquiry *asked, const patch_variant *variant, bool *is_certain)
{
    *is_certain = true;
    for (unsigned i = 0; i < variant->condition_count; i++) {
        const bool is_known = is_absent(asked, &variant->conditions[i]);
        *is_certain = *is_certain && is_known && !variant->conditions[i].value;
        if (is_known && variant->conditions[i].value)
            return false;
    }
    return true;
}

static const vertex *first_variant(const inquiry *asked, const vertex *fork)
{
    unsigned first = 0;
    for (bool is_certain; !may_run(asked, &fork->site->variants[first], &is_certain);)
        first++;
    return fork->successors[first];
}

static void fork_site(analysis *work, const vertex *at)
{
    bool is_certain = false;
    for (unsigned i = 0; i < at->successor_count && !is_certain; i++) {
        if (may_run(work->asked, &at->site->variants[i], &is_certain))
            send(work, at->successors[i]);
    }
}

/* A kernel that traces interrupts calls its tracer first. */
static bool comes_to_sti(const analysis *work, const vertex *at)
{
    for (unsigned steps = 0; steps < RESTORE_SIZE && at->successor_count; steps++) {
        if (at->decoded && at->decoded->mnemonic == ZYDIS_MNEMONIC_STI)
            return true;
        if (at->decoded && at->decoded->flow != FLOW_NEXT && at->decoded->flow != FLOW_CALL)
            return false;
        at = at->decoded ? at->successors[0] : first_variant(work->asked, at);
    }
    return false;
}

/* True of an edge that restores IF from a word whose origin is lost: one that was kept in a structure, say.
 */
static bool restores_lost_flags(const analysis *work, const vertex *to, term when)
{
    term word = term_only_variable(when);
    if (work->asked->depth <= 1 || !word || word->width < 8)
        return false;
    /* A compiler may have masked the word before it spilt it. */
    const bool tests_all = word->tags & IS_FLAGS && when == term_not(term_is(word, 0));
    return (tests_all || when == term_bit(word, FLAG_IF % word->width)) && comes_to_sti(work, to);
}

static void branch(analysis *work, const vertex *at, const vertex *to, term when)
{
    if (restores_lost_flags(work, to, when))
        list_include(work->asked->pool, &work->own->unread, at->address);
    else if (!term_is_false(when))
        send(work, to);
}

static bool pops_lost_flags(const analysis *work, const vertex *at)
{
    return work->asked->depth > 1 && at->decoded && at->decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ &&
           !term_is_constant(work->flow.run.now->cpu[CPU_IF]);
}

static bool is_opaque(const vertex *at, const step_result *result)
{
    const instruction *decoded = at->decoded;
    if (at->unsupported || at->is_retpoline)
        return true;
    return decoded->flow == FLOW_EXIT || decoded->flow == FLOW_FOREIGN ||
           (decoded->flow == FLOW_CALL && !result->modelled) ||
           (decoded->flow == FLOW_JUMP && (!decoded->is_direct || (at->site && at->site->retargeted)));
}

/* Its cases become edges. */
static bool is_switch(analysis *work, const vertex *at, const step_result *result)
{
    const abstract_run *run = &work->flow.run;
    if (!at->decoded || at->decoded->flow != FLOW_JUMP || at->decoded->is_direct || at->site ||
        !result->modelled)
        return false;
    const address_list cases = jump_table_switch(run->domain.pool, work->asked->known->kernel, at->address,
                                                 result->target, run->loaded);
    EACH(each, cases)
        work->is_stale |= code_learn_jump(work->text, at->address, *each);
    return cases.count;
}

static void go_on(analysis *work, const vertex *at, const step_result *result)
{
    term *rsp = &work->flow.run.now->cpu[FIELD_RSP];
    if (at->decoded->flow == FLOW_RETURN && result->target == work->flow.run.domain.return_address)
        note_return(work);
    else if (at->decoded->flow == FLOW_RETURN)
        run_tail_callee(work, at, result->target);
    if (at->decoded->flow == FLOW_CALL && !at->is_local_call) {
        *rsp = term_with(OP_ADD, *rsp, 8);
        if (!run_callee(work, at, result->target))
            return;
        if (is_call_over_trap(work->asked->known->kernel, at))
            note_return(work);
    }
    for (unsigned i = 0; i < at->successor_count; i++) {
        if (at->decoded->flow == FLOW_BRANCH && result->modelled)
            branch(work, at, at->successors[i], i ? result->taken : term_not(result->taken));
        else
            send(work, at->successors[i]);
    }
}

static void transfer(analysis *work, const vertex *at)
{
    abstract_run *run = &work->flow.run;
    const step_result result = at->decoded ? abstract_step(run, at->decoded) : (step_result){0};
    if (at->is_tail_call) {
        run_tail_callee(work, at, term_constant(run->domain.store, 64, at->address));
    } else if (!at->decoded && !at->unsupported) {
        fork_site(work, at);
    } else if (pops_lost_flags(work, at)) {
        leave_unread(work, at);
        run->now->cpu[CPU_IF] = term_like(run->now->cpu[CPU_IF], 0);
        go_on(work, at, &result);
    } else if (!run->now->cpu[CPU_IF]->zeros) {
        work->asked->contract->enables_at = at->address;
        work->asked->contract->depth = work->asked->depth;
        work->asked->contract->is_guess = run->now->is_exposed && run->now->cpu[CPU_IF]->tags & IS_FLAGS;
    } else if (is_opaque(at, &result) && !is_switch(work, at, &result)) {
        abstract_havoc(run, leave_unread(work, at).written);
        note_return(work);
        for (unsigned i = 0; i < at->successor_count; i++)
            send(work, at->successors[i]);
    } else {
        go_on(work, at, &result);
    }
}

static behaviour read_function(inquiry *asked, reading *own, code *text)
{
    const image *kernel = asked->known->kernel;
    g_autoptr(arena) pool = arena_new();
    const cfg *graph = code_cfg(text, own->address, true);
    analysis work = {asked,
                     fixpoint_new(pool, kernel, graph),
                     returning_vertices(pool, kernel, graph, asked->returning),
                     own,
                     {.saves_flags = true},
                     .text = text};
    term *cpu = work.flow.run.now->cpu;
    asked->read += graph->count;
    cpu[CPU_IF] = term_like(cpu[CPU_IF], 0);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (own->clear & FIELD_BIT(each))
            cpu[each] = work.flow.run.domain.entry[each] = without_interrupts(cpu[each]);
    }
    send(&work, graph->order[0]);
    for (const vertex *at; !is_settled(asked) && (at = fixpoint_next(&work.flow));)
        transfer(&work, at);
    asked->contract->is_read &= !term_store_exhausted(work.flow.run.domain.store);
    memcpy(work.found.words_at, work.flow.run.effects.words_at, sizeof work.found.words_at);
    return work.is_stale && !is_settled(asked) ? read_function(asked, own, text) : work.found;
}

/* A recursive call is taken to keep the contract. If it does not, neither does the function that was asked
 * about. */
static const reading *analyse(inquiry *asked, uint64_t address, field_set clear)
{
    const reading wanted = {address, clear, .found = {.returns = true, .written = CALLER_SAVED}};
    reading *known = g_hash_table_lookup(asked->readings, &wanted);
    g_mutex_lock(&asked->known->lock);
    known = known ? known : g_hash_table_lookup(asked->known->readings, &wanted);
    g_mutex_unlock(&asked->known->lock);
    if (known)
        return known;
    known = ARENA_NEW(asked->pool, reading, 1);
    *known = wanted;
    g_hash_table_add(asked->readings, known);
    asked->contract->is_read &= asked->read < BUDGET && asked->depth < DEPTH_LIMIT;
    asked->depth++;
    g_autoptr(code) text =
        code_new(asked->known->kernel); /* The graph is not kept: there may be thousands. */
    known->found = is_settled(asked) ? known->found : read_function(asked, known, text);
    known->is_cut_short = is_settled(asked);
    asked->depth--;
    return known;
}

static void gather_unread(arena *pool, const reading *read, GHashTable *seen, address_list *unread)
{
    if (!g_hash_table_add(seen, (void *)read))
        return;
    EACH(site, read->unread)
        list_include(pool, unread, *site);
    EACH(callee, read->callees)
        gather_unread(pool, *callee, seen, unread);
}

/* What holds is kept even if the function that was asked about fails, since the next is likely to call it. */
static void keep_readings(contract_cache *known, GHashTable *readings)
{
    g_autoptr(GList) all = g_hash_table_get_keys(readings);
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (const GList *each = all; each; each = each->next) {
            reading *read = each->data;
            EACH(callee, read->callees) {
                if (!read->is_cut_short && (*callee)->is_cut_short)
                    has_spread = read->is_cut_short = true;
            }
        }
    }
    for (const GList *each = all; each; each = each->next) {
        if (!((const reading *)each->data)->is_cut_short)
            g_hash_table_add(known->readings, each->data);
    }
}

contract_cache *contract_cache_new(arena *pool, const image *kernel, address_list absent,
                                   address_list vouched)
{
    contract_cache *known = ARENA_NEW(pool, contract_cache, 1);
    arena *own = arena_adopt(pool, arena_new(), (GDestroyNotify)arena_free);
    *known = (contract_cache){kernel,
                              absent,
                              vouched,
                              .pool = own,
                              arena_table(own, NULL, NULL),
                              arena_table(own, hash_reading, same_reading)};
    return known;
}

/* Threads read side by side, and share what they have finished. */
const interrupts_contract *interrupts_contract_of(contract_cache *known, uint64_t start,
                                                  GHashTable *returning)
{
    g_mutex_lock(&known->lock);
    interrupts_contract *contract = g_hash_table_lookup(known->contracts, GSIZE_TO_POINTER(start));
    g_mutex_unlock(&known->lock);
    if (contract)
        return contract;
    g_autoptr(arena) scratch = arena_new();
    arena *pool = arena_new();
    contract = ARENA_NEW(pool, interrupts_contract, 1);
    contract->is_read = true;
    inquiry asked = {known, pool, arena_table(scratch, hash_reading, same_reading), returning,
                     .contract = contract};
    const reading *read = analyse(&asked, start, 0);
    if (!is_settled(&asked))
        gather_unread(pool, read, arena_table(scratch, NULL, NULL), &contract->unread);
    list_sort(contract->unread, address_order);

    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&known->lock);
    arena_adopt(known->pool, pool, (GDestroyNotify)arena_free);
    keep_readings(known, asked.readings);
    g_hash_table_insert(known->contracts, GSIZE_TO_POINTER(start), contract);
    return contract;
}
