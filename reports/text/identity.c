#include "reports/text/identity.h"

#include "base/sha256.h"
#include "reports/text/text.h"

#include <string.h>

const char *finding_digest(arena *pool, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\+?0x[0-9a-f]+", text, G_REGEX_RAW, 0);
    g_autofree char *plain = g_strjoinv("", parts);
    g_autofree char *sum = sha256_of_text(plain);
    return arena_printf(pool, "%.6s", sum);
}

/* An image without symbols has only the order of its exits. */
static const char *function_of(arena *pool, const node *exit)
{
    const char *place = text_get(exit, "location");
    return arena_printf(pool, "%s %.*s", text_get(exit, "instruction"),
                        g_str_has_prefix(place, "0x") ? 0 : (int)strcspn(place, "+"), place);
}

static const char *exit_key(arena *pool, const node *exit)
{
    const char *own = function_of(pool, exit);
    unsigned before = 0;
    for (const node *other = node_child(exit->parent, "exit"); other && other != exit;
         other = node_sibling(other))
        before += g_str_equal(function_of(pool, other), own);
    return arena_printf(pool, "%s %u", own, before);
}

/* Only a counterexample's finding goes on to say what a slot holds. */
static const char *cause_of(arena *pool, const node *duty)
{
    const node *example = node_child(duty, "counterexample");
    const char *text = text_of(example ? node_child(example, "finding") : node_child(duty, "reason"));
    const char *end = strstr(text, ": the slot has");
    return arena_printf(pool, "%s %s %.*s", text_get(duty, "verdict"), text_get(duty, "waiver"),
                        (int)(end ? (size_t)(end - text) : strlen(text)), text);
}

static const char *key_of(arena *pool, const node *element)
{
    if (g_str_equal(element->name, "obligation"))
        return g_str_equal(element->parent->name, "exit") ? exit_key(pool, element->parent)
                                                          : cause_of(pool, element);
    if (g_str_equal(element->name, "exit"))
        return exit_key(pool, element);
    static const char *const NAMES[] = {"id", "name", "from", "vector", "part"};
    const char *key = text_of(node_child(element, "summary"));
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        key = arena_printf(pool, "%s %s", key, text_get(element, NAMES[i]));
    return key;
}

const char *finding_id(arena *pool, const node *element)
{
    return arena_printf(pool, "%s-%s",
                        g_str_equal(element->name, "obligation") ? text_get(element, "id") : element->name,
                        finding_digest(pool, key_of(pool, element)));
}

bool finding_is_told_by(const node *story, const node *duty)
{
    const node *owner = duty->parent;
    if (!node_has(story, "obligation", text_get(duty, "id")))
        return false;
    if (!node_get(story, "entry"))
        return node_has(story, "address", text_get(owner, "address"));
    NODE_EACH(named, story, "from") {
        if (node_has(named, "name", node_get(owner, "name")) &&
            node_has(named, "from", node_get(owner, "from")) &&
            node_has(named, "vector", node_get(owner, "vector")))
            return true;
    }
    return false;
}

/* A guard that lacks a test is mended at the last of those that let the frame pass. */
static const node *place_in_guard(const node *example)
{
    const node *place = node_child(example, "missing-test"), *listing = node_child(example, "listing");
    for (const node *step = place && listing ? listing->first : NULL; step; step = step->next)
        place = node_has(step, "deciding", "true") ? step : place;
    return place;
}

const node *finding_place(const node *element)
{
    const node *example = node_child(element, "counterexample");
    const node *const candidates[] = {example ? node_child(example, "finding") : NULL,
                                      example ? place_in_guard(example) : NULL,
                                      node_child(element, "reason"),
                                      node_child(element, "new"),
                                      node_child(element, "old"),
                                      node_child(element, "note")};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (candidates[i] && node_get(candidates[i], "line"))
            return candidates[i];
    }
    return element;
}
