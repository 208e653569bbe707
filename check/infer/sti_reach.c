#include "check/infer/sti_reach.h"

#include "exec/flow/scan.h"

/* With no `callee`, any way of leaving the code at hand counts. */
static bool leaves(const vertex *at, uint64_t callee)
{
    const instruction *decoded = at->decoded;
    if (callee)
        return at->address == callee || (decoded && decoded->is_direct && decoded->target == callee);
    return at->unsupported || at->is_tail_call ||
           (decoded && (decoded->flow == FLOW_CALL || decoded->flow == FLOW_RETURN ||
                        (decoded->flow == FLOW_JUMP && !decoded->is_direct)));
}

static bool is_named(const vertex *at, ZydisMnemonic name)
{
    return at->decoded && at->decoded->decoded.mnemonic == name;
}

static bool reaches(const vertex *at, uint64_t callee, GHashTable *seen)
{
    if (is_named(at, ZYDIS_MNEMONIC_CLI) || !g_hash_table_add(seen, (void *)at))
        return false;
    bool found = leaves(at, callee);
    for (unsigned i = 0; i < at->successor_count && !found; i++)
        found = reaches(at->successors[i], callee, seen);
    return found;
}

bool sti_reaches_call(check_worker *worker, uint64_t function, uint64_t callee)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const cfg *graph = code_cfg(worker->text, function, true);
    for (unsigned i = 0; i < graph->count; i++) {
        if (is_named(graph->order[i], ZYDIS_MNEMONIC_STI) && reaches(graph->order[i], callee, seen))
            return true;
    }
    return false;
}

bool sti_is_always_undone(const check_target *target, check_worker *worker)
{
    EACH(entry, target->entries) {
        const bool is_syscall = entry->rule.via == VIA_SYSCALL || entry->rule.via == VIA_SYSCALL32;
        if (is_syscall ? !(target->fmask & FLAG_MASK(FLAG_IF))
                       : entry->gate && entry->gate->through.type != GATE_INTERRUPT)
            return false;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const address_list all = scan_instructions(target->pool, target->kernel, "\xfb", ZYDIS_MNEMONIC_STI);
    EACH(address, all) {
        if (reaches(code_cfg(worker->text, *address, true)->order[0], 0, seen))
            return false;
    }
    return true;
}

bool sti_is_the_only_way(const check_target *target)
{
    return !scan_instructions(target->pool, target->kernel, "\x9d", ZYDIS_MNEMONIC_POPFQ).count;
}
