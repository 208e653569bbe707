/* The one mend for an image whose faults all lie in one guard. */
#include "reports/text/image.h"

/* False if a refutation below the element has no missing test. */
static bool gather(const node *owner, GPtrArray *tests, GHashTable *seen)
{
    NODE_EACH(duty, owner, "obligation") {
        const node *example = node_child(duty, "counterexample");
        if (node_verdict(duty) != VERDICT_REFUTED)
            continue;
        if (!example || !node_child(example, "missing-test"))
            return false;
        NODE_EACH(test, example, "missing-test") {
            if (g_hash_table_add(seen, (void *)text_of(test)))
                g_ptr_array_add(tests, (void *)test);
        }
    }
    return true;
}

static const node *only_refuted_exit(const node *image)
{
    const node *only = NULL;
    NODE_EACH(exit, image, "exit") {
        if (node_verdict(exit) == VERDICT_REFUTED && only)
            return NULL;
        only = node_verdict(exit) == VERDICT_REFUTED ? exit : only;
    }
    return only;
}

void text_missing_tests(page *out, const node *image)
{
    GPtrArray *tests = arena_pointers(out->pool);
    GHashTable *seen = arena_table(out->pool, g_str_hash, g_str_equal);
    const node *exit = only_refuted_exit(image);
    bool is_all = exit && gather(exit, tests, seen);
    NODE_EACH(entry, image, "entry")
        is_all = is_all && gather(entry, tests, seen);
    if (!is_all || !tests->len)
        return;
    text_gap(out);
    text_line(out, 2, "%s: every fault found lies in the guard of the %s at %s, which lacks %s.",
              text_verdict(out, exit), text_get(exit, "instruction"), text_place(exit),
              text_count(out, tests->len, "test"));
    const char *shown = NULL;
    for (guint i = 0; i < tests->len; i++) {
        const node *test = tests->pdata[i];
        if (node_get(test, "instructions") && g_strcmp0(shown, text_place(test)) != 0) {
            shown = text_place(test);
            text_line(out, 2,
                      "Add before %s%s, with a `slow` that restores all the registers from there and ends in "
                      "IRETQ:",
                      shown, text_source(out, test));
        }
        if (node_get(test, "instructions"))
            text_beside(out, 4, text_of(test), text_get(test, "instructions"));
        else
            text_line(out, 4, "%s", text_of(test));
    }
    text_gap(out);
}
