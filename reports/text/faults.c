/* What an image's check refuted, and what it left unknown. */
#include "reports/text/image.h"

#include <string.h>

enum { MOST_PLACES = 3 };

/* One cause often leaves many things unknown; it is told once, with what it affects. */
typedef struct {
    GPtrArray *reasons;
    GHashTable *subjects; /* reason -> array of names */
} doubts;

/* What follows "at PLACE (ADDRESS): ". */
static const char *cause_of(const char *reason)
{
    const char *end = g_str_has_prefix(reason, "at ") ? strstr(reason, "): ") : NULL;
    return end ? end : reason;
}

/* Up to the source line, if there is one. */
static bool have_same_cause(const char *a, const char *b)
{
    const char *cause = cause_of(a), *source = g_strrstr(cause, "  (");
    return source ? strncmp(cause, cause_of(b), (size_t)(source - cause)) == 0
                  : g_str_equal(cause, cause_of(b));
}

/* Each of 256 stubs may have the same trouble at a place of its own. The last that is shown stands for the
 * rest. */
static const char *representative(const doubts *all, const char *reason)
{
    unsigned shown = 0;
    for (guint i = 0; i < all->reasons->len && !g_hash_table_contains(all->subjects, reason); i++) {
        if (have_same_cause(all->reasons->pdata[i], reason) && ++shown == MOST_PLACES)
            return all->reasons->pdata[i];
    }
    return reason;
}

static void doubt(page *out, doubts *all, const char *reason, const char *subject)
{
    reason = out->verbose ? reason : representative(all, reason);
    GPtrArray *subjects = g_hash_table_lookup(all->subjects, reason);
    if (!subjects) {
        subjects = arena_pointers(out->pool);
        g_hash_table_insert(all->subjects, (void *)reason, subjects);
        g_ptr_array_add(all->reasons, (void *)reason);
    }
    if (subject && !g_ptr_array_find_with_equal_func(subjects, subject, g_str_equal, NULL))
        g_ptr_array_add(subjects, (void *)subject);
}

static void gather(page *out, doubts *all, const node *element, const char *subject)
{
    if (node_verdict(element) < VERDICT_UNKNOWN)
        return;
    NODE_EACH(reason, element, "reason")
        doubt(out, all, arena_printf(out->pool, "%s%s", text_of(reason), text_source(out, reason)), subject);
}

static void show_doubts(page *out, const node *image)
{
    doubts all = {arena_pointers(out->pool), arena_table(out->pool, g_str_hash, g_str_equal)};
    gather(out, &all, image, NULL);
    NODE_EACH(entry, image, "entry") {
        gather(out, &all, entry, text_entry_name(out, entry));
        NODE_EACH(duty, entry, "obligation") {
            if (node_verdict(duty) == VERDICT_UNKNOWN)
                gather(out, &all, duty, text_entry_name(out, entry));
        }
    }
    NODE_EACH(exit, image, "exit") {
        gather(out, &all, exit, text_place(exit));
        NODE_EACH(duty, exit, "obligation") {
            if (node_verdict(duty) == VERDICT_UNKNOWN)
                gather(out, &all, duty, text_place(exit));
        }
    }
    text_gap(out);
    for (guint i = 0; i < all.reasons->len; i++) {
        const char *reason = all.reasons->pdata[i];
        const GPtrArray *subjects = g_hash_table_lookup(all.subjects, reason);
        text_line(out, 0, "%s: %s", text_coloured(out, VERDICT_UNKNOWN, "unknown"), reason);
        if (subjects->len)
            text_field(out, 2, "affects", "%s", text_some(out, subjects));
    }
}

/* Entries that share code share its faults. One whose finding has been shown is only named. */
static void show_entry_faults(page *out, const node *image, const char *file)
{
    GPtrArray *likewise = arena_pointers(out->pool);
    GHashTable *shown = arena_table(out->pool, g_str_hash, g_str_equal);
    NODE_EACH(entry, image, "entry") {
        NODE_EACH(duty, entry, "obligation") {
            const node *example = node_child(duty, "counterexample");
            const char *finding = example ? text_of(node_child(example, "finding")) : NULL;
            if (finding &&
                (g_hash_table_add(shown, arena_printf(out->pool, "%s %s", text_get(duty, "id"), finding)) ||
                 out->verbose)) {
                text_gap(out);
                text_refutation(out, arena_printf(out->pool, "%s: %s", file, text_entry_name(out, entry)),
                                duty);
            } else if (node_verdict(duty) == VERDICT_REFUTED) {
                g_ptr_array_add(likewise, arena_printf(out->pool, "%s [%s]", text_entry_name(out, entry),
                                                       text_get(duty, "id")));
            }
        }
    }
    if (likewise->len)
        text_field(out, 2, "also refuted", "%s", text_some(out, likewise));
}

void text_faults(page *out, const node *image)
{
    g_autofree char *name = g_path_get_basename(text_get(image, "file"));
    show_entry_faults(out, image, name);
    NODE_EACH(exit, image, "exit") {
        NODE_EACH(duty, exit, "obligation") {
            if (node_verdict(duty) != VERDICT_REFUTED)
                continue;
            text_gap(out);
            text_refutation(out, arena_printf(out->pool, "%s: %s", name, text_place(exit)), duty);
        }
    }
    show_doubts(out, image);
}
