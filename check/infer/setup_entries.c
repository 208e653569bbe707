/* The ways in: those that the profile names, those that the MSRs point at, or those asked for. */
#include "check/infer/setup.h"

#include <string.h>

static bool has_way(const GArray *ways, uint64_t address, choice via)
{
    for (guint i = 0; i < ways->len; i++) {
        const way_in *way = &g_array_index(ways, way_in, i);
        if ((!address || way->address == address) && (!via || way->rule.via == via))
            return true;
    }
    return false;
}

static void add_way(plan *course, const char *name, uint64_t address, entry_rule stated)
{
    stated.via = stated.via ? stated.via : VIA_SYSCALL;
    if (has_way(course->ways, address, stated.via))
        return;
    for (unsigned from_kernel = 0; from_kernel < 2; from_kernel++) {
        const way_in way = {name, address, stated, from_kernel};
        if ((stated.from ? stated.from : FROM_USER) & (from_kernel ? FROM_KERNEL : FROM_USER))
            g_array_append_val(course->ways, way);
    }
}

/* A stripped image has no symbols, so an entry may also be an address. */
static bool add_named(plan *course, const char *pattern)
{
    char *end;
    const uint64_t address = g_ascii_strtoull(pattern, &end, 16);
    if (g_str_has_prefix(pattern, "0x") && !*end && image_section_at(course->kernel, address)) {
        add_way(course, pattern, address, profile_entry(course->rules, pattern));
        return true;
    }
    g_autoptr(GPtrArray) symbols = plan_symbols(course, pattern);
    for (guint i = 0; i < symbols->len; i++) {
        const image_symbol *symbol = symbols->pdata[i];
        add_way(course, symbol->name, symbol->address, profile_entry(course->rules, symbol->name));
    }
    return symbols->len > 0;
}

static bool add_from_profile(plan *course, const entry_rule *stated, GError **error)
{
    for (word_list pattern = stated->symbols; *pattern; pattern++) {
        const bool found = add_named(course, *pattern);
        if (!found && stated->head.optional != CHOICE_YES)
            return fail(error, "%s:%u: %s has no symbol %s; --map supplies the symbols of a stripped image",
                        stated->head.section->file, stated->head.section->line, image_path(course->kernel),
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

static bool add_from_msr(plan *course, const msr_write *write, bool profile_has_syscall, node *report,
                         GError **error)
{
    const choice via = via_of_msr(write->index);
    if (!via || write->known != UINT64_MAX || !write->value || has_way(course->ways, write->value, via))
        return true;
    const char *name = plan_locate(course, course->pool, write->value);
    const char *where = plan_locate(course, course->pool, write->address);
    if (via == VIA_SYSCALL && profile_has_syscall)
        return fail(error,
                    "%s points LSTAR at %s (written at %s), which %s does not name as an entry via syscall",
                    image_path(course->kernel), name, where, course->rules->name);
    entry_rule stated = profile_entry(course->rules, name);
    stated.via = via;
    add_way(course, name, write->value, stated);
    node_set(node_add_text(report, "inferred", "%s via %s, written at %s", name, via_name(via), where),
             "name", "entry");
    return true;
}

/* An entry that is already known keeps what is known of it; any other is entered by SYSCALL. */
static bool keep_only_asked(plan *course, GError **error)
{
    const GArray *known = course->ways;
    course->ways = arena_array(course->pool, sizeof(way_in));
    for (char **name = course->options->entries; *name; name++) {
        const guint before = course->ways->len;
        const char *const patterns[] = {*name, NULL};
        for (guint i = 0; i < known->len; i++) {
            if (profile_matches(patterns, g_array_index(known, way_in, i).name))
                g_array_append_val(course->ways, g_array_index(known, way_in, i));
        }
        if (course->ways->len == before && !add_named(course, *name))
            return fail(error,
                        "%s has no symbol %s for --entry; --map supplies the symbols of a stripped image",
                        image_path(course->kernel), *name);
    }
    return true;
}

bool setup_choose_entries(plan *course, const GArray *writes, node *report, GError **error)
{
    for (guint i = 0; i < course->rules->entries->len; i++) {
        if (!add_from_profile(course, course->rules->entries->pdata[i], error))
            return false;
    }
    const bool profile_has_syscall = has_way(course->ways, 0, VIA_SYSCALL);
    for (guint i = 0; i < writes->len; i++) {
        if (!add_from_msr(course, &g_array_index(writes, msr_write, i), profile_has_syscall, report, error))
            return false;
    }
    return !course->options->entries || keep_only_asked(course, error);
}
