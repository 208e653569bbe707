#include "result/pictures.h"

#include "check/explain/trace.h"
#include "check/explain/witness.h"

/* An entry that never returns is drawn as far as its handler. */
static void draw_way_in(node *entry, segment *seg)
{
    exit_paths ways = {.taken = segment_truth(seg, false)};
    SEGMENT_EACH(each, seg) {
        if (!event_is_note(each, NOTE_HANDOVER))
            continue;
        list_add(seg->pool, &ways.states, {.at = each});
        ways.taken = term_or(ways.taken, each->path);
    }
    witness_trace(entry, seg, &ways);
}

void pictures_draw(node *entry, const entry_result *result, GHashTable *drawn)
{
    segment *seg = result->any_frame;
    const char *kind = trace_kind(seg);
    node_set(entry, "picture", kind);
    if (!g_hash_table_add(drawn, g_strdup(kind)))
        return;
    EACH(paths, seg->exits) {
        if (entry_exit_at(result, paths->address))
            witness_trace(entry, seg, paths);
    }
    if (result->onward)
        witness_trace(entry, seg, &seg->at_cut);
    if (!node_child(entry, "trace"))
        draw_way_in(entry, seg);
}

void pictures_merge(node *report)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    NODE_EACH(entry, report, "entry") {
        const char *kind = node_get(entry, "picture");
        while (node_child(entry, "trace") && g_hash_table_contains(numbers, kind))
            node_remove(node_child(entry, "trace"));
        if (node_child(entry, "trace"))
            g_hash_table_insert(numbers, g_strdup(kind), GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    }
    NODE_EACH(entry, report, "entry")
        node_set_count(entry, "picture",
                       GPOINTER_TO_UINT(g_hash_table_lookup(numbers, node_get(entry, "picture"))));
}
