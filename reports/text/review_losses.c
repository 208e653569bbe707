/* What a review finds beside the verdicts: guarantees that were lost, and hardening. */
#include "reports/text/review.h"

#include "reports/text/image.h"

static const char *measure_of(page *out, const node *row)
{
    const node *site = node_child(row, "old") ? node_child(row, "old") : node_child(row, "new");
    const char *callee = site ? node_get(site, "callee") : NULL;
    if (node_has(row, "kind", "register"))
        return arena_printf(out->pool, "the clearing of %s", text_get(row, "name"));
    return arena_printf(out->pool, "%s%s%s on the way %s", text_get(row, "name"), callee ? " of " : "",
                        callee ? callee : "", text_get(row, "part"));
}

static const char *when_in(const node *row, const char *side)
{
    return node_child(row, side) ? text_of(node_child(row, side)) : "never";
}

bool text_review_is_kept(const node *row)
{
    return node_has(row, "effect", "none") && g_str_equal(when_in(row, "old"), when_in(row, "new"));
}

static const char *hardening_sentence(page *out, const node *row)
{
    const char *what = measure_of(out, row), *old = when_in(row, "old"), *new = when_in(row, "new");
    if (node_has(row, "effect", "unknown"))
        return arena_printf(out->pool, "%s ran %s, and now depends on other tests, which were not compared",
                            what, old);
    if (!node_child(row, "new"))
        return arena_printf(out->pool, "%s is gone; it ran %s", what, old);
    if (!node_child(row, "old"))
        return arena_printf(out->pool, "%s is new, and runs %s", what, new);
    if (!g_str_equal(old, new))
        return arena_printf(out->pool, "%s now runs %s; it ran %s", what, new, old);
    return arena_printf(out->pool, "%s runs %s%s", what, new,
                        text_review_is_kept(row)            ? ""
                        : node_has(row, "effect", "better") ? ", more often than it did"
                                                            : ", less often than it did");
}

const char *text_review_loss(page *out, const node *finding)
{
    const char *what = g_str_equal(finding->name, "hardening") ? hardening_sentence(out, finding)
                                                               : text_of(node_child(finding, "summary"));
    return node_child(finding, "from")
               ? arena_printf(out->pool, "%s: %s", text_review_entries(out, finding), what)
               : what;
}

static void show_place(page *out, unsigned indent, const char *label, const node *site)
{
    if (site && node_get(site, "address"))
        text_field(out, indent, label, "%s%s", text_place(site), text_source(out, site));
}

void text_review_loss_details(page *out, unsigned indent, const node *finding)
{
    const bool is_at_call = node_has(finding, "kind", "register");
    show_place(out, indent, "at", finding);
    show_place(out, indent, is_at_call ? "old call" : "was at", node_child(finding, "old"));
    show_place(out, indent, is_at_call ? "new call" : "now at", node_child(finding, "new"));
    NODE_EACH(frame, finding, "frame")
        text_review_frame(out, indent, frame);
}

void text_review_losses(page *out, const node *review)
{
    for (const node *each = review->first; each; each = each->next) {
        if (!g_str_equal(each->name, "loss") &&
            !(g_str_equal(each->name, "hardening") && text_review_weight(each) != VERDICT_PROVED))
            continue;
        text_gap(out);
        text_line(out, 0, "%s: %s", text_review_label(out, each, "changed"), text_review_loss(out, each));
        text_review_loss_details(out, 2, each);
        text_reasons(out, 2, each);
    }
}

void text_review_hardening(page *out, const node *review)
{
    unsigned kept = 0, all = 0;
    NODE_EACH(row, review, "hardening") {
        kept += text_review_is_kept(row);
        all++;
    }
    if (!all)
        return;
    text_gap(out);
    text_line(out, 0, "hardening: %u of %s the same%s", kept, text_count(out, all, "measure"),
              kept && !out->verbose ? "; --verbose lists them" : "");
    NODE_EACH(row, review, "hardening") {
        const char *label = text_review_is_kept(row)            ? "same"
                            : node_has(row, "effect", "better") ? "better"
                                                                : "changed";
        if (text_review_weight(row) == VERDICT_PROVED && (out->verbose || !text_review_is_kept(row)))
            text_field(out, 2, label, "%s", text_review_loss(out, row));
    }
}
