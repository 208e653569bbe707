/* Runs the preprocessor over a cut, and takes the result apart again. Comments are gone by now, so nothing in
 * the code can pass for ACSL. */
#include "frama/source/pattern.h"
#include "frama/source/unit.h"
#include "host/process.h"

#include <string.h>

enum { PREPROCESSOR_SECONDS = 60 };

/* These would have other values here than in the build. They are renamed, so that a use is an error. */
#define POSITION "\\b__(LINE|COUNTER|INCLUDE_LEVEL|FILE|FILE_NAME|BASE_FILE)__\\b"

static void define_setting(void *symbol, void *value, void *text)
{
    g_string_append_printf(text, "#define %s %s\n", (const char *)symbol, (const char *)value);
}

static void define_symbols(GString *text, const tree *code)
{
    for (const char *const *symbol = code->plan->defined; *symbol; symbol++)
        if (!settings_decide(code->config, *symbol))
            g_string_append_printf(text, "#define %s 1\n", *symbol);
    if (code->config)
        g_hash_table_foreach(code->config->values, define_setting, text);
}

/* Each item is given its index as a file name, which the output's line markers then repeat. */
static const char *preprocessor_input(const unit *part)
{
    g_autoptr(GString) text = g_string_new(part->macros);
    define_symbols(text, part->code);
    for (unsigned i = 0; i < part->cut->len; i++) {
        const item *each = part->cut->pdata[i];
        g_string_append_printf(text, "#line 1 \"%u\"\n%s\n", i,
                               pattern_replace(part->pool, POSITION, each->text, "unknown\\0"));
    }
    return arena_printf(part->pool, "%s", text->str);
}

static const item *item_named(const unit *part, const char *index)
{
    const uint64_t number = g_ascii_strtoull(index, NULL, 10);
    return g_ascii_isdigit(*index) && number < part->cut->len ? part->cut->pdata[number] : NULL;
}

static void keep(unit *part, const item *original, GString *text)
{
    if (original && pattern_find("\\S", text->str)) {
        item *kept = ARENA_NEW(part->pool, item, 1);
        *kept = *original;
        kept->text = g_strchomp(arena_printf(part->pool, "%s", text->str));
        g_ptr_array_add(part->expanded, kept);
    }
    g_string_truncate(text, 0);
}

static void take_apart(unit *part, const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    const item *current = NULL;
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "# ")) {
            g_string_append_printf(text, "%s\n", *line);
            continue;
        }
        char *name = NULL;
        const uint64_t number = g_ascii_strtoull(*line + 2, &name, 10);
        const item *next = g_str_has_prefix(name, " \"") ? item_named(part, name + 2) : NULL;
        if (next != current)
            keep(part, current, text);
        current = next;
        for (uint64_t at = source_count_lines(text->str, text->str + text->len) + 1; at < number; at++)
            g_string_append_c(text, '\n');
    }
    keep(part, current, text);
}

static void stop_at_error(unit *part, const char *errors)
{
    const GPtrArray *lines = pattern_matches(part->pool, "([^\\n]*error: [^\\n]*)", errors);
    const char *first = lines->len > 0 ? lines->pdata[0] : errors;
    unit_stop(part, item_named(part, first), NULL, "the preprocessor refuses the text: %s",
              pattern_replace(part->pool, "^.*?error: ", first, ""));
}

bool unit_expand(unit *part, GError **error)
{
    const process_request request = {
        .argv = (const char *const[]){"gcc", "-E", "-std=gnu11", "-undef", "-nostdinc", "-Wundef", "-Werror",
                                      "-xc", "-", NULL},
        .package = "gcc",
        .environment = (const char *const[]){"LC_ALL=C", NULL},
        .input = preprocessor_input(part),
        .timeout_seconds = PREPROCESSOR_SECONDS,
    };
    g_auto(process_result) result = {0};
    if (!process_run(&request, &result, error))
        return false;
    if (result.status == 0)
        take_apart(part, result.output);
    else
        stop_at_error(part, result.errors);
    return true;
}
