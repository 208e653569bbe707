#include "cli/arguments.h"

#include <getopt.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256, MOST_SECONDS = 1000000 };

bool arguments_command(const char *name, command *which, GError **error)
{
    for (*which = 0; *which < COMMAND_COUNT; ++*which) {
        if (strcmp(name, COMMANDS[*which].name) == 0)
            return true;
    }
    return fail(error, "'%s' is not a command; see exitproof --help", name);
}

static bool parse_number(const option_entry *entry, const char *value, uint64_t *number, GError **error)
{
    const bool hexadecimal = g_ascii_strncasecmp(value, "0x", 2) == 0;
    const uint64_t least = entry->kind != VALUE_NUMBER;
    const uint64_t most = entry->kind == VALUE_NUMBER    ? UINT64_MAX
                          : entry->kind == VALUE_SECONDS ? MOST_SECONDS
                                                         : UINT32_MAX;
    return g_ascii_string_to_unsigned(hexadecimal ? value + 2 : value, hexadecimal ? 16 : 10, least, most,
                                      number, NULL) ||
           fail(error, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", entry->name, least,
                most, value);
}

static bool check_choice(const option_entry *entry, const char *value, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(entry->placeholder, "|", 0);
    return g_strv_contains((const char *const *)choices, value) ||
           fail(error, "--%s takes %s, not '%s'", entry->name, entry->placeholder, value);
}

static char **appended(arena *pool, char **list, char *value)
{
    const guint length = list ? g_strv_length(list) : 0;
    char **longer = ARENA_NEW(pool, char *, length + 2);
    for (guint i = 0; i < length; i++)
        longer[i] = list[i];
    longer[length] = value;
    return longer;
}

static bool store(arena *pool, const option_entry *entry, char *value, options *given, GError **error)
{
    void *field = (char *)given + entry->offset;
    uint64_t seconds = 0;
    switch (entry->kind) {
    case VALUE_NONE:
        *(bool *)field = true;
        return true;
    case VALUE_COUNT:
    case VALUE_NUMBER:
        return parse_number(entry, value, field, error);
    case VALUE_SECONDS:
        if (!parse_number(entry, value, &seconds, error))
            return false;
        *(unsigned *)field = (unsigned)seconds;
        return true;
    case VALUE_LIST:
        *(char ***)field = appended(pool, *(char ***)field, value);
        return true;
    default:
        if (*(char **)field)
            return fail(error, "--%s is given twice", entry->name);
        *(char **)field = value;
        return entry->kind != VALUE_CHOICE || check_choice(entry, value, error);
    }
}

static int code_of(const option_entry *entry)
{
    return entry->letter ? entry->letter : FIRST_LONG_CODE + (int)(entry - OPTIONS);
}

static const option_entry *entry_of(int code)
{
    const option_entry *entry = OPTIONS;
    while (entry->name && code_of(entry) != code)
        entry++;
    return entry->name ? entry : NULL;
}

static const struct option *long_options(arena *pool)
{
    GArray *known = arena_array(pool, sizeof(struct option));
    for (const option_entry *entry = OPTIONS; entry->name; entry++) {
        const struct option one = {entry->name, entry->kind != VALUE_NONE, NULL, code_of(entry)};
        g_array_append_val(known, one);
    }
    const struct option end = {0};
    g_array_append_val(known, end);
    return &g_array_index(known, struct option, 0);
}

static const char *short_options(arena *pool)
{
    const char *known = "-:"; /* operands come in order, and getopt prints nothing */
    for (const option_entry *entry = OPTIONS; entry->name; entry++) {
        if (entry->letter)
            known = arena_printf(pool, "%s%c%s", known, entry->letter, entry->kind == VALUE_NONE ? "" : ":");
    }
    return known;
}

/* getopt gives an option that lacks its value the next word, whatever that is. */
static bool took_next_option(const option_entry *entry, const char *word)
{
    const bool names_file =
        entry->kind == VALUE_INPUT || entry->kind == VALUE_OUTPUT || entry->kind == VALUE_FOLDER;
    return names_file && optarg == word && word[0] == '-' && (word[1] == '-' || entry_of(word[1]));
}

static bool take_option(arena *pool, command which, int code, const char *word, options *given,
                        GError **error)
{
    const char *name = COMMANDS[which].name;
    const option_entry *entry = entry_of(code == ':' || code == '?' ? optopt : code);
    if (!entry && optopt)
        return fail(error, "unknown option '-%c'; see exitproof %s --help", optopt, name);
    if (!entry)
        return fail(error, "unknown option '%s'; see exitproof %s --help", word, name);
    if (!option_applies(entry, which))
        return fail(error, "%s does not take --%s; see exitproof %s --help", name, entry->name, name);
    if (code == '?')
        return fail(error, "--%s takes no value", entry->name);
    if (code == ':' || (entry->kind != VALUE_NONE && !*optarg))
        return fail(error, "--%s needs a value: %s", entry->name, entry->placeholder);
    if (took_next_option(entry, word))
        return fail(error, "--%s needs a value: %s; for a file named '%s', write ./%s", entry->name,
                    entry->placeholder, word, word);
    return store(pool, entry, optarg, given, error);
}

static bool check_operands(command which, const options *given, GError **error)
{
    const command_entry *entry = &COMMANDS[which];
    if (given->argument_count > entry->most)
        return fail(error, "unexpected argument '%s'; usage: exitproof %s %s", given->arguments[entry->most],
                    entry->name, entry->operands);
    return given->argument_count >= entry->least ||
           fail(error, "an argument is missing; usage: exitproof %s %s", entry->name, entry->operands);
}

bool arguments_parse(arena *pool, command which, char **words, options *given, GError **error)
{
    const int count = (int)g_strv_length(words);
    const struct option *longs = long_options(pool);
    const char *shorts = short_options(pool);
    given->arguments = ARENA_NEW(pool, char *, (size_t)count);
    /* It reads on after a fault, to learn of every input and output. */
    bool is_sound = true;
    for (int code; (code = getopt_long(count, words, shorts, longs, NULL)) != -1;) {
        if (code == 1)
            given->arguments[given->argument_count++] = optarg;
        else if (!take_option(pool, which, code, words[optind - 1], given, is_sound ? error : NULL))
            is_sound = false;
    }
    for (int i = optind; i < count; i++)
        given->arguments[given->argument_count++] = words[i];
    return is_sound && (given->help || given->version || check_operands(which, given, error));
}

GPtrArray *arguments_inputs(arena *pool, const options *given)
{
    GPtrArray *paths = arena_pointers(pool);
    for (unsigned i = 0; i < given->argument_count; i++)
        g_ptr_array_add(paths, given->arguments[i]);
    for (const option_entry *entry = OPTIONS; entry->name; entry++) {
        char *path = entry->kind == VALUE_INPUT ? G_STRUCT_MEMBER(char *, given, entry->offset) : NULL;
        if (path)
            g_ptr_array_add(paths, path);
    }
    return paths;
}
