#include "check/infer/entry_code.h"

static bool variant_has(const vertex *at, ZydisMnemonic name)
{
    const patch_variant *variant = at->variant;
    for (; at->variant == variant && at->decoded && at->decoded->flow == FLOW_NEXT; at = at->successors[0]) {
        if (at->decoded->mnemonic == name)
            return true;
    }
    return false;
}

/* The feature that alone puts the instruction at this site. */
static void add_switches(arena *pool, switch_list *found, const vertex *fork, ZydisMnemonic name)
{
    for (unsigned i = 0; i < fork->successor_count; i++) {
        const patch_variant *variant = &fork->site->variants[i];
        if (variant->condition_count != 1 || !variant->conditions->selector.is_feature ||
            !variant->conditions->value || !variant_has(fork->successors[i], name))
            continue;
        bool is_known = false;
        EACH(each, *found)
            is_known = is_known || each->number == variant->conditions->selector.number;
        if (!is_known)
            list_add(pool, found, variant->conditions->selector);
    }
}

static void survey(check_target *target, const vertex *at)
{
    const image_symbol *symbol = image_symbol_before(target->kernel, at->address);
    if (symbol)
        g_hash_table_add(target->entry_code, (void *)symbol);
    if (at->site && !at->variant) {
        add_switches(target->pool, &target->verw_switches, at, ZYDIS_MNEMONIC_VERW);
        add_switches(target->pool, &target->smap_switches, at, ZYDIS_MNEMONIC_CLAC);
    }
    if (at->decoded && at->decoded->flow == FLOW_CALL && at->decoded->is_direct && !at->is_local_call)
        list_include(target->pool, &target->entry_calls, at->decoded->target);
    target->uses_sysret |= at->decoded && at->decoded->flow == FLOW_EXIT && at->decoded->exit == EXIT_SYSRETQ;
}

void entry_code_survey(check_target *target, check_worker *worker)
{
    g_autoptr(GHashTable) surveyed = g_hash_table_new(NULL, NULL); /* Gates share most of their code. */
    EACH(entry, target->entries) {
        const cfg *graph = code_cfg(worker->text, entry->address, false);
        for (unsigned i = 0; i < graph->count; i++) {
            const vertex *at = graph->order[i];
            if (at->variant || g_hash_table_add(surveyed, GSIZE_TO_POINTER(at->address)))
                survey(target, at);
        }
    }
}
