#include "check/infer/census.h"
#include "check/proof/stub_family.h"
#include "cli/init_round.h"
#include "result/address_text.h"
#include "spec/x86/obligation.h"

#include <string.h>

static bool is_unfinished(const node *entry)
{
    return node_child(entry, "reason") && node_verdict(entry) != VERDICT_NOT_APPLICABLE;
}

static bool is_unknown_from_kernel(const drafting *work, const node *entry)
{
    bool is_unknown = is_unfinished(entry);
    NODE_EACH(exit, work->checked, "exit") {
        NODE_EACH(route, exit, "route")
            is_unknown |= !node_child(route, "outcome") && node_verdict(route) == VERDICT_UNKNOWN &&
                          node_has(route, "entry", node_get(entry, "name"));
    }
    return is_unknown && node_has(entry, "from", "kernel");
}

/* A stub without a symbol goes by the code that it jumps to. */
static uint64_t named_code(const check_target *target, const node *entry)
{
    const uint64_t stub = node_number(entry, "address"), common = stub_target(target->kernel, stub);
    return common && g_str_has_prefix(address_name(target, stub), "0x") ? common : stub;
}

static void omit_kernel_mode(drafting *work)
{
    address_list gates = {0};
    NODE_EACH(entry, work->checked, "entry") {
        if (is_unknown_from_kernel(work, entry))
            list_include(work->target->pool, &gates, named_code(work->target, entry));
    }
    if (gates.count)
        draft(
            work, "These gates could not be followed from kernel mode. To leave that unchecked:",
            FORMAT(work,
                   "[entry only-from-user-%s]\nsymbols = %s\nvia = interrupt\nfrom = user\nreason = Say why.",
                   address_name(work->target, gates.at[0]), draft_words(work->target, gates)));
}

/* Only a few: without most of its gates, nothing worth having would be said of a kernel. */
static void omit_gates(drafting *work)
{
    enum { FEW = 4 };
    address_list gates = {0};
    NODE_EACH(entry, work->checked, "entry") {
        const uint64_t stub = node_number(entry, "address");
        if (node_get(entry, "vector") && !node_has(entry, "from", "kernel") &&
            reason_with(entry, "no frame with the user's RIP") && named_code(work->target, entry) == stub)
            list_include(work->target->pool, &gates, stub);
    }
    if (gates.count && gates.count <= FEW)
        draft(work,
              "No frame was found behind these gates. To leave them unchecked, with any fault that `check` "
              "finds in them:",
              FORMAT(work, "[waive gate-%s]\ngates = %s\nreason = Say why.",
                     address_name(work->target, gates.at[0]), draft_words(work->target, gates)));
}

/* A path that returns elsewhere from a label of its own, as to end a program, can be left out by itself. */
static void omit_lost_paths(drafting *work, const node *entry)
{
    const check_target *target = work->target;
    NODE_EACH(reason, entry, "reason") {
        const char *spot =
            g_str_has_suffix(reason->text, "returns to is not known") ? strstr(reason->text, " (0x") : NULL;
        const image_symbol *label =
            spot ? image_symbol_before(target->kernel, g_ascii_strtoull(spot + 2, NULL, 16)) : NULL;
        if (label && label->address != node_number(entry, "address") &&
            address_name(target, label->address) == label->name &&
            !census_graph_exits(work->worker, label->address))
            draft(work, "The paths through this label could not be followed. To leave them unchecked:",
                  FORMAT(work, "[waive through-%s]\nthrough = %s\nreason = Say why.", label->name,
                         label->name));
    }
}

/* Only where the reason itself suggests a waiver: no other unknown is to be hidden by one. */
static bool leaves_unknown(const drafting *work, const entry_point *which, const char *id)
{
    const node *entry = node_child(work->checked, "entry");
    for (const entry_point *each = work->target->entries.at; each < which; each++)
        entry = node_sibling(entry);
    const node *own = node_find(entry, "obligation", "id", id);
    bool is_unknown = own && node_verdict(own) == VERDICT_UNKNOWN && reason_with(own, "waive");
    NODE_EACH(exit, work->checked, "exit") {
        NODE_EACH(route, exit, "route") {
            const node *share = node_find(route, "outcome", "id", id);
            is_unknown |= share && reason_with(node_find(exit, "obligation", "id", id), "waive") &&
                          node_verdict(share) == VERDICT_UNKNOWN &&
                          node_has(route, "entry", node_get(entry, "name")) &&
                          !node_has(entry, "from", "kernel");
        }
    }
    return is_unknown && !is_unfinished(entry);
}

static void omit_obligation(drafting *work, const char *id)
{
    g_autoptr(GString) names = g_string_new(NULL);
    EACH(entry, work->target->entries) {
        const char *name = entry->alias ? entry->alias : entry->name;
        const char *word = FORMAT(work, " %s ", name);
        if (leaves_unknown(work, entry, id) && !strstr(FORMAT(work, "%s ", names->str), word) &&
            g_regex_match_simple("^[\\w.$/+]+\\z", name, G_REGEX_RAW, 0))
            g_string_append_printf(names, " %s", name);
    }
    if (names->len)
        draft_waiver(work, "This stays unknown, for the reason that `check` gives. To leave it unchecked:",
                     FORMAT(work, "[waive unknown-%s]\nobligations = %s\nentries =%s\nreason = Say why.", id,
                            id, names->str));
}

/* Each kind may be why the next is unknown, so a round drafts only the first that it finds. */
void draft_omissions(drafting *work)
{
    NODE_EACH(entry, work->checked, "entry") {
        if (!node_has(entry, "from", "kernel"))
            omit_lost_paths(work, entry);
    }
    if (!work->changes_paths)
        omit_gates(work);
    if (!work->changes_paths)
        omit_kernel_mode(work);
    if (work->changes_paths)
        return;
    for (obligation each = 0; each < OBLIGATION_COUNT; each++)
        omit_obligation(work, obligation_id(each));
    NODE_EACH(exit, work->checked, "exit") {
        if (node_verdict(exit) == VERDICT_UNKNOWN && !node_child(exit, "route") &&
            !reason_with(exit, "not followed to its end"))
            draft_exit_waiver(work, exit, "it is to be left unchecked");
    }
}
