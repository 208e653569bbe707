#include "spec/language/profile_overlay.h"

#include "spec/language/profile_keys.h"

typedef LIST(const ini_section *) section_sequence;

static bool is_short_form(const ini_section *section)
{
    const section_kind *kind = PROFILE_SECTIONS;
    while (kind->kind && !g_str_equal(kind->kind, section->kind))
        kind++;
    return !*section->argument && (kind->short_key || g_str_equal(section->kind, "machine"));
}

static ini_section *section_of(arena *pool, const ini_section *header, ini_setting only)
{
    ini_section *made = ARENA_NEW(pool, ini_section, 1);
    *made = (ini_section){header->file, header->line, header->kind, header->argument, {0}};
    list_add(pool, &made->settings, only);
    return made;
}

/* Each line of a short form, and of [machine], becomes a section of its own. */
static section_sequence split(arena *pool, const ini_file *file)
{
    section_sequence parts = {0};
    for (unsigned i = 0; file && i < file->count; i++) {
        const ini_section *whole = &file->at[i];
        if (!is_short_form(whole)) {
            list_add(pool, &parts, whole);
            continue;
        }
        EACH(setting, whole->settings)
            list_add(pool, &parts, section_of(pool, whole, *setting));
    }
    return parts;
}

static const ini_setting *setting_of(const ini_section *section, const char *key)
{
    EACH(setting, section->settings) {
        if (ini_is(setting, key))
            return setting;
    }
    return NULL;
}

static bool takes_symbols(const ini_section *section)
{
    return g_str_equal(section->kind, "entry") || g_str_equal(section->kind, "call");
}

static const char *name_of(const ini_section *section)
{
    return is_short_form(section) ? section->settings.at[0].key : section->argument;
}

/* Letter case matters in a symbol, and in no other name. */
static bool same_name(const ini_section *one, const ini_section *other)
{
    return g_str_equal(one->kind, other->kind) &&
           (takes_symbols(one) ? strcmp : g_ascii_strcasecmp)(name_of(one), name_of(other)) == 0;
}

static bool same_settings(const ini_section *one, const ini_section *other)
{
    EACH(setting, one->settings) {
        const ini_setting *twin = setting_of(other, setting->key);
        if (!twin || !g_str_equal(twin->value, setting->value))
            return false;
    }
    return one->settings.count == other->settings.count;
}

/* The section of this name in that layer; of several, one that says the same. */
static layered_section *namesake(const layered_file *total, const ini_section *own, bool built_in)
{
    layered_section *found = NULL;
    EACH(each, *total) {
        if (each->built_in == built_in && same_name(each->section, own) &&
            (!found || same_settings(each->section, own)))
            found = each;
    }
    return found;
}

/* The first section, with those keys of the second that it lacks. */
static const ini_section *merged(arena *pool, const ini_section *first, const ini_section *second)
{
    ini_section *both = ARENA_NEW(pool, ini_section, 1);
    *both = (ini_section){first->file, first->line, first->kind, first->argument, {0}};
    EACH(setting, first->settings)
        list_add(pool, &both->settings, *setting);
    EACH(setting, second->settings) {
        if (!setting_of(first, setting->key))
            list_add(pool, &both->settings, *setting);
    }
    return both;
}

/* An entry that nothing else leads to goes unchecked, so every report says that it was dropped. */
static void record_drop(arena *pool, layered_file *total, const ini_section *own)
{
    const ini_setting *reason = setting_of(own, "reason");
    ini_section *record = section_of(pool, own, (ini_setting){own->file, own->line, "drop", own->argument});
    record->kind = "waive";
    record->argument = g_strdelimit(arena_printf(pool, "dropped-%s", own->argument), " \t", '-');
    list_add(pool, total, {record, false, reason ? reason->value : "The profile drops this built-in entry."});
}

static bool drop(arena *pool, layered_file *total, const ini_section *own, GError **error)
{
    const ini_setting *order = setting_of(own, "drop");
    if (g_ascii_strcasecmp(order->value, "yes") != 0)
        return ini_fail(order, error, "drop can only be yes");
    if (own->settings.count > 1U + (setting_of(own, "reason") != NULL))
        return ini_fail(order, error, "a section that is dropped takes no other key but a reason");
    layered_section *found = namesake(total, own, true);
    if (!found)
        return ini_fail(order, error, "no built-in profile that is in use has [%s %s]", own->kind,
                        own->argument);
    for (; found; found = namesake(total, own, true))
        memmove(found, found + 1, (size_t)(total->at + --total->count - found) * sizeof *found);
    if (g_str_equal(own->kind, "entry"))
        record_drop(pool, total, own);
    return true;
}

/* An entry that says the same as a built-in one, of another symbol, is that entry's new name. The built-in
 * one is still checked wherever the image has it. */
static void allow_for_renaming(arena *pool, layered_file *total, const ini_section *own)
{
    const ini_section *optional =
        section_of(pool, own, (ini_setting){own->file, own->line, "optional", "yes"});
    EACH(each, *total) {
        if (each->built_in && g_str_equal(each->section->kind, "entry") && same_settings(each->section, own))
            each->section = merged(pool, each->section, optional);
    }
}

/* Its keys are laid over those of every other section for the same symbol, or the machine, as they are used.
 */
static bool only_refines(const ini_section *built_in, const ini_section *own)
{
    return g_str_equal(own->kind, "machine") ||
           (takes_symbols(own) && !setting_of(own, "symbols") && !setting_of(built_in, "symbols"));
}

/* A section takes its namesake's place, since edits apply in order and later entries refine earlier ones. */
static void lay_over(arena *pool, layered_file *total, const ini_section *own, bool only_adds)
{
    layered_section *under = namesake(total, own, true);
    if (under && same_settings(under->section, own) && !namesake(total, own, false))
        return;
    if (!under && g_str_equal(own->kind, "entry"))
        allow_for_renaming(pool, total, own);
    if (!under || (only_adds && !g_str_equal(own->kind, "edit")) || only_refines(under->section, own))
        list_add(pool, total, {.section = own});
    else
        *under = (layered_section){.section = takes_symbols(own) ? merged(pool, own, under->section) : own};
}

bool profile_machine_says(const ini_file *file, const char *key, const char *word)
{
    const ini_setting *last = NULL;
    for (unsigned i = 0; file && i < file->count; i++) {
        if (g_str_equal(file->at[i].kind, "machine") && setting_of(&file->at[i], key))
            last = setting_of(&file->at[i], key);
    }
    return last && g_ascii_strcasecmp(last->value, word) == 0;
}

bool profile_overlay(arena *pool, const ini_file *built_in, const ini_file *own, layered_file *total,
                     GError **error)
{
    const section_sequence lower = split(pool, built_in), upper = split(pool, own);
    /* A saved copy of a built-in profile of version 1 has narrower sections under today's names. */
    const bool is_version_1 = profile_machine_says(own, "enter-by-name", "yes");
    EACH(section, lower)
        list_add(pool, total, {.section = *section, .built_in = true});
    EACH(section, upper) {
        if (is_short_form(*section) || !setting_of(*section, "drop"))
            lay_over(pool, total, *section, is_version_1);
        else if (!drop(pool, total, *section, error))
            return false;
    }
    return true;
}
