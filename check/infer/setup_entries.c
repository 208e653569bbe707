/* The ways in: those that the profile names, those that the MSRs point at, or those asked for. */
#include "check/infer/entry_code.h"
#include "check/infer/references.h"
#include "check/infer/setup.h"
#include "check/proof/stub_family.h"
#include "spec/x86/deliver.h"

#include <string.h>

const char *via_name(choice via)
{
    static const char *const names[] = {NULL,        "syscall", "syscall32", "sysenter",
                                        "interrupt", "resume",  "fred"};
    return names[via];
}

static bool has_entry(entry_list entries, uint64_t address, choice via)
{
    EACH(entry, entries) {
        if ((!address || entry->address == address) && (!via || entry_via(entry) == via))
            return true;
    }
    return false;
}

static bool is_behind_gate(const check_target *target, uint64_t address)
{
    EACH(each, target->tables.gates) {
        if (each->through.address == address || stub_target(target->kernel, each->through.address) == address)
            return true;
    }
    return false;
}

static void add_entry(check_target *target, const char *name, uint64_t address, entry_rule stated)
{
    stated.via = stated.via ? stated.via : is_behind_gate(target, address) ? VIA_INTERRUPT : VIA_SYSCALL;
    if (has_entry(target->entries, address, stated.via))
        return;
    const bool is_fred = stated.via == VIA_FRED;
    if (is_fred) {
        stated.via = VIA_INTERRUPT;
        stated.error_code = CHOICE_YES;
        stated.from = address % 4096 == FRED_KERNEL_ENTRY ? FROM_KERNEL : FROM_USER;
    }
    for (unsigned from_kernel = 0; from_kernel < 2; from_kernel++) {
        const entry_point entry = {
            .name = name, .address = address, .rule = stated, .from_kernel = from_kernel, .is_fred = is_fred};
        if ((stated.from ? stated.from : FROM_USER) & (from_kernel ? FROM_KERNEL : FROM_USER))
            list_add(target->pool, &target->entries, entry);
    }
}

/* A stripped image has no symbols, so an entry may also be an address. */
static bool add_named(check_target *target, const char *pattern)
{
    char *end;
    const uint64_t address = g_ascii_strtoull(pattern, &end, 16);
    if (g_str_has_prefix(pattern, "0x") && !*end && image_section_at(target->kernel, address)) {
        add_entry(target, pattern, address, profile_entry(target->rules, pattern));
        return true;
    }
    const symbol_list symbols = target_symbols(target, pattern);
    EACH(symbol, symbols)
        add_entry(target, (*symbol)->name, (*symbol)->address, profile_entry(target->rules, (*symbol)->name));
    return symbols.count > 0;
}

static bool add_from_profile(check_target *target, const entry_rule *stated, GError **error)
{
    for (word_list pattern = stated->symbols; *pattern; pattern++) {
        const bool found = add_named(target, *pattern);
        if (!found && stated->head.optional != CHOICE_YES)
            return fail(error, "%s:%u: %s has no symbol %s; --map supplies the symbols of a stripped image",
                        stated->head.section->file, stated->head.section->line, image_path(target->kernel),
                        *pattern);
        if (found && stated->first_only == CHOICE_YES)
            break;
    }
    return true;
}

static choice via_of_msr(uint32_t index)
{
    return index == MSR_LSTAR          ? VIA_SYSCALL
           : index == MSR_CSTAR        ? VIA_SYSCALL32
           : index == MSR_SYSENTER_EIP ? VIA_SYSENTER
                                       : 0;
}

/* The compiled function that makes the write, if nothing calls it or takes its address; else NULL. */
static const image_symbol *uncalled_writer(const check_target *target, check_worker *worker,
                                           const msr_write *write)
{
    const image_symbol *function = image_symbol_before(target->kernel, write->address);
    const references *index = references_of(worker);
    const bool is_used =
        !function || !function->size || references_before(index, function->address).count ||
        references_to(index, (extent){function->address, function->size}, REFERENCE_ADDRESS | REFERENCE_DATA)
            .count;
    return is_used ? NULL : function;
}

/* A linker keeps the set-up of a way in that the configuration has left out. That is told from an image which
 * has no boot code at all by the write of LSTAR. */
static bool is_left_out(check_target *target, check_worker *worker, msr_write_list writes,
                        const msr_write *write)
{
    if (image_family(target->kernel) || (write->index != MSR_CSTAR && write->index != MSR_SYSENTER_EIP))
        return false;
    const image_symbol *dead = uncalled_writer(target, worker, write);
    EACH(other, writes) {
        const image_symbol *live = image_symbol_before(target->kernel, other->address);
        if (!dead || other->index != MSR_LSTAR || !live ||
            !references_before(references_of(worker), live->address).count)
            continue;
        list_add(target->pool, &target->inferred,
                 {"uncalled", arena_printf(target->pool, "%s: taken not to make an entry of %s", dead->name,
                                           target_locate(target, target->pool, write->value))});
        return true;
    }
    return false;
}

/* One page holds both: that for user mode at its start. */
static void add_fred_entries(check_target *target, uint64_t page, const char *where)
{
    for (uint64_t address = page; address <= page + FRED_KERNEL_ENTRY; address += FRED_KERNEL_ENTRY) {
        const char *name = target_locate(target, target->pool, address);
        entry_rule stated = profile_entry(target->rules, name);
        stated.via = VIA_FRED;
        if (has_entry(target->entries, address, VIA_FRED))
            continue;
        add_entry(target, name, address, stated);
        list_add(target->pool, &target->inferred,
                 {"entry", arena_printf(target->pool, "%s via fred, written at %s", name, where)});
    }
}

static bool add_from_msr(check_target *target, const msr_write *write, bool profile_has_syscall,
                         GError **error)
{
    const choice via = via_of_msr(write->index);
    if (write->index == MSR_FRED_CONFIG && (write->known | 0xfff) == UINT64_MAX && write->value >> 12)
        add_fred_entries(target, write->value >> 12 << 12,
                         target_locate(target, target->pool, write->address));
    if (!via || write->known != UINT64_MAX || !write->value || has_entry(target->entries, write->value, via))
        return true;
    const char *name = target_locate(target, target->pool, write->value);
    const char *where = target_locate(target, target->pool, write->address);
    if (via == VIA_SYSCALL && profile_has_syscall)
        return fail(error,
                    "%s points LSTAR at %s (written at %s), which %s does not name as an entry via syscall",
                    image_path(target->kernel), name, where, target->rules->name);
    entry_rule stated = profile_entry(target->rules, name);
    stated.via = via;
    add_entry(target, name, write->value, stated);
    list_add(target->pool, &target->inferred,
             {"entry", arena_printf(target->pool, "%s via %s, written at %s", name, via_name(via), where)});
    return true;
}

/* An entry that is already known keeps what is known of it; any other is entered by SYSCALL. */
static bool keep_only_asked(check_target *target, GError **error)
{
    const entry_list known = target->entries;
    target->entries = (entry_list){0};
    for (char **name = target->options->entries; *name; name++) {
        const unsigned before = target->entries.count;
        const char *const patterns[] = {*name, NULL};
        EACH(entry, known) {
            if (entry_matches(entry, patterns))
                list_add(target->pool, &target->entries, *entry);
        }
        if (target->entries.count == before && !add_named(target, *name))
            return fail(error,
                        "%s has no symbol %s for --entry; --map supplies the symbols of a stripped image",
                        image_path(target->kernel), *name);
    }
    return true;
}

bool setup_choose_entries(check_target *target, check_worker *worker, msr_write_list writes, GError **error)
{
    EACH(stated, target->rules->entries) {
        if (!add_from_profile(target, stated, error))
            return false;
    }
    const bool profile_has_syscall = has_entry(target->entries, 0, VIA_SYSCALL);
    EACH(write, writes) {
        if (!is_left_out(target, worker, writes, write) &&
            !add_from_msr(target, write, profile_has_syscall, error))
            return false;
    }
    setup_add_gates(target);
    target->has_fred = target->has_only_fred = has_entry(target->entries, 0, VIA_FRED);
    EACH(entry, target->entries)
        target->has_only_fred &= entry->is_fred || entry->rule.via == VIA_RESUME;
    entry_code_survey(target, worker);
    return !target->options->entries || keep_only_asked(target, error);
}
