#include "result/time_spent.h"

enum { NAMED_LIMIT = 3 };

static gint64 total(const entry_result *result)
{
    return result->exploring + result->deciding;
}

static int slowest_first(const void *left, const void *right)
{
    const gint64 a = total(*(const entry_result *const *)left),
                 b = total(*(const entry_result *const *)right);
    return (a < b) - (a > b);
}

void time_spent_record(node *report, const ledger *whole)
{
    entry_result_list sorted = {0};
    EACH(result, whole->entries)
        list_add(whole->target->pool, &sorted, *result);
    list_sort(sorted, slowest_first);
    g_autoptr(GString) text = g_string_new(sorted.count ? NULL : "the search for the entries and MSRs");
    for (unsigned i = 0;
         i < MIN(sorted.count, NAMED_LIMIT) && total(sorted.at[i]) * 20 >= total(sorted.at[0]); i++)
        g_string_append_printf(text, "%s%s (%.1f s exploring, %.1f s deciding)", i ? ", " : "",
                               sorted.at[i]->entry->name, (double)sorted.at[i]->exploring / G_USEC_PER_SEC,
                               (double)sorted.at[i]->deciding / G_USEC_PER_SEC);
    node_add_text(report, "reason",
                  "the time limit of %u s ran out, most of it in %s; --time-limit raises it",
                  whole->target->options->time_limit, text->str);
}
