#include "spec/language/profile_keys.h"

#include "spec/x86/obligation.h"

#include <string.h>

static const char *const YES_NO[] = {"no", "yes", NULL};
static const char *const VIAS[] = {"syscall", "syscall32", "sysenter", "interrupt", "resume", "fred", NULL};
static const char *const FROMS[] = {"user", "kernel", "both", NULL};
static const char *const INTERRUPTS[] = {"unchanged", "off", "off-before", "stay-off", NULL};
static const char *const ANY_OFF[] = {"any", "off", NULL};
static const char *const EDITS[] = {"before", "inside", "always", NULL};
static const char *const CACHED_SS[] = {"usable", "any", NULL};

#define KEY(section, name, type, member)               \
    {                                                  \
        name, type, 0, offsetof(section, member), NULL \
    }
#define CHOICE(section, name, member, words)                  \
    {                                                         \
        name, KEY_CHOICE, 0, offsetof(section, member), words \
    }
#define BY_FIELD(section, prefix, member, count)                    \
    {                                                               \
        prefix, KEY_FORMULA, count, offsetof(section, member), NULL \
    }
#define COMMON_KEYS                                                                          \
    KEY(heading, "reason", KEY_TEXT, reason), CHOICE(heading, "optional", optional, YES_NO), \
        KEY(heading, "when", KEY_FORMULA, when),                                             \
    {                                                                                        \
        0                                                                                    \
    }

const profile_key PROFILE_MACHINE_KEYS[] = {
    KEY(machine_rule, "fmask", KEY_FORMULA, fmask),
    KEY(machine_rule, "la57", KEY_FORMULA, la57),
    KEY(machine_rule, "gdt", KEY_TEXT, gdt),
    KEY(machine_rule, "second-gdt", KEY_FORMULA, second_gdt),
    KEY(machine_rule, "second-gdt-when", KEY_FORMULA, second_gdt_when),
    KEY(machine_rule, "setup", KEY_WORDS, setup),
    KEY(machine_rule, "isolation", KEY_FORMULA, isolation),
    KEY(machine_rule, "user-cr3", KEY_FORMULA, user_cr3),
    KEY(machine_rule, "shared-cr3", KEY_FORMULA, shared_cr3),
    KEY(machine_rule, "verw", KEY_FORMULA, verw),
    KEY(machine_rule, "smap", KEY_FORMULA, smap),
    KEY(machine_rule, "toggles-smap", KEY_FORMULA, toggles_smap),
    KEY(machine_rule, "fred", KEY_FORMULA, fred),
    KEY(machine_rule, "interference", KEY_FORMULA, interference),
    KEY(machine_rule, "16-bit-stacks", KEY_FORMULA, short_stacks),
    KEY(machine_rule, "fsgsbase", KEY_FORMULA, fsgsbase),
    KEY(machine_rule, "stack-size", KEY_FORMULA, stack_size),
    KEY(machine_rule, "work-flags", KEY_FORMULA, work_flags),
    KEY(machine_rule, "work-mask", KEY_FORMULA, work_mask),
    KEY(machine_rule, "work-cleared", KEY_FORMULA, work_cleared),
    KEY(machine_rule, "work-loop", KEY_FORMULA, work_loop),
    CHOICE(machine_rule, "built-in", built_in, YES_NO),
    CHOICE(machine_rule, "swaps-gs", swaps_gs, YES_NO),
    CHOICE(machine_rule, "flat-gs", flat_gs, YES_NO),
    CHOICE(machine_rule, "enter-by-name", enter_by_name, YES_NO),
    CHOICE(machine_rule, "exempt-32-bit", exempt_32_bit, YES_NO),
    CHOICE(machine_rule, "cached-ss", cached_ss, CACHED_SS),
    {0},
};

static const profile_key ENTRY_KEYS[] = {
    KEY(entry_rule, "symbols", KEY_WORDS, symbols),
    CHOICE(entry_rule, "via", via, VIAS),
    CHOICE(entry_rule, "from", from, FROMS),
    CHOICE(entry_rule, "shares-stack", shares_stack, YES_NO),
    CHOICE(entry_rule, "error-code", error_code, YES_NO),
    CHOICE(entry_rule, "fast", fast, YES_NO),
    CHOICE(entry_rule, "first-only", first_only, YES_NO),
    CHOICE(entry_rule, "result", result, YES_NO),
    CHOICE(entry_rule, "interrupts", interrupts, ANY_OFF),
    KEY(entry_rule, "clobbers", KEY_REGISTERS, clobbers),
    KEY(entry_rule, "undefined", KEY_REGISTERS, undefined),
    KEY(entry_rule, "frame", KEY_TEXT, frame),
    KEY(entry_rule, "start.push", KEY_FORMULA, push),
    BY_FIELD(entry_rule, "start.", start, REGISTER_COUNT),
    COMMON_KEYS,
};

static const profile_key CALL_KEYS[] = {
    KEY(call_rule, "symbols", KEY_WORDS, symbols),
    KEY(call_rule, "sites", KEY_WORDS, sites),
    KEY(call_rule, "enter", KEY_FORMULA, enter),
    KEY(call_rule, "result", KEY_FORMULA, result),
    KEY(call_rule, "keeps", KEY_KEPT, keeps),
    CHOICE(call_rule, "prologue", prologue, YES_NO),
    CHOICE(call_rule, "returns", returns, YES_NO),
    CHOICE(call_rule, "interrupts", interrupts, INTERRUPTS),
    CHOICE(call_rule, "edits-frame", edits_frame, EDITS),
    COMMON_KEYS,
};

static const profile_key FRAME_KEYS[] = {
    KEY(frame_rule, "at", KEY_FORMULA, at),
    KEY(frame_rule, "size", KEY_FORMULA, size),
    KEY(frame_rule, "number", KEY_FORMULA, number),
    BY_FIELD(frame_rule, "", offset, FIELD_COUNT),
    COMMON_KEYS,
};

static const profile_key EDIT_KEYS[] = {
    KEY(edit_rule, "entries", KEY_WORDS, entries),
    KEY(edit_rule, "exits", KEY_WORDS, exits),
    KEY(edit_rule, "until", KEY_WORDS, until),
    BY_FIELD(edit_rule, "", becomes, FIELD_COUNT),
    COMMON_KEYS,
};

static const profile_key SAVES_KEYS[] = {
    KEY(saves_rule, "entries", KEY_WORDS, entries),
    KEY(saves_rule, "calls", KEY_WORDS, calls),
    KEY(saves_rule, "if", KEY_FORMULA, condition),
    KEY(saves_rule, "loses", KEY_FIELDS, loses),
    KEY(saves_rule, "bits", KEY_FORMULA, bits),
    BY_FIELD(saves_rule, "", holds, FIELD_COUNT),
    COMMON_KEYS,
};

static const profile_key ASSUME_KEYS[] = {
    KEY(named_value, "holds", KEY_FORMULA, value),
    KEY(named_value, "entries", KEY_WORDS, entries),
    CHOICE(named_value, "from", from, FROMS),
    CHOICE(named_value, "at-entry", at_entry, YES_NO),
    COMMON_KEYS,
};

static const profile_key STABLE_KEYS[] = {KEY(named_value, "address", KEY_FORMULA, value), COMMON_KEYS};
static const profile_key VALUE_KEYS[] = {KEY(named_value, "value", KEY_FORMULA, value), COMMON_KEYS};

static const profile_key ALIAS_KEYS[] = {
    KEY(alias_rule, "mirror", KEY_FORMULA, mirror),
    KEY(alias_rule, "original", KEY_FORMULA, original),
    CHOICE(alias_rule, "read-only", read_only, YES_NO),
    KEY(alias_rule, "free-bits", KEY_FORMULA, free_bits),
    COMMON_KEYS,
};

static const profile_key WAIVE_KEYS[] = {
    KEY(waiver, "exits", KEY_WORDS, exits),       KEY(waiver, "entries", KEY_WORDS, entries),
    KEY(waiver, "through", KEY_WORDS, through),   KEY(waiver, "jumps-from", KEY_WORDS, jumps_from),
    KEY(waiver, "if", KEY_FORMULA, condition),    KEY(waiver, "gates", KEY_WORDS, gates),
    KEY(waiver, "features", KEY_WORDS, features), KEY(waiver, "obligations", KEY_OBLIGATIONS, obligations),
    CHOICE(waiver, "unknown", unknown, YES_NO),   COMMON_KEYS,
};

static const profile_key OUTSIDE_KEYS[] = {
    KEY(outside_rule, "entries", KEY_WORDS, entries),
    KEY(outside_rule, "registers", KEY_REGISTERS, registers),
    KEY(outside_rule, "msr", KEY_FORMULA, msr),
    KEY(outside_rule, "last-msr", KEY_FORMULA, last_msr),
    KEY(outside_rule, "cr3-bits", KEY_FORMULA, cr3_bits),
    KEY(outside_rule, "memory", KEY_FORMULA, memory),
    KEY(outside_rule, "bytes", KEY_FORMULA, bytes),
    KEY(outside_rule, "instructions", KEY_WORDS, instructions),
    KEY(outside_rule, "calls", KEY_WORDS, calls),
    KEY(outside_rule, "events", KEY_FORMULA, events),
    CHOICE(outside_rule, "way-in", way_in, YES_NO),
    CHOICE(outside_rule, "stores", stores, YES_NO),
    CHOICE(outside_rule, "gs-base", gs_base, YES_NO),
    CHOICE(outside_rule, "indexed", indexed, YES_NO),
    CHOICE(outside_rule, "stack", stack, YES_NO),
    CHOICE(outside_rule, "tlb", tlb, YES_NO),
    CHOICE(outside_rule, "traps", traps, YES_NO),
    CHOICE(outside_rule, "loops", loops, YES_NO),
    COMMON_KEYS,
};

const section_kind PROFILE_SECTIONS[] = {
    {"entry", sizeof(entry_rule), offsetof(profile, entries), ENTRY_KEYS, NULL},
    {"call", sizeof(call_rule), offsetof(profile, calls), CALL_KEYS, NULL},
    {"frame", sizeof(frame_rule), offsetof(profile, frames), FRAME_KEYS, NULL},
    {"edit", sizeof(edit_rule), offsetof(profile, edits), EDIT_KEYS, NULL},
    {"saves", sizeof(saves_rule), offsetof(profile, saves), SAVES_KEYS, NULL},
    {"assume", sizeof(named_value), offsetof(profile, assumptions), ASSUME_KEYS, "holds"},
    {"stable", sizeof(named_value), offsetof(profile, stables), STABLE_KEYS, "address"},
    {"define", sizeof(named_value), offsetof(profile, defines), VALUE_KEYS, "value"},
    {"features", sizeof(named_value), offsetof(profile, features), VALUE_KEYS, "value"},
    {"alias", sizeof(alias_rule), offsetof(profile, aliases), ALIAS_KEYS, NULL},
    {"waive", sizeof(waiver), offsetof(profile, waivers), WAIVE_KEYS, NULL},
    {"outside", sizeof(outside_rule), offsetof(profile, outsides), OUTSIDE_KEYS, NULL},
    {0},
};

const formula *profile_read_formula(arena *pool, const ini_setting *setting, GError **error)
{
    formula *read = ARENA_NEW(pool, formula, 1);
    *read = (formula){setting, {0}};
    const bool is_yes = g_ascii_strcasecmp(setting->value, "yes") == 0,
               is_no = g_ascii_strcasecmp(setting->value, "no") == 0;
    g_auto(GStrv) texts = g_regex_split_simple("\\s+else\\s+",
                                               is_yes  ? "1"
                                               : is_no ? "0"
                                                       : setting->value,
                                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
    for (char **text = texts; *text; text++) {
        ini_setting part = *setting;
        part.value = arena_printf(pool, "%s", *text);
        const expression *tree = expression_read(pool, &part, NAMES_OPEN, error);
        if (!tree)
            return NULL;
        list_add(pool, &read->choices, tree);
    }
    return read;
}

static bool read_choice(const profile_key *key, const ini_setting *setting, size_t *chosen, GError **error)
{
    for (size_t i = 0; key->words[i]; i++) {
        if (g_ascii_strcasecmp(key->words[i], setting->value) == 0) {
            *chosen = i + 1;
            return true;
        }
    }
    g_autofree char *all = g_strjoinv(", ", (char **)key->words);
    return ini_fail(setting, error, "%s is one of %s, not `%s`", key->name, all, setting->value);
}

/* The bit that a word stands for in a set of this type, or 0. */
static size_t member_bit(key_type type, const char *word)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    obligation claim;
    field which;
    if (type == KEY_OBLIGATIONS)
        return obligation_parse(lower, &claim) ? (size_t)1 << claim : 0;
    if (type == KEY_KEPT && strcmp(lower, "frame") == 0)
        return KEEPS_FRAME;
    if (type == KEY_KEPT && strcmp(lower, "memory") == 0)
        return KEEPS_MEMORY | KEEPS_FRAME;
    if (!field_parse(word, &which))
        return 0;
    return type == KEY_FIELDS || (which < FIELD_RIP && which != FIELD_RSP) ? FIELD_BIT(which) : 0;
}

static bool read_set(arena *pool, key_type type, const ini_setting *setting, size_t *set, GError **error)
{
    const char *wanted = type == KEY_OBLIGATIONS ? "an obligation"
                         : type == KEY_FIELDS    ? "a field of the frame"
                         : type == KEY_KEPT      ? "a general register, `frame` or `memory`"
                                                 : "a general register other than rsp";
    *set = 0;
    for (word_list word = ini_words(pool, setting->value); *word; word++) {
        const size_t bit = member_bit(type, *word);
        if (!bit)
            return ini_fail(setting, error, "`%s` is not %s", *word, wanted);
        *set |= bit;
    }
    return true;
}

static bool read_value(arena *pool, const profile_key *key, const ini_setting *setting, void *slot,
                       GError **error)
{
    if (!*setting->value && key->type != KEY_REGISTERS)
        return ini_fail(setting, error, "%s has no value", setting->key);
    switch (key->type) {
    case KEY_FORMULA:
        return (*(const formula **)slot = profile_read_formula(pool, setting, error));
    case KEY_TEXT:
        *(const char **)slot = setting->value;
        return true;
    case KEY_WORDS:
        *(word_list *)slot = ini_words(pool, setting->value);
        return true;
    case KEY_CHOICE:
        return read_choice(key, setting, slot, error);
    default:
        return read_set(pool, key->type, setting, slot, error);
    }
}

bool profile_read_key(arena *pool, const profile_key *keys, word_list others, const ini_setting *setting,
                      void *section, GError **error)
{
    LIST(const char *) known = {0};
    for (const profile_key *key = keys; key->name; key++) {
        const size_t length = strlen(key->name);
        field which;
        if (!key->fields && ini_is(setting, key->name))
            return read_value(pool, key, setting, (char *)section + key->offset, error);
        if (key->fields && g_ascii_strncasecmp(setting->key, key->name, length) == 0 &&
            field_parse(setting->key + length, &which) && which < key->fields)
            return read_value(pool, key, setting, (char *)section + key->offset + which * sizeof(size_t),
                              error);
        for (field each = 0; each < MAX(key->fields, 1); each++)
            list_add(pool, &known,
                     arena_printf(pool, "%s%s", key->name, key->fields ? field_name(each) : ""));
    }
    for (; others && *others; others++)
        list_add(pool, &known, *others);
    list_add(pool, &known, NULL);
    return ini_unknown_key(setting, known.at, error);
}
