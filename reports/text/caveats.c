/* Assumptions and waivers: the user's own first and in full, with what rests on them. */
#include "reports/text/caveats.h"

const caveat_kind CAVEAT_KINDS[] = {
    {"assumption", "assuming"},
    {"waiver", "waiving"},
    {"saves", "saving"},
    {"proved-claim", "claims proved"},
    {0},
};

bool caveat_is_yours(const node *caveat)
{
    return node_has(caveat, "source", "profile") && !g_str_equal(caveat->name, "proved-claim");
}

const char *text_yours(page *out, const GPtrArray *parts)
{
    unsigned assumed = 0, waived = 0;
    for (guint i = 0; i < parts->len; i++) {
        for (const node *each = ((const node *)parts->pdata[i])->first; each; each = each->next)
            *(g_str_equal(each->name, "assumption") ? &assumed : &waived) += caveat_is_yours(each);
    }
    if (!assumed && !waived)
        return "";
    return arena_printf(out->pool, ", under %s%s%s of yours",
                        assumed ? text_count(out, assumed, "assumption") : "",
                        assumed && waived ? " and " : "", waived ? text_count(out, waived, "waiver") : "");
}

static const char *relying_entry(page *out, const node *use)
{
    return arena_printf(out->pool, "%s%s", text_get(use, "entry"),
                        node_has(use, "from", "kernel") ? " from kernel mode" : "");
}

static void add_once(GPtrArray *words, const char *word)
{
    if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
        g_ptr_array_add(words, (void *)word);
}

static GPtrArray *waived_by(page *out, const node *waiver)
{
    GPtrArray *names = arena_pointers(out->pool);
    for (const node *owner = waiver->parent->first; owner; owner = owner->next) {
        const bool is_exit = g_str_equal(owner->name, "exit");
        if (node_has(owner, "waiver", text_get(waiver, "id")))
            add_once(names, arena_printf(out->pool, "the exit at %s", text_place(owner)));
        NODE_EACH(duty, owner, "obligation") {
            if (node_has(duty, "waiver", text_get(waiver, "id")))
                add_once(names,
                         arena_printf(out->pool, "%s %s %s", text_get(duty, "id"), is_exit ? "at" : "of",
                                      is_exit ? text_place(owner) : text_entry_name(out, owner)));
        }
    }
    return names;
}

static void show_reliance(page *out, unsigned indent, const node *caveat)
{
    GPtrArray *users = arena_pointers(out->pool), *needs = arena_pointers(out->pool);
    GPtrArray *waived = g_str_equal(caveat->name, "waiver") ? waived_by(out, caveat) : needs;
    NODE_EACH(use, caveat, "used-by")
        add_once(users, relying_entry(out, use));
    if (waived->len)
        text_line(out, indent, "waives: %s", text_some(out, waived));
    else if (users->len)
        text_line(out, indent, "resting on it: the verdicts of %s", text_some(out, users));
    NODE_EACH(need, caveat, "needed-by")
        add_once(needs, arena_printf(out->pool, "%s is %s %s %s", text_get(need, "obligation"),
                                     text_get(need, "without"), *text_place(need) ? "at" : "for",
                                     *text_place(need) ? text_place(need) : relying_entry(out, need)));
    if (needs->len)
        text_line(out, indent, "without it: %s", text_join(out, needs, ", "));
    else if (node_get(caveat, "retried"))
        text_line(out, indent, "without it: no verdict falls in the %s run again",
                  text_count(out, node_number(caveat, "retried"), "entry"));
}

/* A condition speaks for itself. Other sections are put in plain words. */
static void show_in_full(page *out, unsigned indent, const node *caveat)
{
    const char *source = node_get(caveat, "source"), *meaning = node_get(caveat, "meaning");
    const bool is_condition =
        meaning && g_str_equal(meaning, arena_printf(out->pool, "`%s` holds", text_of(caveat)));
    text_line(out, indent, "%s%s: %s", text_bold(out, text_get(caveat, "id")),
              source ? arena_printf(out->pool, " (%s)", source) : "",
              meaning && !is_condition ? meaning : text_of(caveat));
    if (node_get(caveat, "scope"))
        text_line(out, indent + 4, "scope: %s", node_get(caveat, "scope"));
    if (node_get(caveat, "reason"))
        text_line(out, indent + 4, "reason: %s", node_get(caveat, "reason"));
    if (caveat_is_yours(caveat))
        show_reliance(out, indent + 4, caveat);
}

static void show_kind(page *out, unsigned indent, const node *parent, const caveat_kind *kind, bool yours)
{
    GPtrArray *named = arena_pointers(out->pool), *spelt = arena_pointers(out->pool);
    NODE_EACH(caveat, parent, kind->element) {
        if (caveat_is_yours(caveat) != yours)
            continue;
        if (out->verbose || node_has(caveat, "source", "profile"))
            g_ptr_array_add(spelt, caveat);
        else
            g_ptr_array_add(named, (void *)text_get(caveat, "id"));
    }
    if (named->len || spelt->len)
        text_field(out, indent, kind->label, "%s", yours ? "on your word:" : text_join(out, named, ", "));
    for (guint i = 0; i < spelt->len; i++)
        show_in_full(out, indent + 2, spelt->pdata[i]);
}

void text_caveats(page *out, unsigned indent, const node *parent, bool yours)
{
    for (const caveat_kind *kind = CAVEAT_KINDS; kind->element; kind++)
        show_kind(out, indent, parent, kind, yours);
}

void text_assumptions(page *out, unsigned indent, const node *parent)
{
    text_caveats(out, indent, parent, true);
    text_caveats(out, indent, parent, false);
}
