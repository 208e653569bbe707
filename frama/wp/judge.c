#include "frama/wp/judge.h"

#include "frama/source/acsl.h"
#include "frama/source/pattern.h"

#include <jansson.h>
#include <string.h>

enum {
    COLUMN_FILE = 1,
    COLUMN_LINE,
    COLUMN_FUNCTION,
    COLUMN_KIND,
    COLUMN_STATUS,
    COLUMN_PROPERTY,
    COLUMN_COUNT
};

/* A union is let through because guard.c has seen that only one of its members is used. */
#define HARMLESS_WARNINGS "Failed smoke-test|Accessing union fields|Memory model hypotheses"

/* A unit names each function as a file, and counts lines from its start. */
static const item *locate(const unit *part, const char *file, const char *line, unsigned *number)
{
    const item *function = unit_function(part, file);
    if (function)
        *number = function->line + (unsigned)g_ascii_strtoull(line, NULL, 10) - 1;
    return function;
}

static void stop_at_message(unit *part, const char *message)
{
    g_auto(GStrv) place = g_strsplit(pattern_replace(part->pool, "^\\[[^]]*\\] ", message, ""), ":", 3);
    unsigned line = 0;
    const item *function = g_strv_length(place) == 3 ? locate(part, place[0], place[1], &line) : NULL;
    const char *words = pattern_replace(part->pool, "^\\[[^]]*\\]( [\\w.]+:\\d+:)?\\s*|(?<=\\s)\\s+|\\s+$",
                                        pattern_replace(part->pool, "\\n", message, " "), "");
    unit_stop(part, function ? &(item){.file = function->file, .line = line} : NULL, NULL, "Frama-C says: %s",
              words);
}

/* Frama-C warns where it guesses or ignores something, and goes on. */
static void check_log(unit *part, const wp_output *output)
{
    const GPtrArray *messages =
        pattern_matches(part->pool, "(?m)^(\\[[^\\n]*(?:\\n  (?![0-9]+ )[^\\n]*){0,3})", output->log);
    for (unsigned i = 0; i < messages->len; i++) {
        const char *message = messages->pdata[i];
        if (pattern_find("Warning:|[eE]rror\\b|Failure:", message) &&
            !pattern_find(HARMLESS_WARNINGS, message))
            stop_at_message(part, message);
    }
    const char *mishap = wp_mishap(output);
    if (output->failure)
        unit_stop(part, NULL, NULL, "%s", output->failure);
    else if (mishap)
        unit_stop(part, NULL, NULL, "the prover ran out of time or failed: %.*s", (int)strcspn(mishap, "(\n"),
                  mishap);
}

static const char *words_of(arena *pool, char **row)
{
    const GPtrArray *label = pattern_matches(pool, "^[^\"]*\\w: \"([^\"]*)\"", row[COLUMN_PROPERTY]);
    if (label->len > 0) /* Frama-C's preprocessing of annotations garbles an apostrophe */
        return pattern_replace(pool, "\\\\3", label->pdata[0], "'");
    if (g_str_equal(row[COLUMN_PROPERTY], "\\false"))
        return "this code can be reached (a smoke test)";
    return arena_printf(pool, "%s: %s", row[COLUMN_KIND], row[COLUMN_PROPERTY]);
}

static void add_row(node *function, const unit *part, char **row)
{
    const bool unproved = pattern_find("^(Unknown|Invalid|Inconsistent)", row[COLUMN_STATUS]);
    /* A precondition is listed again at each call. */
    if (g_str_equal(row[COLUMN_KIND], "precondition"))
        return;
    if (g_str_equal(row[COLUMN_KIND], "postcondition"))
        node_add_text(function, "claim", "%s", words_of(part->pool, row));
    if (!unproved)
        return;
    node *goal = node_add_text(function, "unproved", "%s", words_of(part->pool, row));
    unsigned line = (unsigned)node_number(function, "line");
    const item *place = locate(part, row[COLUMN_FILE], row[COLUMN_LINE], &line);
    node_set(goal, "file", place ? place->file : node_get(function, "file"));
    node_set_count(goal, "line", line);
}

static void add_rows(node *function, const unit *part, const char *table)
{
    g_auto(GStrv) lines = g_strsplit(table, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, "\t", COLUMN_COUNT);
        if (g_strv_length(row) == COLUMN_COUNT && node_has(function, "name", row[COLUMN_FUNCTION]))
            add_row(function, part, row);
    }
}

static void expect_goal(node *function, json_t *properties, const char *kind, const char *label)
{
    const char *name = node_get(function, "name");
    g_autofree char *prefix = g_strconcat(name + strspn(name, "_"), "_", kind, "_", label, NULL);
    for (void *each = json_object_iter(properties); each; each = json_object_iter_next(properties, each))
        if (g_str_has_prefix(json_object_iter_key(each), prefix))
            return;
    node_add_text(function, "reason", "Frama-C reported no goal for %s %s", kind, label);
}

static uint64_t count(json_t *section, const char *what)
{
    return (uint64_t)json_integer_value(json_object_get(json_object_get(section, "wp:main"), what));
}

static void add_goals(node *function, const unit *part, const proved_function *wanted, json_t *goals)
{
    json_t *properties = json_object_get(json_object_get(goals, "wp:functions"), wanted->name);
    json_t *section = json_object_get(properties, "wp:section");
    node_set_count(function, "goals", count(section, "total"));
    node_set_count(function, "proved", count(section, "valid"));
    expect_goal(function, properties, "wp_smoke", "default_requires");
    for (const char *const *label = wanted->claims; *label; label++)
        expect_goal(function, properties, "ensures", *label);
    if (!part->rules || wanted != part->goal->functions)
        return;
    for (unsigned i = 0; i < part->rules->clauses->len; i++)
        expect_goal(function, properties, "ensures",
                    acsl_clause_label(part->pool, part->rules->clauses->pdata[i]));
}

static node *add_function(node *hooks, const unit *part, const char *name)
{
    node *function = node_add(hooks, "function");
    const item *place =
        unit_function(part, name) ? unit_function(part, name) : tree_function(part->code, name);
    node_set(function, "name", name);
    node_set_count(function, "goals", 0);
    node_set_count(function, "proved", 0);
    if (place) {
        node_set(function, "file", place->file);
        node_set_count(function, "line", place->line);
    }
    return function;
}

static bool is_clean(const node *function)
{
    return node_number(function, "goals") > 0 &&
           node_number(function, "goals") == node_number(function, "proved") &&
           !node_child(function, "reason") && !node_child(function, "unproved");
}

/* The subject's goals take its callees' contracts for granted, and the goals of no function may be left over.
 */
static void judge_subject(node *subject, const unit *part, json_t *goals)
{
    for (const node *callee = node_sibling(subject); callee; callee = node_sibling(callee))
        if (part->stops->len == 0 && !is_clean(callee))
            node_add_text(subject, "reason", "it rests on %s, which is not proved", node_get(callee, "name"));
    json_t *all = json_object_get(goals, "wp:global");
    if (is_clean(subject) && count(all, "total") != count(all, "valid"))
        node_add_text(subject, "reason", "a goal outside its functions is not proved");
    for (unsigned i = 0; i < part->stops->len; i++)
        node_add_text(subject, "reason", "%s", (const char *)part->stops->pdata[i]);
    if (part->goal->note)
        node_add_text(subject, "note", "%s", part->goal->note);
    if (part->rules)
        node_set(subject, "policy", part->goal->policy);
}

void judge_unit(node *hooks, unit *part, const wp_output *output)
{
    if (output)
        check_log(part, output);
    const bool finished = output && !output->failure;
    json_auto_t *goals = finished ? json_loads(output->goals, 0, NULL) : NULL;
    node *subject = NULL;
    for (const proved_function *each = part->goal->functions; each->name; each++) {
        node *function = add_function(hooks, part, each->name);
        if (finished) {
            add_goals(function, part, each, goals);
            add_rows(function, part, output->table);
        }
        if (subject && part->stops->len > 0)
            node_add_text(function, "reason", "its proof stopped with that of %s", node_get(subject, "name"));
        subject = subject ? subject : function;
    }
    judge_subject(subject, part, goals);
    for (node *function = subject; function; function = node_sibling(function)) {
        node_worsen(function, is_clean(function) ? VERDICT_PROVED : VERDICT_UNKNOWN);
        node_worsen(hooks, node_verdict(function));
    }
}
