/* Finding the constants that reach WRMSR, by running the code around each one. */
#include "check/infer/call_plan.h"
#include "check/infer/code_start.h"
#include "check/infer/setup.h"
#include "check/infer/setup_boot.h"
#include "check/proof/run.h"
#include "exec/flow/scan.h"

enum { CALLER_DEPTH = 3, LEAF_LIMIT = 6, CHOICE_LIMIT = 8 };

typedef struct {
    const check_target *target;
    check_worker *worker;
    msr_write_list writes;
    GHashTable *probed;
} search;

bool msr_is_of_entry(uint64_t index)
{
    return index == MSR_FRED_CONFIG || index == MSR_SYSENTER_CS || index == MSR_SYSENTER_EIP ||
           (index >= MSR_STAR && index <= MSR_FMASK);
}

bool msr_is_gs_base(uint64_t index)
{
    return index == MSR_GS_BASE || index == MSR_KERNEL_GS_BASE;
}

/* Adds each value of a write that has few, such as one that a feature chooses. False if it has many. */
static bool record_choices(search *found, const event *write, uint64_t address)
{
    term value = write->value[1], rest = write->path;
    const unsigned before = found->writes.count;
    answer more = ANSWER_SATISFIABLE;
    for (unsigned count = 0; count <= CHOICE_LIMIT && more == ANSWER_SATISFIABLE; count++) {
        g_autoptr(model) example = NULL;
        more = solver_decide(found->worker->prover, rest, &example);
        if (more == ANSWER_SATISFIABLE) {
            const msr_write added = {(uint32_t)write->value[0]->value, model_value(example, value),
                                     UINT64_MAX, address, false};
            list_add(found->target->pool, &found->writes, added);
            rest = term_and(rest, term_not(term_is(value, added.value)));
        }
    }
    if (more != ANSWER_UNSATISFIABLE)
        found->writes.count = before;
    return more == ANSWER_UNSATISFIABLE;
}

/* True if the write is constant enough to be of use. */
static bool record(search *found, uint32_t index, term value, uint64_t address, unsigned depth)
{
    if (value->op == OP_ITE && depth < LEAF_LIMIT) {
        const bool first = record(found, index, value->operand[1], address, depth + 1);
        return record(found, index, value->operand[2], address, depth + 1) && first;
    }
    const msr_write added = {index, value->ones, value->zeros | value->ones, address, false};
    list_add(found->target->pool, &found->writes, added);
    return added.known == UINT64_MAX;
}

/* Runs from `start`. False if a write depends on what the code was given, or if the one at `sought` is not
 * met. */
static bool probe(search *found, uint64_t start, uint64_t sought)
{
    const entry_point entry = {.name = "", .address = start, .rule.via = VIA_RESUME, .from_kernel = true};
    g_autoptr(segment) seg =
        segment_run(found->target, found->worker, &entry, SEGMENT_PROBE, call_planner(NULL));
    bool settled = true, met = !sought;
    uint64_t caller = start;
    SEGMENT_EACH(each, seg) {
        caller = each->depth ? caller : each->at->address;
        if (each->kind != EVENT_MSR)
            continue;
        met = met || each->at->address == sought;
        if (!term_is_constant(each->value[0]))
            settled = false;
        else if (msr_is_gs_base(each->value[0]->value) && term_is_constant(each->value[1]))
            record(found, (uint32_t)each->value[0]->value, each->value[1], caller, 0);
        else if (msr_is_of_entry(each->value[0]->value) &&
                 (term_is_constant(each->value[1]) || !record_choices(found, each, caller)))
            settled = record(found, (uint32_t)each->value[0]->value, each->value[1], caller, 0) && settled;
    }
    return settled && met;
}

static void probe_around(search *found, uint64_t address, bool is_write, unsigned depth)
{
    const uint64_t function = code_function_start(found->target->kernel, address);
    if (solver_out_of_time(found->worker->prover) ||
        !g_hash_table_add(found->probed, GSIZE_TO_POINTER(address)) ||
        probe(found, function, is_write ? address : 0))
        return;
    probe(found, code_block_start(found->target->kernel, address), 0);
    if (depth == CALLER_DEPTH)
        return;
    const jump_list callers = scan_jumps_to_address(found->target->pool, found->target->kernel, function);
    EACH(call, callers)
        probe_around(found, call->from, false, depth + 1);
}

/* A write in replacement code runs at the sites that take it. */
static void probe_write(search *found, uint64_t address)
{
    const image *kernel = found->target->kernel;
    if (!image_section_at(kernel, address)->replacement) {
        probe_around(found, address, true, 0);
        return;
    }
    const patch_site_list sites = patch_sites_from(found->target->pool, kernel, address);
    EACH(site, sites)
        probe_around(found, (*site)->address, false, 0);
}

/* A built-in profile speaks of many versions, and a saved copy of it may name what this one lacks. */
static bool is_built_in_name(const check_target *target, const char *name)
{
    const char *family = image_family(target->kernel);
    const profile *built_in = family ? profile_load(target->pool, family, NULL, NULL) : NULL;
    return built_in && built_in->machine.setup && g_strv_contains(built_in->machine.setup, name);
}

bool setup_check_names(const check_target *target, GError **error)
{
    const ini_setting *stated = target->rules->own_setup;
    for (word_list name = target->rules->machine.setup; stated && name && *name; name++) {
        if (!target_symbols(target, *name).count && !is_built_in_name(target, *name))
            return ini_fail(stated, error,
                            "%s has no symbol %s; --map supplies the symbols of a stripped image",
                            image_path(target->kernel), *name);
    }
    return true;
}

static address_list named_functions(const check_target *target)
{
    address_list found = {0};
    for (word_list name = target->rules->machine.setup; name && *name; name++) {
        const symbol_list functions = target_symbols(target, *name);
        EACH(function, functions)
            list_add(target->pool, &found, (*function)->address);
    }
    return found;
}

/* The run on the file's data goes by functions. A symbolic one also starts at a caller's block. */
static bool misses_lstar(const check_target *target, msr_write_list writes)
{
    EACH(write, writes) {
        if (write->index == MSR_LSTAR && write->known == UINT64_MAX)
            return false;
    }
    return scan_instructions(target->pool, target->kernel, "\x0f\x07", ZYDIS_MNEMONIC_SYSRET).count;
}

/* With no functions to go by, a probe from each of many writes takes minutes. The report asks for a map. */
static bool is_hopeless(const check_target *target)
{
    enum { MOST_WRITES = 64 };
    size_t symbols;
    image_symbols(target->kernel, &symbols);
    return !symbols &&
           scan_instructions(target->pool, target->kernel, "\x0f\x30", ZYDIS_MNEMONIC_WRMSR).count >
               MOST_WRITES;
}

msr_write_list setup_find_writes(const check_target *target, check_worker *worker)
{
    const address_list named = named_functions(target);
    if (!image_family(target->kernel)) {
        const msr_write_list writes = setup_boot_writes(target, worker, named);
        if (!misses_lstar(target, writes))
            return writes;
        if (is_hopeless(target))
            return (msr_write_list){0};
    }
    g_autoptr(GHashTable) probed = g_hash_table_new(NULL, NULL);
    search found = {target, worker, {0}, probed};
    EACH(function, named)
        probe(&found, *function, 0);
    const address_list sites =
        target->rules->machine.setup
            ? (address_list){0}
            : scan_instructions(target->pool, target->kernel, "\x0f\x30", ZYDIS_MNEMONIC_WRMSR);
    EACH(site, sites)
        probe_write(&found, *site);
    return found.writes;
}

/* True if the write at `address` is seen to clear PCIDE, or to leave it as it is. */
static bool leaves_pcids_off(const check_target *target, check_worker *worker, uint64_t address)
{
    const entry_point entry = {.name = "",
                               .address = code_block_start(target->kernel, address),
                               .rule.via = VIA_RESUME,
                               .from_kernel = true};
    g_autoptr(segment) seg = segment_run(target, worker, &entry, SEGMENT_PROBE, (advisor){0});
    SEGMENT_EACH(each, seg) {
        term enables = each->kind == EVENT_CONTROL && each->at->address == address
                           ? term_extract(each->value[1], CR4_PCIDE, 1)
                           : NULL;
        if (enables)
            return enables == seg->pcids || enables->zeros;
    }
    return false;
}

bool setup_lacks_pcids(const check_target *target, check_worker *worker)
{
    const address_list moves =
        scan_instructions(target->pool, target->kernel, "\x0f\x22", ZYDIS_MNEMONIC_MOV);
    bool writes_cr4 = false;
    EACH(address, moves) {
        instruction move;
        scan_instruction_over(target->kernel, *address, &move);
        if (move.operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER ||
            move.operands[0].reg != ZYDIS_REGISTER_CR4)
            continue;
        if (!leaves_pcids_off(target, worker, *address))
            return false;
        writes_cr4 = true;
    }
    /* Boot code of 32 bits may have set it unseen. */
    return writes_cr4 &&
           !scan_instructions(target->pool, target->kernel, "\x0f\x38\x82", ZYDIS_MNEMONIC_INVPCID).count;
}
