#include "reports/sarif.h"

#include "base/version.h"
#include "reports/claim.h"
#include "reports/text/identity.h"

#include <jansson.h>

/* In a SARIF message, [text](target) is a link and {0} a placeholder. */
static json_t *message(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "](", "\\](", 0);
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    return json_pack("{ss}", "text", g_strchomp(escaped->str));
}

static json_t *rules_of(const claim_rule *rules)
{
    json_t *all = json_array();
    for (const claim_rule *rule = rules; rule->id; rule++)
        json_array_append_new(all, json_pack("{ss so so so}", "id", rule->id, "shortDescription",
                                             message(rule->summary), "fullDescription", message(rule->story),
                                             "help", message(rule->story)));
    return all;
}

static json_t *physical_location(const char *file, uint64_t line)
{
    g_autofree char *escaped = g_uri_escape_string(file, "/", FALSE);
    g_autofree char *uri = g_strconcat(g_path_is_absolute(file) ? "file://" : "", escaped, NULL);
    json_t *region = line ? json_pack("{sI}", "startLine", (json_int_t)line) : NULL;
    return json_pack("{s{ss} so*}", "artifactLocation", "uri", uri, "region", region);
}

/* The source line of the element, or of one around it; failing that, the file that the part is about. */
static json_t *location_of(const node *element, const char *name)
{
    while (element && !node_get(element, "file"))
        element = element->parent;
    json_t *physical =
        element ? physical_location(node_get(element, "file"), node_number(element, "line")) : NULL;
    return json_pack("{so* s[{ss*}]}", "physicalLocation", physical, "logicalLocations", "name", name);
}

static void relate(json_t *related, const node *place, const char *text)
{
    json_t *location = location_of(place, node_get(place, "location"));
    json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(related)));
    json_object_set_new(location, "message", message(text ? text : ""));
    json_array_append_new(related, location);
}

static void relate_guard(arena *pool, json_t *related, const node *exit, const char *entry)
{
    const node *route = node_find(exit, "route", "entry", entry);
    const node *guard = route ? node_child(route, "admitted-when") : NULL;
    for (const node *test = guard ? guard->first : NULL; test; test = test->next)
        relate(related, test, arena_printf(pool, "the guard tests %s", test->text ? test->text : ""));
}

/* The deciding instructions, the clauses of the guard, and the exit. */
static json_t *related_to(arena *pool, const claim *each)
{
    json_t *related = json_array();
    const node *example = node_child(each->element, "counterexample"), *owner = each->about->parent;
    if (!example)
        return related;
    g_autoptr(GPtrArray) steps = node_collect(example, "step");
    for (guint i = 0; i < steps->len; i++) {
        const node *step = steps->pdata[i];
        if (node_has(step, "deciding", "true"))
            relate(related, step, step->text);
    }
    if (node_get(owner, "instruction") && node_get(owner, "location")) {
        relate_guard(pool, related, owner, node_get(example, "entry"));
        relate(related, owner, node_get(owner, "instruction"));
    }
    return related;
}

/* An exit's id tells it from its neighbours. Entries share ids, so the subject does that. */
static json_t *fingerprint_of(arena *pool, const claim *each, const char *id)
{
    const char *text =
        arena_printf(pool, "%s %s %d", each->rule, each->subject, each->value == VERDICT_WAIVED);
    return json_pack("{ss}", "finding/v1", arena_printf(pool, "%s-%s", id, finding_digest(pool, text)));
}

/* Every result has suppressions, if only none: SARIF allows no mixture. */
static json_t *result_of(arena *pool, const claim *each)
{
    static const char *const LEVELS[] = {
        [VERDICT_WAIVED] = "note", [VERDICT_UNKNOWN] = "warning", [VERDICT_REFUTED] = "error"};
    const char *text =
        arena_printf(pool, "%s: %s [%s]\n%s", each->subject, each->outcome, each->rule, each->detail);
    const char *id = finding_id(pool, each->about);
    const node *place = finding_place(each->element);
    json_t *suppressions = each->value == VERDICT_WAIVED
                               ? json_pack("[{ss ss}]", "kind", "external", "justification", each->detail)
                               : json_array();
    return json_pack(
        "{ss ss so s[o] so so so s{ss ss}}", "ruleId", each->rule, "level", LEVELS[each->value], "message",
        message(text), "locations", location_of(node_get(place, "line") ? place : each->about, each->subject),
        "relatedLocations", related_to(pool, each), "partialFingerprints", fingerprint_of(pool, each, id),
        "suppressions", suppressions, "properties", "verdict", each->outcome, "finding", id);
}

static json_t *results_of(arena *pool, const node *report)
{
    json_t *results = json_array();
    const GPtrArray *claims = claim_list(pool, report);
    for (guint i = 0; i < claims->len; i++) {
        const claim *each = claims->pdata[i];
        if (each->value >= VERDICT_WAIVED)
            json_array_append_new(results, result_of(pool, each));
    }
    return results;
}

static json_t *caveats_of(const node *report, const char *element)
{
    json_t *all = json_array();
    g_autoptr(GPtrArray) caveats = claim_caveats(report, element);
    for (guint i = 0; i < caveats->len; i++) {
        const node *caveat = caveats->pdata[i];
        json_array_append_new(
            all, json_pack("{ss ss ss* ss* ss* ss* ss*}", "of", claim_part_name(caveat->parent), "id",
                           node_get(caveat, "id"), "text", caveat->text, "meaning",
                           node_get(caveat, "meaning"), "source", node_get(caveat, "source"), "scope",
                           node_get(caveat, "scope"), "reason", node_get(caveat, "reason")));
    }
    return all;
}

char *sarif_render(const node *report, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    json_t *driver = json_pack("{ss ss so}", "name", "exitproof", "version", EXITPROOF_VERSION, "rules",
                               rules_of(claim_rules(pool)));
    json_t *properties =
        json_pack("{ss so so so so}", "verdict", verdict_name(node_verdict(report)), "assumptions",
                  caveats_of(report, "assumption"), "waivers", caveats_of(report, "waiver"), "saves",
                  caveats_of(report, "saves"), "provedClaims", caveats_of(report, "proved-claim"));
    json_auto_t *log =
        json_pack("{ss ss s[{s{so} so so}]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
                  "version", "2.1.0", "runs", "tool", "driver", driver, "results", results_of(pool, report),
                  "properties", properties);
    g_autofree char *text = json_dumps(log, JSON_INDENT(2));
    if (!text)
        fail(error, "the report could not be turned into SARIF");
    return text ? g_strconcat(text, "\n", NULL) : NULL;
}
