#include "frama/source/pattern.h"

#include <stdbool.h>

static GRegex *compile(const char *pattern)
{
    GRegex *regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_assert(regex);
    return regex;
}

/* A search that gives up must not pass for one that found nothing: a guard may rest on it. */
static void insist(const GError *error)
{
    if (error)
        g_error("%s", error->message);
}

GPtrArray *pattern_matches(arena *pool, const char *pattern, const char *text)
{
    GPtrArray *found = arena_pointers(pool);
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    for (bool more = g_regex_match_full(regex, text, -1, 0, 0, &match, &error); more;
         more = g_match_info_next(match, &error))
        g_ptr_array_add(found, arena_adopt(pool, g_match_info_fetch(match, 1), g_free));
    insist(error);
    return found;
}

const char *pattern_find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    const bool found = g_regex_match_full(regex, text, -1, 0, 0, &match, &error);
    insist(error);
    int start = 0;
    return found && g_match_info_fetch_pos(match, 0, &start, NULL) ? text + start : NULL;
}

const char *pattern_replace(arena *pool, const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GError) error = NULL;
    char *replaced = g_regex_replace(regex, text, -1, 0, replacement, 0, &error);
    insist(error);
    return arena_adopt(pool, replaced, g_free);
}
