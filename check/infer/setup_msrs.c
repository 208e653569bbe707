/* Finding the constants that reach WRMSR, by running the code around each one. */
#include "check/infer/setup.h"
#include "check/segment/segment.h"
#include "exec/flow/scan.h"

enum { CALLER_DEPTH = 3, LEAF_LIMIT = 6, CHOICE_LIMIT = 8 };

typedef struct {
    const check_target *target;
    check_worker *worker;
    GArray *writes;
    GHashTable *probed;
} search;

static bool matters(uint64_t index)
{
    return index == MSR_SYSENTER_CS || index == MSR_SYSENTER_EIP || (index >= MSR_STAR && index <= MSR_FMASK);
}

/* Adds each value of a write that has few, such as one that a feature chooses. False if it has many. */
static bool record_choices(search *found, const event *write, uint64_t address)
{
    term value = write->value[1], rest = write->path;
    const guint before = found->writes->len;
    answer more = ANSWER_SATISFIABLE;
    for (unsigned count = 0; count <= CHOICE_LIMIT && more == ANSWER_SATISFIABLE; count++) {
        g_autoptr(model) example = NULL;
        more = solver_decide(found->worker->prover, rest, &example);
        if (more == ANSWER_SATISFIABLE) {
            const msr_write added = {(uint32_t)write->value[0]->value, model_value(example, value),
                                     UINT64_MAX, address};
            g_array_append_val(found->writes, added);
            rest = term_and(rest, term_not(term_is(value, added.value)));
        }
    }
    if (more != ANSWER_UNSATISFIABLE)
        g_array_set_size(found->writes, before);
    return more == ANSWER_UNSATISFIABLE;
}

/* True if the write is constant enough to be of use. */
static bool record(search *found, uint32_t index, term value, uint64_t address, unsigned depth)
{
    if (value->op == OP_ITE && depth < LEAF_LIMIT) {
        const bool first = record(found, index, value->operand[1], address, depth + 1);
        return record(found, index, value->operand[2], address, depth + 1) && first;
    }
    const msr_write added = {index, value->ones, value->zeros | value->ones, address};
    g_array_append_val(found->writes, added);
    return added.known == UINT64_MAX;
}

/* Runs from `start`. False if a write depends on what the code was given, or if the one at `sought` is not
 * met. */
static bool probe(search *found, uint64_t start, uint64_t sought)
{
    const entry_point entry = {.name = "", .address = start, .rule.via = VIA_RESUME, .from_kernel = true};
    g_autoptr(segment) seg = segment_run(found->target, found->worker, &entry, SEGMENT_PROBE, NULL);
    bool settled = true, met = !sought;
    uint64_t caller = start;
    SEGMENT_EACH(each, seg) {
        caller = each->depth ? caller : each->at->address;
        if (each->kind != EVENT_MSR)
            continue;
        met = met || each->at->address == sought;
        if (!term_is_constant(each->value[0]))
            settled = false;
        else if (matters(each->value[0]->value) &&
                 (term_is_constant(each->value[1]) || !record_choices(found, each, caller)))
            settled = record(found, (uint32_t)each->value[0]->value, each->value[1], caller, 0) && settled;
    }
    return settled && met;
}

static void probe_around(search *found, uint64_t address, bool is_write, unsigned depth)
{
    const uint64_t function = scan_function_start(found->target->kernel, address);
    if (!g_hash_table_add(found->probed, GSIZE_TO_POINTER(address)) ||
        probe(found, function, is_write ? address : 0))
        return;
    probe(found, scan_block_start(found->target->kernel, address), 0);
    g_autoptr(GArray) callers = scan_callers(found->target->kernel, function);
    for (guint i = 0; i < callers->len && depth < CALLER_DEPTH; i++)
        probe_around(found, g_array_index(callers, uint64_t, i), false, depth + 1);
}

/* A write in replacement code runs at the sites that take it. */
static void probe_write(search *found, uint64_t address)
{
    const image *kernel = found->target->kernel;
    g_autoptr(GPtrArray) sites =
        image_section_at(kernel, address)->replacement ? patch_sites_from(kernel, address) : NULL;
    for (guint i = 0; sites && i < sites->len; i++)
        probe_around(found, ((const patch_site *)sites->pdata[i])->address, false, 0);
    if (!sites)
        probe_around(found, address, true, 0);
}

const GArray *setup_find_writes(const check_target *target, check_worker *worker)
{
    g_autoptr(GHashTable) probed = g_hash_table_new(NULL, NULL);
    search found = {target, worker, arena_array(target->pool, sizeof(msr_write)), probed};
    for (word_list name = target->rules->machine.setup; name && *name; name++) {
        g_autoptr(GPtrArray) functions = target_symbols(target, *name);
        for (guint i = 0; i < functions->len; i++)
            probe(&found, ((const image_symbol *)functions->pdata[i])->address, 0);
    }
    g_autoptr(GArray) sites = target->rules->machine.setup ? NULL : scan_wrmsr(target->kernel);
    for (guint i = 0; sites && i < sites->len; i++)
        probe_write(&found, g_array_index(sites, uint64_t, i));
    return found.writes;
}
