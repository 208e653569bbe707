#include "reports/xml/junit.h"

#include "reports/claim.h"
#include "reports/xml/document.h"

static const struct {
    const char *element, *counter;
} OUTCOMES[] = {
    [VERDICT_NOT_APPLICABLE] = {"skipped", "skipped"}, [VERDICT_PROVED] = {NULL, NULL},
    [VERDICT_WAIVED] = {"skipped", "skipped"},         [VERDICT_UNKNOWN] = {"error", "errors"},
    [VERDICT_REFUTED] = {"failure", "failures"},
};

static xmlNode *add(xmlNode *parent, const char *name, const char *text)
{
    return xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST(text && *text ? text : NULL));
}

static void set(xmlNode *element, const char *name, const char *value)
{
    xmlSetProp(element, BAD_CAST name, BAD_CAST value);
}

/* Counts the claims of one part, or with NULL of all. */
static void set_totals(arena *pool, xmlNode *suite, const GPtrArray *claims, const node *part)
{
    static const char *const COUNTERS[] = {"tests", "failures", "errors", "skipped"};
    for (size_t counter = 0; counter < G_N_ELEMENTS(COUNTERS); counter++) {
        unsigned count = 0;
        for (guint i = 0; i < claims->len; i++) {
            const claim *each = claims->pdata[i];
            count += (!part || each->part == part) &&
                     (counter == 0 || g_strcmp0(OUTCOMES[each->value].counter, COUNTERS[counter]) == 0);
        }
        set(suite, COUNTERS[counter], arena_printf(pool, "%u", count));
    }
}

static void add_caveats(arena *pool, xmlNode *properties, const node *part, const char *element)
{
    g_autoptr(GPtrArray) caveats = claim_caveats(part, element);
    for (guint i = 0; i < caveats->len; i++) {
        const node *caveat = caveats->pdata[i];
        xmlNode *property = add(properties, "property", NULL);
        set(property, "name", arena_printf(pool, "%s.%s", element, node_get(caveat, "id")));
        set(property, "value", caveat->text ? caveat->text : "");
        if (!node_get(caveat, "scope"))
            continue;
        property = add(properties, "property", NULL);
        set(property, "name", arena_printf(pool, "%s.%s.scope", element, node_get(caveat, "id")));
        set(property, "value", node_get(caveat, "scope"));
    }
}

static xmlNode *add_suite(arena *pool, xmlNode *root, const GPtrArray *claims, const node *part)
{
    xmlNode *suite = add(root, "testsuite", NULL);
    set(suite, "name", claim_part_name(part));
    set_totals(pool, suite, claims, part);
    xmlNode *properties = add(suite, "properties", NULL);
    add_caveats(pool, properties, part, "assumption");
    add_caveats(pool, properties, part, "waiver");
    add_caveats(pool, properties, part, "saves");
    add_caveats(pool, properties, part, "proved-claim");
    return suite;
}

static void add_case(arena *pool, xmlNode *suite, const claim *each)
{
    xmlNode *test = add(suite, "testcase", NULL);
    set(test, "classname", each->subject);
    set(test, "name", each->rule);
    if (OUTCOMES[each->value].element)
        set(add(test, OUTCOMES[each->value].element, each->detail), "message",
            arena_printf(pool, "%s: %s [%s]", each->subject, each->outcome, each->rule));
}

char *junit_render(const node *report, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    const GPtrArray *claims = claim_list(pool, report);
    g_autoptr(xmlDoc) document = xmlNewDoc(BAD_CAST "1.0");
    xmlNode *root = xmlNewNode(NULL, BAD_CAST "testsuites"), *suite = NULL;
    xmlDocSetRootElement(document, root);
    set(root, "name", "exitproof");
    set_totals(pool, root, claims, NULL);
    const node *part = NULL;
    for (guint i = 0; i < claims->len; i++) {
        const claim *each = claims->pdata[i];
        if (each->part != part)
            suite = add_suite(pool, root, claims, each->part);
        part = each->part;
        add_case(pool, suite, each);
    }
    return document_text(document, error);
}
