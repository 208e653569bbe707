/* exitproof report: a saved result, shown again. */
#include "cli/command.h"
#include "reports/text/review.h"
#include "reports/xml/xml.h"

/* A review's total is the worst effect of its findings, whatever the two images' verdicts are. */
static bool consistent_review(const node *saved, const node *review, const char *path, GError **error)
{
    verdict worst = VERDICT_PROVED;
    for (const node *finding = review->first; finding; finding = finding->next)
        worst = verdict_worst(worst, text_review_weight(finding));
    return (worst <= node_verdict(review) && node_verdict(review) <= node_verdict(saved)) ||
           fail(error, "%s: the report's verdict is better than what its review found", path);
}

/* A proof's total is the worst of its parts. A replay's is not, and cannot be checked so. */
static bool consistent(const node *saved, const char *path, GError **error)
{
    if (node_child(saved, "review") && !node_has(saved, "command", "replay"))
        return consistent_review(saved, node_child(saved, "review"), path, error);
    if (node_child(saved, "emulation"))
        return true;
    static const char *const JUDGED[] = {"policy", "hooks", "image", "exit", "obligation"};
    for (size_t kind = 0; kind < G_N_ELEMENTS(JUDGED); kind++) {
        g_autoptr(GPtrArray) parts = node_collect(saved, JUDGED[kind]);
        for (guint i = 0; i < parts->len; i++) {
            const node *part = parts->pdata[i];
            if (node_get(part, "verdict") && verdict_overall(node_verdict(part)) > node_verdict(saved))
                return fail(error, "%s: the report's verdict is better than that of a <%s> in it", path,
                            part->name);
        }
    }
    return true;
}

bool command_report(const options *given, node *report, GError **error)
{
    g_autoptr(node) saved = xml_read(given->arguments[0], error);
    if (!saved || !consistent(saved, given->arguments[0], error))
        return false;
    for (guint i = 0; i < saved->attributes->len; i++) {
        const attribute *pair = &g_array_index(saved->attributes, attribute, i);
        if (g_str_equal(pair->name, "verdict"))
            node_set_verdict(report, node_verdict(saved));
        else
            node_set(report, pair->name, pair->value);
    }
    for (const node *part = saved->first; part; part = part->next)
        node_attach(report, node_copy(part));
    return true;
}
