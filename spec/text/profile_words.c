#include "spec/text/profile_words.h"

#include "spec/text/profile_text.h"

/* The words for one key, or for one value of it. In them, $ stands for the value and @ for the field that
 * ends the key. A NULL kind or value matches any; a key that ends in * is a prefix to a field's name. */
typedef struct {
    const char *kind, *key, *value, *words;
} phrase;

static const phrase SCOPES[] = {
    {"entry", "symbols", NULL, "$"},
    {"call", "symbols", NULL, "calls of $"},
    {"call", "sites", NULL, "the calls under $"},
    {NULL, "entries", NULL, "only the entries $"},
    {NULL, "exits", NULL, "the exits in $"},
    {NULL, "calls", NULL, "where the handler is $"},
    {NULL, "through", NULL, "the paths through $"},
    {NULL, "gates", NULL, "the gates that lead into $"},
    {NULL, "features", NULL, "machines with $"},
    {NULL, "jumps-from", NULL, "jumps from $ into an exit"},
    {NULL, "if", NULL, "only if `$` of the interrupted state"},
    {"assume", "from", "both", "memory as an entry finds it"},
    {"assume", "from", NULL, "memory as an entry from $ mode finds it"},
    {"assume", "at-entry", "yes", "the caller's state, and not what callees leave in the frame"},
    {"assume", "at-entry", NULL, ""},
    {0},
};

static const phrase MEANINGS[] = {
    {NULL, "reason", NULL, ""},
    {NULL, "optional", NULL, ""},
    {NULL, "when", NULL, ""},
    {"assume", "holds", NULL, "`$` holds"},
    {"stable", "address", NULL, "no callee or interrupt changes the word at `$`"},
    {"entry", "first-only", NULL, ""},
    {"entry", "via", "syscall", "it is entered by SYSCALL"},
    {"entry", "via", "syscall32", "it is entered by SYSCALL from 32-bit code"},
    {"entry", "via", "sysenter", "it is entered by SYSENTER"},
    {"entry", "via", "interrupt", "it is entered through an interrupt gate"},
    {"entry", "via", "resume", "the kernel jumps to it with a frame in place, on its own GS base"},
    {"entry", "from", "both", "from user or kernel mode"},
    {"entry", "from", NULL, "only from $ mode"},
    {"entry", "error-code", "yes", "the CPU pushes an error code"},
    {"entry", "error-code", "no", "the CPU pushes no error code"},
    {"entry", "fast", "yes", "it has a fast exit"},
    {"entry", "fast", "no", "it needs no fast exit"},
    {"entry", "result", "yes", "it returns a result in RAX"},
    {"entry", "result", "no", "it returns no result"},
    {"entry", "interrupts", "off", "it begins with interrupts off"},
    {"entry", "interrupts", "any", "it may begin with interrupts on"},
    {"entry", "clobbers", "", "its fast exit gives every register back"},
    {"entry", "clobbers", NULL, "its fast exit need not give back $"},
    {"entry", "undefined", NULL, "no exit need give back $"},
    {"entry", "frame", NULL, "its frame is laid out as the profile's $"},
    {"entry", "start.push", NULL, "`$` has been pushed when it begins"},
    {"entry", "start.*", NULL, "@ begins as `$`"},
    {"call", "enter", "no", "its code is not followed"},
    {"call", "enter", "yes", "its code is followed"},
    {"call", "enter", NULL, "its code is followed when `$`"},
    {"call", "prologue", "yes", "it runs before the frame is complete"},
    {"call", "keeps", NULL, "it leaves alone: $"},
    {"call", "result", NULL, "it returns `$`"},
    {"call", "returns", "no", "it never returns"},
    {"call", "interrupts", "unchanged", "it never enables interrupts"},
    {"call", "interrupts", "off", "it returns with interrupts off"},
    {"call", "interrupts", "off-before", "the callees before it have left interrupts off"},
    {"call", "interrupts", "stay-off", "it leaves interrupts off, and raises no work"},
    {"call", "edits-frame", "before", "the frame may hold anything when it starts"},
    {"call", "edits-frame", "inside", "its stores into the frame are meant"},
    {"call", "edits-frame", "always",
     "it always edits the frame, so round-trip and fast-path leave out the paths through it"},
    {"edit", "until", NULL, "stores into the frame before $ are meant"},
    {"edit", "*", NULL, "the exit returns @ as `$`"},
    {"saves", "loses", NULL, "the frame does not keep $"},
    {"saves", "bits", NULL, "that goes only for the bits `$`"},
    {"saves", "*", NULL, "the slot of @ holds `$`"},
    {"alias", "mirror", NULL, "`$` is a second address"},
    {"alias", "original", NULL, "it reaches the same memory as `$`"},
    {"alias", "free-bits", NULL, "its bits `$` make no difference"},
    {"waive", "obligations", NULL, "not checked: $"},
    {"waive", "unknown", "yes", "these count as unknown"},
    {"waive", "unknown", NULL, ""},
    {0},
};

/* The rest of the setting's key if it is the phrase's, and else NULL. */
static const char *match_key(const phrase *each, const ini_setting *setting)
{
    const size_t length = strcspn(each->key, "*");
    if (!each->key[length])
        return ini_is(setting, each->key) ? "" : NULL;
    const bool matches = g_ascii_strncasecmp(setting->key, each->key, length) == 0 &&
                         field_parse(setting->key + length, &(field){0});
    return matches ? setting->key + length : NULL;
}

static const phrase *phrase_of(const phrase *table, const char *kind, const ini_setting *setting)
{
    for (const phrase *each = table; each->key; each++) {
        if ((!each->kind || g_str_equal(each->kind, kind)) && match_key(each, setting) &&
            (!each->value || g_ascii_strcasecmp(each->value, setting->value) == 0))
            return each;
    }
    return NULL;
}

static void say(GString *text, const phrase *found, const ini_setting *setting)
{
    if (text->len && (!found || *found->words))
        g_string_append(text, "; ");
    if (!found)
        g_string_append_printf(text, "`%s = %s`", setting->key, setting->value);
    for (const char *at = found ? found->words : ""; *at; at++) {
        if (*at == '$' || *at == '@')
            g_string_append(text, *at == '$' ? setting->value : match_key(found, setting));
        else
            g_string_append_c(text, *at);
    }
}

/* In `[assume]` and `[stable]` without a name, each key is an id. */
static bool is_short(const heading *head)
{
    return !*head->section->argument;
}

const char *profile_scope(arena *pool, const heading *head)
{
    const char *kind = head->section->kind;
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_named = false;
    EACH(setting, head->section->settings)
        is_named |= ini_is(setting, "symbols");
    const ini_setting implied = {.key = "symbols", .value = head->section->argument};
    if (!is_named && phrase_of(SCOPES, kind, &implied))
        say(text, phrase_of(SCOPES, kind, &implied), &implied);
    EACH(setting, head->section->settings) {
        if (!is_short(head) && phrase_of(SCOPES, kind, setting))
            say(text, phrase_of(SCOPES, kind, setting), setting);
    }
    return text->len ? arena_printf(pool, "%s", text->str) : "every entry";
}

const char *profile_meaning(arena *pool, const heading *head)
{
    const char *kind = head->section->kind;
    g_autoptr(GString) text = g_string_new(NULL);
    const ini_setting line = {.key = g_str_equal(kind, "assume") ? "holds" : "address",
                              .value = profile_describe(pool, head)};
    if (is_short(head))
        say(text, phrase_of(MEANINGS, kind, &line), &line);
    EACH(setting, head->section->settings) {
        if (!is_short(head) && !phrase_of(SCOPES, kind, setting))
            say(text, phrase_of(MEANINGS, kind, setting), setting);
    }
    if (text->len)
        return arena_printf(pool, "%s", text->str);
    return g_str_equal(kind, "waive") ? "nothing is checked there" : "it is as the profile names it";
}
