#include "result/exits.h"

#include "check/explain/place.h"
#include "exec/text/instruction_text.h"

typedef struct {
    const ledger *whole;
    const check_target *target;
    const entry_report *const *reports;
    const exit_account *account;
    node *element;
} exit_report;

static void copy_reason(node *element, const node *reason)
{
    NODE_EACH(known, element, "reason") {
        if (g_str_equal(known->text, reason->text))
            return;
    }
    node_attach(element, node_copy(reason));
}

static const route_report *route_of(const exit_report *exit, const arrival *by)
{
    return &exit->reports[by->from->entry - exit->target->entries.at]
                ->routes.at[by->owed - by->from->exits.at];
}

static verdict own_verdict(const arrival *by, obligation which)
{
    return entry_obligation_verdict(by->from, by->owed, which);
}

static node *copy_obligation(const exit_report *exit, const arrival *by, obligation which)
{
    node *element = node_attach(exit->element, node_copy(route_of(exit, by)->obligations[which]));
    node_worsen(element, account_obligation_verdict(exit->account, by, which));
    return element;
}

/* Of two refutations, the one that has a counterexample says more. */
static bool is_worse(const exit_report *exit, const arrival *a, const arrival *b, obligation which)
{
    if (own_verdict(a, which) != own_verdict(b, which))
        return own_verdict(a, which) > own_verdict(b, which);
    return node_child(route_of(exit, a)->obligations[which], "counterexample") &&
           !node_child(route_of(exit, b)->obligations[which], "counterexample");
}

/* What one entry was let off is listed apart, so that it takes nothing from what was proved of the others. */
static void add_obligation(const exit_report *exit, obligation which)
{
    const arrival *worst = NULL, *waived = NULL;
    g_autoptr(GString) excused = g_string_new(NULL);
    EACH(each, exit->account->to_user) {
        if (own_verdict(each, which) == VERDICT_WAIVED) {
            waived = each;
            g_string_append_printf(excused, "%s%s", excused->len ? ", " : "", each->from->entry->name);
        } else if (!worst || is_worse(exit, each, worst, which)) {
            worst = each;
        }
    }
    if (worst && !(waived && own_verdict(worst, which) == VERDICT_NOT_APPLICABLE)) {
        node *element = copy_obligation(exit, worst, which);
        if (waived && node_verdict(element) == VERDICT_PROVED)
            node_add_text(element, "reason", "for every entry but %s", excused->str);
    }
    if (waived)
        node_add_text(copy_obligation(exit, waived, which), "reason", "for %s", excused->str);
}

static void add_routes(const exit_report *exit, arrival_list arrivals)
{
    EACH(each, arrivals) {
        const node *reason =
            node_child(node_attach(exit->element, node_copy(route_of(exit, each)->element)), "reason");
        if (reason)
            copy_reason(exit->element, reason);
    }
}

static void add_side_entries(const exit_report *exit)
{
    const check_target *target = exit->target;
    EACH(each, exit->account->side_entries)
        place_record_source(
            target,
            node_add_text(exit->element, "reason",
                          "%s, which no entry's paths run, leads past the exit decision to %s; name it in a "
                          "profile as an [entry]",
                          target_locate(target, target->pool, each->from),
                          target_locate(target, target->pool, each->into.address)),
            each->from);
}

static void add_broken_trust(const exit_report *exit)
{
    const check_target *target = exit->target;
    EACH(each, exit->whole->broken)
        node_add_text(
            exit->element, "reason",
            each->is_slot
                ? "%s, in an interrupt from kernel mode, overwrites the frame of %s; this belies "
                  "`frame-block`"
                : "%s leaves a value of the user's in a word that the next entry takes for a pointer of "
                  "the kernel's, at %s; this belies `kernel-state`",
            target_locate(target, target->pool, each->spoilt.by),
            target_locate(target, target->pool, each->trusted.by));
    const stray_swap *swap = &exit->whole->swap;
    if (swap->at)
        place_record_source(
            target,
            node_add_text(
                exit->element, "reason",
                "%s is summarised, and leads to %s, which may leave another GS base; this belies `callees`",
                target_locate(target, target->pool, swap->summarised),
                target_locate(target, target->pool, swap->at)),
            swap->at);
}

/* For an exit that no entry from user mode reaches, and that nothing puts in doubt. */
static void explain_unreached(const exit_report *exit)
{
    const check_target *target = exit->target;
    const exit_account *account = exit->account;
    const char *reason = account->site.doubt ? account->site.doubt
                                             : "no entry reaches it; name its entry with --entry or in a "
                                               "profile, or waive it there with a reason";
    EACH(result, exit->whole->entries) {
        if (!account->site.doubt && !entry_is_finished(*result))
            reason = arena_printf(target->pool, "no entry reaches it, but %s was not followed to its end",
                                  (*result)->entry->name);
    }
    if (account->site.unmodelled)
        reason = arena_printf(target->pool,
                              "this %s can enter user mode, and is not modelled; return by IRETQ, or waive "
                              "it in a profile with a reason",
                              account->site.unmodelled);
    if (account->to_kernel.count)
        reason = "only entries from kernel mode reach it, and it pops a CS of ring 0";
    if (account->pushes_from)
        reason = arena_printf(target->pool, "it pops a CS of ring 0, which the code from %s on pushes",
                              target_locate(target, target->pool, account->pushes_from));
    if (account->to_kernel.count || account->pushes_from)
        node_set(exit->element, "returns", "kernel");
    g_autoptr(node) told = node_new("reason");
    node_set_text(told, reason);
    copy_reason(exit->element, told);
}

static void add_exit(const exit_report *exit)
{
    const exit_account *account = exit->account;
    node_set(exit->element, "instruction",
             account->site.unmodelled
                 ? account->site.unmodelled
                 : target_exit_name(exit->target, account->site.address, account->site.instruction));
    place_record(exit->target, exit->element, account->site.address, true);
    node_worsen(exit->element, account_verdict(account));
    add_side_entries(exit);
    if (account->is_belied)
        add_broken_trust(exit);
    if (account->unfinished)
        node_add_text(exit->element, "reason",
                      "the code of %s leads here too, and was not followed to its end",
                      account->unfinished->name);
    add_routes(exit, account->to_kernel);
    add_routes(exit, account->to_user);
    if (account->to_user.count) {
        node_set(exit->element, "returns", "user");
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++)
            add_obligation(exit, each);
    } else if (!account_in_doubt(account)) {
        explain_unreached(exit);
    }
    if (account->waiver) {
        node_set(exit->element, "waiver", account->waiver->head.id);
        node_set_text(node_child(exit->element, "reason"), account->waiver->head.reason);
    }
}

static void add_match(node *report, const check_target *target, const byte_match *match)
{
    node *element = node_add(report, "match");
    place_record(target, element, match->address, false);
    node_set(element, "kind", match->kind);
    g_autofree char *text = match->holder.length ? instruction_text(&match->holder) : NULL;
    if (text)
        node_set(element, "inside", text);
}

static void note_joins(node *report, const ledger *whole)
{
    const check_target *target = whole->target;
    g_autoptr(GString) joins = g_string_new(NULL);
    EACH(each, whole->side_entries) {
        if (!each->excused && !each->into.decided &&
            (each == whole->side_entries.at || each[-1].from != each->from))
            g_string_append_printf(joins, "%s%s", joins->len ? ", " : "",
                                   target_locate(target, target->pool, each->from));
    }
    if (!joins->len)
        return;
    node *element = node_add_text(report, "assumption",
                                  "this unexplored code joins before the exit decision, in a state that the "
                                  "entry's own code could have there: %s",
                                  joins->str);
    node_set(element, "id", "joins");
    node_set(element, "source", "image");
    node_set(element, "scope", "the exits that this code leads to");
}

void exits_record(node *report, const ledger *whole, const entry_report *const *reports)
{
    EACH(match, whole->sites.matches)
        add_match(report, whole->target, match);
    EACH(account, whole->accounts)
        add_exit(&(exit_report){whole, whole->target, reports, account, node_add(report, "exit")});
    note_joins(report, whole);
}
