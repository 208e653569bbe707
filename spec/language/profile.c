#include "spec/language/profile.h"

#include "base/data.h"
#include "spec/language/machine_keys.h"
#include "spec/language/profile_keys.h"
#include "spec/language/profile_overlay.h"

#include <fnmatch.h>
#include <string.h>

static const char *const FACT_KEYS[] = {"star", "sysenter-cs", "va-bits", NULL};

static bool section_fail(const ini_section *section, GError **error, const char *cause)
{
    return fail(error, "%s:%u: [%s%s%s] %s", section->file, section->line, section->kind,
                *section->argument ? " " : "", section->argument, cause);
}

static bool read_machine(profile *rules, const ini_section *section, bool built_in, GError **error)
{
    if (*section->argument)
        return section_fail(section, error, "takes no name");
    EACH(setting, section->settings) {
        bool is_fact = true;
        if (!machine_read_setting(&rules->facts, setting, &is_fact, error) ||
            (!is_fact && !profile_read_key(rules->pool, PROFILE_MACHINE_KEYS, FACT_KEYS, setting,
                                           &rules->machine, error)))
            return false;
        if (ini_is(setting, "star"))
            rules->star = setting;
        if (ini_is(setting, "sysenter-cs"))
            rules->sysenter_cs = setting;
        if (ini_is(setting, "setup") && !built_in)
            rules->own_setup = setting;
        if (ini_is(setting, "gdt")) {
            rules->facts.any_gdt = g_ascii_strcasecmp(setting->value, "any") == 0;
            rules->gdt = rules->facts.any_gdt ? NULL : profile_read_formula(rules->pool, setting, error);
            if (!rules->facts.any_gdt && !rules->gdt)
                return false;
        }
    }
    rules->facts.any_cached_ss = rules->machine.cached_ss == CHOICE_YES;
    return true;
}

static const char *waiver_lack(const waiver *stated)
{
    if (!stated->head.reason)
        return "needs a reason";
    if (!stated->exits && !stated->entries && !stated->through && !stated->jumps_from && !stated->gates &&
        !stated->features)
        return "needs exits, entries, through or jumps-from, or else gates or features";
    if (stated->condition && !stated->entries)
        return "needs the entries of whose state `if` speaks";
    if ((stated->gates || stated->features) && stated->obligations)
        return "waives gates and features whole, and so takes no obligations";
    return stated->entries && !stated->obligations ? "needs the obligations that it waives for those entries"
                                                   : NULL;
}

static const char *outside_lack(const outside_rule *stated)
{
    if (!stated->head.reason)
        return "needs a reason";
    if ((stated->bytes || stated->indexed) && !stated->memory)
        return "needs the memory that bytes or indexed speaks of";
    if (stated->last_msr && !stated->msr)
        return "needs the msr at which the range begins";
    const bool names_effect = stated->registers || stated->msr || stated->cr3_bits || stated->memory ||
                              stated->instructions || stated->stack || stated->tlb || stated->traps ||
                              stated->loops || stated->calls || stated->gs_base || stated->events ||
                              stated->stores;
    return names_effect ? NULL : "names no effect";
}

/* What a section of this kind cannot do without, or NULL. */
static const char *lack(const section_kind *kind, const heading *head)
{
    if (kind->short_key)
        return ((const named_value *)head)->value ? NULL : "has no expression";
    if (kind->list == offsetof(profile, frames)) {
        const frame_rule *stated = (const frame_rule *)head;
        return stated->offset[FIELD_RIP] ? NULL : "needs at least the offset of rip";
    }
    if (!*head->id)
        return "needs a name";
    if (kind->list == offsetof(profile, aliases)) {
        const alias_rule *stated = (const alias_rule *)head;
        return stated->mirror && stated->original ? NULL : "needs mirror and original";
    }
    if (kind->list == offsetof(profile, saves))
        return head->reason ? NULL : "needs a reason";
    if (kind->list == offsetof(profile, outsides))
        return outside_lack((const outside_rule *)head);
    return kind->list == offsetof(profile, waivers) ? waiver_lack((const waiver *)head) : NULL;
}

/* Any of a profile's lists: each kind of section begins with a heading. */
typedef struct __attribute__((may_alias)) {
    char *at;
    unsigned count, capacity;
} section_list;

static section_list *list_of(profile *rules, const section_kind *kind)
{
    return G_STRUCT_MEMBER_P(rules, (glong)kind->list);
}

static heading *section_at(void *sections, size_t size, unsigned index)
{
    return G_STRUCT_MEMBER_P(sections, (glong)(size * index));
}

static heading *add_section(profile *rules, const section_kind *kind, heading head)
{
    section_list *list = list_of(rules, kind);
    if (list->count >= list->capacity)
        list->at =
            list_grow(rules->pool, list->at, list->count, &list->capacity, list->count + 1, kind->size);
    heading *added = section_at(list->at, kind->size, list->count++);
    *added = head;
    return added;
}

static bool read_short_form(profile *rules, const section_kind *kind, heading head, GError **error)
{
    EACH(setting, head.section->settings) {
        head.id = setting->key;
        named_value *line = (named_value *)add_section(rules, kind, head);
        if (!*setting->value)
            return ini_fail(setting, error, "%s has no value", setting->key);
        if (!(line->value = profile_read_formula(rules->pool, setting, error)))
            return false;
    }
    return true;
}

static bool read_section(profile *rules, const section_kind *kind, heading head, GError **error)
{
    if (kind->short_key && !*head.id)
        return read_short_form(rules, kind, head, error);
    heading *added = add_section(rules, kind, head);
    if (strcmp(kind->keys[0].name, "symbols") == 0)
        G_STRUCT_MEMBER(word_list, added, (glong)kind->keys[0].offset) = ini_words(rules->pool, head.id);
    EACH(setting, head.section->settings) {
        if (!profile_read_key(rules->pool, kind->keys, NULL, setting, added, error))
            return false;
    }
    const char *missing = lack(kind, added);
    return !missing || section_fail(head.section, error, missing);
}

static bool read_any_section(profile *rules, const ini_section *section, bool built_in, GError **error)
{
    if (strcmp(section->kind, "machine") == 0)
        return read_machine(rules, section, built_in, error);
    LIST(const char *) known = {0};
    for (const section_kind *kind = PROFILE_SECTIONS; kind->kind; kind++) {
        if (strcmp(section->kind, kind->kind) == 0)
            return read_section(rules, kind,
                                (heading){.id = section->argument, .section = section, .built_in = built_in},
                                error);
        list_add(rules->pool, &known, kind->kind);
    }
    list_add(rules->pool, &known, "machine");
    list_add(rules->pool, &known, NULL);
    return ini_unknown_section(section, known.at, error);
}

static bool read_layers(profile *rules, const ini_file *built_in, const ini_file *own, GError **error)
{
    layered_file sections = {0};
    if (!profile_overlay(rules->pool, built_in, own, &sections, error))
        return false;
    EACH(each, sections) {
        const heading head = {
            .id = each->section->argument, .section = each->section, .reason = each->dropped};
        if (each->dropped)
            list_add(rules->pool, &rules->waivers, {.head = head});
        else if (!read_any_section(rules, each->section, each->built_in, error))
            return false;
    }
    return true;
}

static profile *profile_new(arena *pool)
{
    profile *rules = ARENA_NEW(pool, profile, 1);
    rules->pool = pool;
    rules->facts = machine_defaults();
    return rules;
}

/* A profile of version 1 that stands in for a built-in one does not say where that kernel departs from the
 * entry obligations on purpose. It is known by its lists of names. */
static bool migrate_version_1(profile *rules, GError **error)
{
    static const char ADDED[] =
        "[waive version-1-entries]\nentries = *\nobligations = entry-state entry-frame nmi-safe iret-fault\n"
        "reason = This profile is older than these obligations. Remove `built-in = no` to have them "
        "checked.\n"
        "[waive version-1-gates]\ngates = *\n"
        "reason = This profile names the interrupts itself. Remove `built-in = no` to have the IDT's "
        "checked.\n";
    const ini_file *added = ini_read_text(rules->pool, "version 1", ADDED, sizeof ADDED - 1, error);
    return added && read_layers(rules, added, NULL, error);
}

static const ini_file *read_built_in(arena *pool, const char *family, GError **error)
{
    g_autofree char *file = data_path(arena_printf(pool, "spec/profiles/%s.profile", family), error);
    return file ? ini_read(pool, file, error) : NULL;
}

profile *profile_load(arena *pool, const char *family, const char *path, GError **error)
{
    const ini_file *own = path ? ini_read(pool, path, error) : NULL;
    if (path && !own)
        return NULL;
    const bool is_layered = family && !profile_machine_says(own, "built-in", "no");
    const ini_file *built_in = is_layered ? read_built_in(pool, family, error) : NULL;
    profile *rules = profile_new(pool);
    rules->name = !is_layered ? path : path ? arena_printf(pool, "%s + %s", family, path) : family;
    if ((is_layered && !built_in) || !read_layers(rules, built_in, own, error))
        return NULL;
    const bool is_version_1 = family && !is_layered && rules->machine.enter_by_name == CHOICE_YES;
    return !is_version_1 || migrate_version_1(rules, error) ? rules : NULL;
}

bool profile_matches(word_list patterns, const char *symbol)
{
    if (!patterns || !symbol)
        return false;
    const char *dot = strchr(symbol, '.');
    g_autofree char *stem = dot ? g_strndup(symbol, (size_t)(dot - symbol)) : NULL;
    for (; *patterns; patterns++) {
        if (fnmatch(*patterns, symbol, 0) == 0 || (stem && fnmatch(*patterns, stem, 0) == 0))
            return true;
    }
    return false;
}

/* Both kinds have only one-word values after the heading. */
static void lay_over(void *total, const void *section, size_t size, bool applies)
{
    const size_t absent = 0;
    if (applies)
        memcpy(total, section, sizeof(heading));
    for (size_t offset = sizeof(heading); applies && offset < size; offset += sizeof absent) {
        if (memcmp((const char *)section + offset, &absent, sizeof absent) != 0)
            memcpy((char *)total + offset, (const char *)section + offset, sizeof absent);
    }
}

entry_rule profile_entry(const profile *rules, const char *symbol)
{
    entry_rule total = {0};
    EACH(each, rules->entries)
        lay_over(&total, each, sizeof total, profile_matches(each->symbols, symbol));
    return total;
}

call_rule profile_call(const profile *rules, const char *symbol)
{
    call_rule total = {0};
    EACH(each, rules->calls)
        lay_over(&total, each, sizeof total, profile_matches(each->symbols, symbol));
    return total;
}

void *profile_find_in(void *sections, unsigned count, size_t size, const char *id)
{
    while (count-- > 0) {
        if (g_ascii_strcasecmp(section_at(sections, size, count)->id, id) == 0)
            return section_at(sections, size, count);
    }
    return NULL;
}

void profile_filter(profile *rules, bool (*keep)(const heading *head, void *context), void *context)
{
    for (const section_kind *kind = PROFILE_SECTIONS; kind->kind; kind++) {
        section_list *list = list_of(rules, kind);
        for (unsigned i = list->count; i-- > 0;) {
            if (!keep(section_at(list->at, kind->size, i), context))
                memmove(section_at(list->at, kind->size, i), section_at(list->at, kind->size, i + 1),
                        (--list->count - i) * kind->size);
        }
    }
}
