#include "result/entry_report.h"

#include "check/explain/guard.h"
#include "check/explain/place.h"
#include "check/explain/witness.h"
#include "check/infer/setup.h"
#include "check/segment/exit_paths.h"
#include "check/segment/frame_layout.h"

static node *owned_node(entry_result *result, const char *name)
{
    return arena_adopt(result->pool, node_new(name), (GDestroyNotify)node_free);
}

static void add_reasons(node *element, const check_target *target, const goal *claim, unsigned most)
{
    for (unsigned i = 0; i < MIN(claim->doubts.count, most); i++) {
        g_autofree char *text = doubt_text(target, &claim->doubts.at[i]);
        node *reason = node_add_text(element, "reason", "%s", text);
        if (claim->doubts.at[i].at)
            place_record_source(target, reason, claim->doubts.at[i].at->address);
    }
}

/* An image's report shows the first counterexample of each kind, and shrinking one is slow. */
static bool is_first_of_kind(GHashTable *shown, uint64_t exit, obligation which)
{
    const unsigned before = shown ? GPOINTER_TO_UINT(g_hash_table_lookup(shown, GSIZE_TO_POINTER(exit))) : 0;
    if (shown)
        g_hash_table_insert(shown, GSIZE_TO_POINTER(exit), GUINT_TO_POINTER(before | 1U << which));
    return !(before >> which & 1);
}

static void add_finding(node *element, const violation *broken)
{
    node *reason = node_add_text(element, "reason", "%s", broken->finding);
    if (broken->at)
        place_record_source(broken->seg->target, reason, broken->at->address);
}

static void add_counterexample(node *element, const violation *broken, obligation which)
{
    if (!broken->until)
        add_finding(element, broken);
    else if ((which < EXIT_OBLIGATION_COUNT ? counterexample_of_violation
                                            : counterexample_of_entry)(element, broken) != ANSWER_SATISFIABLE)
        node_add_text(element, "reason", "no counterexample could be shown: %s",
                      solver_reason(broken->seg->worker->prover));
}

static node *obligation_element(entry_result *result, const goal *claim, obligation which, verdict value,
                                GHashTable *shown, uint64_t address)
{
    node *element = owned_node(result, "obligation");
    node_set(element, "id", obligation_id(which));
    node_worsen(element, value);
    if (claim->waiver)
        node_set(element, "waiver", claim->waiver->head.id);
    if (goal_verdict(claim) != VERDICT_REFUTED)
        add_reasons(element, result->any_frame->target, claim, 1);
    else if (is_first_of_kind(shown, address, which))
        add_counterexample(element, &claim->counterexample, which);
    return element;
}

/* Entries that share their code share its faults, so each gets the finding and only the first a
 * counterexample. */
static void add_own_obligations(node *element, entry_result *result, GHashTable *shown)
{
    for (obligation each = EXIT_OBLIGATION_COUNT; each < OBLIGATION_COUNT; each++) {
        const goal *claim = entry_own_goal(result, each);
        if (each >= FIRST_GATE_OBLIGATION && claim->status == GOAL_INAPPLICABLE)
            continue;
        const char *finding = claim->status == GOAL_REFUTED ? claim->counterexample.finding : NULL;
        node *added = node_attach(
            element, node_copy(obligation_element(result, claim, each, entry_own_verdict(result, each), shown,
                                                  finding ? g_str_hash(finding) : 0)));
        if (finding && !added->first)
            add_finding(added, &claim->counterexample);
    }
}

static void add_witness(node *route, node *entry, segment *seg, const exit_paths *paths)
{
    const bool is_brief = seg->target->options->is_brief;
    EACH(end, paths->states) {
        if (!is_brief && !node_child(route, "witness"))
            witness_of_exit(route, seg, end);
    }
    if (paths->instruction != EXIT_IRETQ &&
        (is_brief ? segment_decide(seg, paths->taken) == ANSWER_SATISFIABLE
                  : node_child(route, "witness") != NULL))
        guard_record(route, entry, seg, paths);
}

static void add_outcome(node *route, const node *element)
{
    node *share = node_add(route, "outcome");
    node_set(share, "id", node_get(element, "id"));
    node_worsen(share, node_verdict(element));
    if (node_get(element, "waiver"))
        node_set(share, "waiver", node_get(element, "waiver"));
}

static route_report route_of(entry_result *result, const exit_goals *owed, node *entry, bool in_full,
                             GHashTable *shown)
{
    segment *seg = result->any_frame;
    route_report route = {.element = owned_node(result, "route")};
    node_set(route.element, "entry", result->entry->name);
    node_worsen(route.element, entry_exit_verdict(result, owed));
    add_reasons(route.element, seg->target, owed->reached.doubts.count ? &owed->reached : &result->finished,
                1);
    if (result->entry->from_kernel)
        return route;
    const exit_paths *paths = exit_paths_to(seg, owed->address);
    if (in_full && paths)
        add_witness(route.element, entry, seg, paths);
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
        route.obligations[each] =
            obligation_element(result, &owed->obligations[each], each,
                               entry_obligation_verdict(result, owed, each), shown, owed->address);
        add_outcome(route.element, route.obligations[each]);
    }
    return route;
}

static void note_frame(node *notes, const segment *seg, const frame_layout *layout)
{
    g_autoptr(GString) slots = g_string_new(NULL);
    g_autoptr(GString) clobbers = g_string_new(NULL);
    for (int64_t offset = 0; offset < (int64_t)layout->size; offset += 8) {
        const field saved = layout_field_at(layout, offset);
        if (offset == (int64_t)layout_extent(layout))
            g_string_append(slots, ", and apart from those");
        g_string_append_printf(slots, " %s",
                               saved != FIELD_COUNT           ? field_name(saved)
                               : layout->result == offset + 1 ? "rax"
                                                              : "-");
    }
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (layout->unsaved & FIELD_BIT(each))
            g_string_append_printf(clobbers, " %s", field_name(each));
    }
    if (layout->inferred && !seg->entry->from_kernel)
        node_set(node_add_text(notes, "inferred", "%s:%s", seg->entry->name, slots->str), "name", "frame");
    if (clobbers->len)
        node_set(node_add_text(notes, "inferred", "%s:%s", seg->entry->name, clobbers->str), "name",
                 "clobbers");
}

static void note_call(node *notes, const segment *seg, uint64_t address)
{
    const char *name = address ? target_locate(seg->target, seg->pool, address) : "indirect";
    if (node_find(notes, "call", "name", name))
        return;
    node *element = node_add(notes, "call");
    node_set(element, "name", name);
    node_set(element, "treatment", list_has(seg->entered, address) ? "entered" : "summarised");
    if (list_has(seg->doubted, address))
        node_set(element, "doubted", "interrupts");
}

static void note_enablers(node *notes, const segment *seg)
{
    EACH(each, seg->enablers)
        node_set(node_add_text(notes, "inferred", "%s may enable them at %s, after the test for work",
                               target_locate(seg->target, seg->pool, each->from),
                               target_locate(seg->target, seg->pool, each->to)),
                 "name", "interrupts");
}

static void take_notes(node *notes, const segment *seg)
{
    EACH(layout, seg->layouts)
        note_frame(notes, seg, *layout);
    EACH(each, seg->features) {
        if (each->in_code)
            node_set(node_add(notes, "feature"), "name", each->name);
    }
    EACH(address, seg->entered)
        note_call(notes, seg, *address);
    EACH(call, seg->summaries)
        note_call(notes, seg, call->target);
}

const entry_report *entry_report_of(entry_result *result, bool in_full, GHashTable *shown)
{
    const entry_point *entry = result->entry;
    entry_report *report = ARENA_NEW(result->pool, entry_report, 1);
    node *element = report->element = owned_node(result, "entry");
    node_set(element, "name", entry->name);
    node_set(element, "via", via_name(entry_via(entry)));
    node_set_hex(element, "address", entry->address);
    place_record_source(result->any_frame->target, element, entry->address);
    if (entry->from_kernel)
        node_set(element, "from", "kernel");
    if (entry->gate)
        node_set_count(element, "vector", entry->gate->vector);
    node_worsen(element, entry_verdict(result));
    add_reasons(element, result->any_frame->target, &result->finished, G_MAXUINT);
    if (entry_is_finished(result) && !result->exits.count && entry_verdict(result) != VERDICT_REFUTED &&
        !entry->is_resumed)
        node_add_text(element, "reason", "no path from it reaches an exit%s",
                      result->implicit & IMPLICIT_FRAME_BLOCK
                          ? ", and no function was found to restore its frame whole, with RIP, RFLAGS and "
                            "RSP; name that under [entry NAME] with `via = resume` and a [frame]"
                          : "");
    add_own_obligations(element, result, shown);
    EACH(owed, result->exits)
        list_add(result->pool, &report->routes, route_of(result, owed, element, in_full, shown));
    report->notes = owned_node(result, "notes");
    take_notes(report->notes, result->any_frame);
    if (entry_refutes(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_PENDING_WORK))
        note_enablers(report->notes, result->any_frame);
    return report;
}
