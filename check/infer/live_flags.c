#include "check/infer/live_flags.h"

#include "check/infer/census.h"
#include "check/infer/references.h"
#include "exec/abstract/callee_effects.h"
#include "exec/flow/scan.h"
#include "spec/x86/msr.h"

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
    return at->decoded && at->decoded->mnemonic == name;
}

static bool reaches(const vertex *at, uint64_t callee, ZydisMnemonic undoing, GHashTable *seen)
{
    if (is_named(at, undoing) || !g_hash_table_add(seen, (void *)at))
        return false;
    bool found = leaves(at, callee);
    for (unsigned i = 0; i < at->successor_count && !found; i++)
        found = reaches(at->successors[i], callee, undoing, seen);
    return found;
}

bool sti_reaches_call(check_worker *worker, uint64_t function, uint64_t callee)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const cfg *graph = code_cfg(worker->text, function, true);
    for (unsigned i = 0; i < graph->count; i++) {
        if (is_named(graph->order[i], ZYDIS_MNEMONIC_STI) &&
            reaches(graph->order[i], callee, ZYDIS_MNEMONIC_CLI, seen))
            return true;
    }
    return false;
}

static bool calls_machine_helper(check_worker *worker, const vertex *at, uint64_t callee)
{
    enum { HELPER_BUDGET = 200 };
    if (!at->decoded || at->decoded->flow != FLOW_CALL || !at->decoded->is_direct ||
        at->decoded->target == callee)
        return false;
    const census *seen = census_of(worker, at->decoded->target, HELPER_BUDGET);
    if (!seen->complete || seen->size > HELPER_BUDGET)
        return false;
    const callee_effects effects =
        callee_effects_of(worker->text, at->decoded->target, HELPER_BUDGET,
                          arena_table(worker->pool, NULL, NULL), worker->returning, worker->pool);
    return effects.moves_gs || effects.disturbs_machine || effects.flags_raised & FLAG_MASK(FLAG_DF);
}

static bool names_gs_msr(const cfg *graph)
{
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction_operand *from =
            graph->order[i]->decoded ? &graph->order[i]->decoded->operands[1] : NULL;
        if (from && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
            (uint32_t)from->immediate - MSR_FS_BASE <= MSR_KERNEL_GS_BASE - MSR_FS_BASE)
            return true;
    }
    return false;
}

static bool changes_machine(const cfg *graph, const vertex *at)
{
    const instruction_operand *to = at->decoded ? &at->decoded->operands[0] : NULL;
    return is_named(at, ZYDIS_MNEMONIC_SWAPGS) || is_named(at, ZYDIS_MNEMONIC_WRGSBASE) ||
           (is_named(at, ZYDIS_MNEMONIC_WRMSR) && names_gs_msr(graph)) ||
           is_named(at, ZYDIS_MNEMONIC_POPFQ) ||
           (to && to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            ZydisRegisterGetClass(to->reg) == ZYDIS_REGCLASS_SEGMENT);
}

bool machine_changes_before_call(check_worker *worker, uint64_t function, uint64_t callee)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const cfg *graph = code_cfg(worker->text, function, true);
    for (unsigned i = 0; i < graph->count; i++) {
        if ((changes_machine(graph, graph->order[i]) ||
             calls_machine_helper(worker, graph->order[i], callee)) &&
            reaches(graph->order[i], callee, ZYDIS_MNEMONIC_INVALID, seen))
            return true;
    }
    return false;
}

static bool uses_gs_or_calls(const instruction *decoded)
{
    return decoded->flow == FLOW_CALL || decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS;
}

static bool reaches_gs_setting(const cfg *graph, const vertex *at, GHashTable *seen)
{
    if (!at->decoded || uses_gs_or_calls(at->decoded) || !g_hash_table_add(seen, (void *)at))
        return false;
    bool found = is_named(at, ZYDIS_MNEMONIC_SWAPGS) || is_named(at, ZYDIS_MNEMONIC_WRGSBASE) ||
                 (is_named(at, ZYDIS_MNEMONIC_WRMSR) && names_gs_msr(graph));
    for (unsigned i = 0; i < at->successor_count && !found; i++)
        found = reaches_gs_setting(graph, at->successors[i], seen);
    return found;
}

bool sets_gs_before_use(check_worker *worker, uint64_t function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const cfg *graph = code_cfg(worker->text, function, true);
    return reaches_gs_setting(graph, graph->order[0], seen);
}

/* A small image may be the entry code alone, and then tells nothing of the handlers. */
bool only_entries_use_gs(const check_target *target, check_worker *worker)
{
    enum { WHOLE_KERNEL = 10000 };
    const references *index = target->is_large ? NULL : references_of(worker);
    if (!index || references_instruction_count(index) < WHOLE_KERNEL)
        return false;
    const address_list users = references_gs_users(index);
    EACH(user, users) {
        if (!g_hash_table_contains(target->entry_code, image_symbol_before(target->kernel, *user)))
            return false;
    }
    return true;
}

/* Tables and strings that only share a segment with code are full of such bytes. */
static address_list instructions_in_code(const check_target *target, const char *opcode, ZydisMnemonic name)
{
    const address_list all = scan_instructions(target->pool, target->kernel, opcode, name);
    address_list found = {0};
    EACH(address, all) {
        const image_symbol *label = image_symbol_before(target->kernel, *address);
        if (image_section_at(target->kernel, *address)->is_text || (label && !label->is_data))
            list_add(target->pool, &found, *address);
    }
    return found;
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
    const address_list all = instructions_in_code(target, "\xfb", ZYDIS_MNEMONIC_STI);
    EACH(address, all) {
        if (reaches(code_cfg(worker->text, *address, true)->order[0], 0, ZYDIS_MNEMONIC_CLI, seen))
            return false;
    }
    return true;
}

bool flags_are_never_popped(const check_target *target)
{
    return !instructions_in_code(target, "\x9d", ZYDIS_MNEMONIC_POPFQ).count;
}

static bool calls_through_pointer(check_worker *worker, uint64_t entry)
{
    const cfg *graph = code_cfg(worker->text, entry, false);
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction *each = graph->order[i]->decoded;
        if (each && each->flow == FLOW_CALL && !each->is_direct)
            return true;
    }
    return false;
}

bool flags_never_have_df(const check_target *target, check_worker *worker)
{
    EACH(entry, target->entries) {
        if (calls_through_pointer(worker, entry->address))
            return false;
    }
    return flags_are_never_popped(target) && !instructions_in_code(target, "\xfd", ZYDIS_MNEMONIC_STD).count;
}
