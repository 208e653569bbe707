#include "check/infer/setup.h"

#include "check/infer/call_plan.h"
#include "check/infer/census.h"
#include "check/infer/live_flags.h"
#include "check/infer/resumers.h"
#include "check/infer/setup_guess.h"
#include "check/infer/stated_resumers.h"
#include "check/infer/tables.h"
#include "check/infer/work_loop.h"
#include "check/proof/interference.h"
#include "check/proof/shared_frames.h"
#include "check/proof/thunks.h"
#include "check/segment/formula.h"
#include "check/segment/target_read.h"
#include "exec/flow/scan.h"

#include <string.h>

enum { ENTRY_BUDGET = 64 };

typedef struct {
    uint32_t index;
    const char *name, *key;
    uint64_t used; /* the bits that the CPU reads in long mode */
} msr;

static const msr STAR = {MSR_STAR, "STAR", "star", 0xffffffff00000000};
static const msr FMASK = {MSR_FMASK, "FMASK", "fmask", 0xffffffff};

/* A write that is constant in only some bits settles nothing, and may still belie what was settled. To mask
 * more flags is harmless. */
static void find_belying_write(check_target *target, msr_write_list writes, const msr *which, uint64_t value)
{
    EACH(write, writes) {
        const uint64_t differs = (write->value ^ value) & write->known & which->used;
        if (write->index == which->index && (which == &FMASK ? differs & value : differs))
            target->belied = arena_printf(target->pool, "%s changes %s, which belies `msrs`",
                                          target_locate(target, target->pool, write->address), which->name);
    }
}

/* Set-up code may only add bits to what it reads, which is 0 after a reset. */
static bool settle_from_reset(check_target *target, msr_write_list writes, const msr *which, uint64_t *value)
{
    const msr_write *only = NULL;
    EACH(write, writes) {
        if (write->index == which->index && (only || !write->adds_bits))
            return false;
        only = write->index == which->index ? write : only;
    }
    if (!only)
        return false;
    *value = only->value;
    list_add(
        target->pool, &target->inferred,
        {which->key, arena_printf(target->pool, "0x%" PRIx64 ", added at %s to a value that is taken to be 0",
                                  *value, target_locate(target, target->pool, only->address))});
    return true;
}

/* `stated` is the profile's line, whose value is in `*value`; or NULL. */
static bool settle(check_target *target, msr_write_list writes, const msr *which, const ini_setting *stated,
                   uint64_t *value, GError **error)
{
    const msr_write *first = NULL;
    EACH(write, writes) {
        if (write->index != which->index || (which->used & ~write->known))
            continue;
        const char *where = target_locate(target, target->pool, write->address);
        const bool differs = (write->value ^ *value) & which->used;
        if (stated && differs)
            return ini_fail(stated, error,
                            "%s is 0x%" PRIx64 " here, but the image writes 0x%" PRIx64 " at %s", which->name,
                            *value, write->value, where);
        if (first && differs)
            return fail(error,
                        "%s writes two values to %s: 0x%" PRIx64 " at %s and 0x%" PRIx64
                        " at %s; name the function that counts in a profile, as `setup` under [machine]",
                        image_path(target->kernel), which->name, *value,
                        target_locate(target, target->pool, first->address), write->value, where);
        if (!first && !stated) {
            *value = write->value;
            list_add(target->pool, &target->inferred,
                     {which->key, arena_printf(target->pool, "0x%" PRIx64 ", written at %s", *value, where)});
        }
        first = first ? first : write;
    }
    const bool is_settled = stated || first || settle_from_reset(target, writes, which, value);
    find_belying_write(target, writes, which, *value);
    return is_settled ||
           fail(error,
                "%s: no constant write of %s was found; give `%s` under [machine] with --profile (`exitproof "
                "init` prints one to start from)",
                image_path(target->kernel), which->name, which->key);
}

/* A write of 0 only turns SYSENTER off. */
static bool settle_sysenter_cs(check_target *target, msr_write_list writes, GError **error)
{
    const ini_setting *stated = target->rules->sysenter_cs;
    EACH(write, writes) {
        const uint64_t selector = write->value & 0xffff;
        if (write->index != MSR_SYSENTER_CS || (~write->known & 0xffff) || !selector)
            continue;
        if (stated && selector != (target->facts.sysenter_cs & 0xffff))
            return ini_fail(
                stated, error, "SYSENTER_CS is 0x%" PRIx64 " here, but the image writes 0x%" PRIx64 " at %s",
                target->facts.sysenter_cs, selector, target_locate(target, target->pool, write->address));
        target->facts.sysenter_cs = selector;
    }
    return true;
}

static bool any_entry_via(const check_target *target, choice via)
{
    EACH(entry, target->entries) {
        if (entry->rule.via == via)
            return true;
    }
    return false;
}

static bool has_sysret(const check_target *target)
{
    return scan_instructions(target->pool, target->kernel, "\x0f\x07", ZYDIS_MNEMONIC_SYSRET).count;
}

static bool settle_msrs(check_target *target, msr_write_list writes, GError **error)
{
    if (!settle_sysenter_cs(target, writes, error))
        return false;
    if (target->entries.count == 0)
        return true;
    const formula *fmask = target->rules->machine.fmask;
    if (fmask && !formula_number(target, fmask, &target->fmask, error))
        return false;
    const bool needs_fmask =
        fmask || any_entry_via(target, VIA_SYSCALL) || any_entry_via(target, VIA_SYSCALL32);
    bool needs_star = target->rules->star || any_entry_via(target, VIA_SYSCALL) ||
                      any_entry_via(target, VIA_SYSCALL32) || target->uses_sysret ||
                      (!target->tables.gates.count && has_sysret(target));
    EACH(write, writes)
        needs_star = needs_star || (write->index == MSR_STAR && !(STAR.used & ~write->known));
    target->has_star = needs_star;
    return (!needs_star || settle(target, writes, &STAR, target->rules->star, &target->facts.star, error)) &&
           (!needs_fmask ||
            settle(target, writes, &FMASK, fmask ? fmask->setting : NULL, &target->fmask, error));
}

static bool any_entry_swaps_gs(const check_target *target, check_worker *worker)
{
    EACH(entry, target->entries) {
        if (census_of(worker, entry->address, ENTRY_BUDGET)->swaps_gs)
            return true;
    }
    return false;
}

/* An MSR's number may also be worked out from its neighbour's, or come from a table. */
static bool names_base_msr(const image *kernel)
{
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    for (const image_section *each = sections; each < sections + count; each++) {
        size_t size = 0;
        const uint8_t *bytes = image_bytes(kernel, each->address, &size);
        for (uint32_t index = MSR_FS_BASE; bytes && index <= MSR_KERNEL_GS_BASE; index++) {
            if (memmem(bytes, size, &index, sizeof index))
                return true;
        }
    }
    return false;
}

static bool may_set_gs_base(const check_target *target)
{
    return target->swaps_gs || target->gs_bases.count ||
           (target->tables.cr4_set | target->tables.cr4_unknown) >> CR4_FSGSBASE & 1 ||
           names_base_msr(target->kernel);
}

bool setup_complete(check_target *target, check_worker *worker, GError **error)
{
    if (!setup_check_names(target, error))
        return false;
    target->thunks = thunks_prove(target, worker);
    const msr_write_list writes = setup_find_writes(target, worker);
    /* With some of the writes unseen nothing is known of the machine, and with no entries nothing is proved.
     */
    if (solver_out_of_time(worker->prover))
        return true;
    tables_read(target, worker);
    if (!setup_choose_entries(target, worker, writes, error))
        return false;
    setup_doubt_missing_idt(target, worker, writes);
    const choice stated = target->rules->machine.swaps_gs;
    target->swaps_gs = stated ? stated == CHOICE_YES : target->has_fred || any_entry_swaps_gs(target, worker);
    EACH(write, writes) {
        if (msr_is_gs_base(write->index))
            list_include(target->pool, &target->gs_bases, write->value);
    }
    const choice is_flat = target->rules->machine.flat_gs;
    target->has_flat_gs = is_flat ? is_flat == CHOICE_YES : !may_set_gs_base(target);
    /* Linux and Xen write CR4 from variables, and in functions that are too long to probe. */
    target->lacks_pcids = !image_family(target->kernel) && setup_lacks_pcids(target, worker);
    if (!settle_msrs(target, writes, error) || !target_read_gdts(target, error))
        return false;
    target->facts.any_stack |= target->has_only_fred; /* ERETU loads all of RSP. */
    setup_doubt_gates(target);
    target->lacks_std = !image_family(target->kernel) && flags_never_have_df(target, worker);
    target->undoes_sti = !image_family(target->kernel) && sti_is_always_undone(target, worker);
    if (!target->ignores_work_loop)
        work_loops_find(target, worker);
    shared_frames_find(target, worker, call_planner(NULL));
    stated_resumers_match(target, worker);
    resumers_find(target, worker);
    if (!target->ignores_events && !target->options->entries)
        interference_choose(target);
    return true;
}
