#include "check/proof/coverage.h"

#include "check/proof/side_entry.h"
#include "exec/text/instruction_text.h"

typedef struct {
    exit_site site;
    GPtrArray *to_user, *to_kernel; /* of route_result */
    uint64_t pushes_from; /* where the instructions begin that push its frame, if it returns to itself */
} account;

typedef struct {
    const check_target *target;
    GArray *accounts;
    GArray *side_entries;
    GPtrArray *premises;
} ledger;

static account *account_of(ledger *coverage, exit_site site)
{
    for (guint i = 0; i < coverage->accounts->len; i++) {
        account *each = &g_array_index(coverage->accounts, account, i);
        if (each->site.address == site.address && each->site.instruction == site.instruction)
            return each;
    }
    const account added = {site, arena_pointers(coverage->target->pool),
                           arena_pointers(coverage->target->pool), 0};
    g_array_append_val(coverage->accounts, added);
    return &g_array_index(coverage->accounts, account, coverage->accounts->len - 1);
}

static int by_address(const void *left, const void *right)
{
    const uint64_t a = ((const account *)left)->site.address, b = ((const account *)right)->site.address;
    return (a > b) - (a < b);
}

static void add_reason(node *element, const char *text)
{
    NODE_EACH(known, element, "reason") {
        if (g_str_equal(known->text, text))
            return;
    }
    node_add_text(element, "reason", "%s", text);
}

/* What one entry was let off is listed apart, so that it takes nothing from what was proved of the others. */
static void add_obligation(node *exit, const GPtrArray *routes, obligation which, bool in_doubt)
{
    const node *worst = NULL, *waived = NULL;
    g_autoptr(GString) excused = g_string_new(NULL);
    for (guint i = 0; i < routes->len; i++) {
        const route_result *way = routes->pdata[i];
        const node *own = way->obligations[which];
        if (node_verdict(own) == VERDICT_WAIVED) {
            waived = own;
            g_string_append_printf(excused, "%s%s", excused->len ? ", " : "",
                                   node_get(way->element, "entry"));
        } else if (!worst || node_verdict(own) > node_verdict(worst)) {
            worst = own;
        }
    }
    if (worst && !(waived && node_verdict(worst) == VERDICT_NOT_APPLICABLE)) {
        node *element = node_attach(exit, node_copy(worst));
        if (in_doubt && node_verdict(element) != VERDICT_NOT_APPLICABLE)
            node_worsen(element, VERDICT_UNKNOWN);
        if (waived && node_verdict(element) == VERDICT_PROVED)
            node_add_text(element, "reason", "for every entry but %s", excused->str);
    }
    if (waived)
        node_add_text(node_attach(exit, node_copy(waived)), "reason", "for %s", excused->str);
}

static void add_routes(node *exit, const GPtrArray *routes)
{
    for (guint i = 0; i < routes->len; i++) {
        const node *way = node_attach(exit, node_copy(((const route_result *)routes->pdata[i])->element));
        node_worsen(exit, node_verdict(way));
        if (node_child(way, "reason"))
            add_reason(exit, node_child(way, "reason")->text);
    }
}

static bool has_side_side_entry(const ledger *coverage, node *exit, uint64_t address)
{
    const check_target *target = coverage->target;
    bool found = false;
    for (guint i = 0; i < coverage->side_entries->len; i++) {
        const side_entry *each = &g_array_index(coverage->side_entries, side_entry, i);
        if (each->into.exit != address || !each->into.decided || each->excused)
            continue;
        const char *from = target_locate(target, target->pool, each->from);
        node_add_text(exit, "reason",
                      "%s, which no entry's paths run, leads past the exit decision to %s; name it in a "
                      "profile as an [entry]",
                      from, target_locate(target, target->pool, each->into.address));
        node_worsen(exit, VERDICT_UNKNOWN);
        found = true;
    }
    return found;
}

static const waiver *waiver_of(const check_target *target, uint64_t address)
{
    for (guint i = 0; i < target->rules->waivers->len; i++) {
        const waiver *each = target->rules->waivers->pdata[i];
        if (!each->obligations && profile_matches(each->exits, target_symbol(target, address)))
            return each;
    }
    return NULL;
}

static void settle(const ledger *coverage, node *exit, const account *owed)
{
    const check_target *target = coverage->target;
    const bool side_side_entry = has_side_side_entry(coverage, exit, owed->site.address);
    add_routes(exit, owed->to_kernel);
    const bool in_doubt = side_side_entry || node_has(exit, "verdict", "unknown");
    add_routes(exit, owed->to_user);
    if (owed->to_user->len) {
        node_set(exit, "returns", "user");
        for (obligation each = 0; each < OBLIGATION_COUNT; each++)
            add_obligation(exit, owed->to_user, each, in_doubt);
    } else if (!in_doubt && (owed->to_kernel->len || owed->pushes_from)) {
        node_set(exit, "returns", "kernel");
        node_worsen(exit, VERDICT_PROVED);
        add_reason(exit, owed->pushes_from
                             ? arena_printf(target->pool,
                                            "it pops a CS of ring 0, which the code from %s on pushes",
                                            target_locate(target, target->pool, owed->pushes_from))
                             : "only entries from kernel mode reach it, and it pops a CS of ring 0");
    } else if (!in_doubt) {
        node_worsen(exit, VERDICT_UNKNOWN);
        add_reason(exit, owed->site.doubt ? owed->site.doubt
                                          : "no entry reaches it; name its entry with --entry or in a "
                                            "profile, or waive it there with a reason");
    }
}

static void add_exit(const ledger *coverage, node *report, const account *owed)
{
    node *exit = node_add(report, "exit");
    node_set(exit, "instruction", exit_name(owed->site.instruction));
    target_place(coverage->target, exit, owed->site.address, true);
    settle(coverage, exit, owed);
    const waiver *excuse = waiver_of(coverage->target, owed->site.address);
    if (excuse && !owed->to_user->len && node_verdict(exit) == VERDICT_UNKNOWN) {
        node_set(exit, "verdict", verdict_name(VERDICT_WAIVED));
        node_set(exit, "waiver", excuse->head.id);
        node_set_text(node_child(exit, "reason"), excuse->head.reason);
        g_ptr_array_add(coverage->premises, (void *)&excuse->head);
    }
    node_worsen(report, verdict_overall(node_verdict(exit)));
}

static void add_tail(GArray *epilogues, uint64_t from, uint64_t to, uint64_t exit)
{
    for (uint64_t address = from; address <= to; address++) {
        const epilogue_step added = {address, exit, true};
        g_array_append_val(epilogues, added);
    }
}

/* Bytes inside another instruction are an exit after all if something jumps to them, or to their prefix. */
static void add_matches(ledger *coverage, node *report, const GArray *matches)
{
    for (guint i = 0; i < matches->len; i++) {
        const byte_match *each = &g_array_index(matches, byte_match, i);
        for (guint j = 0; j < coverage->side_entries->len; j++) {
            if (g_array_index(coverage->side_entries, side_entry, j).into.exit == each->address)
                account_of(coverage, (exit_site){each->address, each->instruction, NULL});
        }
        node *element = node_add(report, "match");
        target_place(coverage->target, element, each->address, false);
        node_set(element, "kind", each->kind);
        g_autofree char *text = each->holder.decoded.length ? instruction_text(&each->holder) : NULL;
        if (text)
            node_set(element, "inside", text);
    }
}

static void note_joins(const ledger *coverage, node *report)
{
    const check_target *target = coverage->target;
    g_autoptr(GString) joins = g_string_new(NULL);
    for (guint i = 0; i < coverage->side_entries->len; i++) {
        const side_entry *each = &g_array_index(coverage->side_entries, side_entry, i);
        if (each->excused)
            g_ptr_array_add(coverage->premises, (void *)&each->excused->head);
        else if (!each->into.decided && (i == 0 || each[-1].from != each->from))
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
}

static void open_accounts(ledger *coverage, const GPtrArray *results, GArray *epilogues, GHashTable *explored)
{
    for (guint i = 0; i < results->len; i++) {
        const entry_result *result = results->pdata[i];
        for (guint j = 0; j < result->routes->len; j++) {
            route_result *way = &g_array_index(result->routes, route_result, j);
            const account *owed = account_of(coverage, (exit_site){way->address, way->instruction, NULL});
            g_ptr_array_add(result->entry->from_kernel ? owed->to_kernel : owed->to_user, way);
        }
        g_array_append_vals(epilogues, result->epilogues->data, result->epilogues->len);
        GHashTableIter each;
        g_hash_table_iter_init(&each, result->explored);
        for (void *address; g_hash_table_iter_next(&each, &address, NULL);)
            g_hash_table_add(explored, address);
    }
}

void coverage_record(node *report, const check_target *target, check_worker *worker, const site_list *sites,
                     const GPtrArray *results, GPtrArray *premises)
{
    ledger coverage = {target, arena_array(target->pool, sizeof(account)), NULL, premises};
    GArray *epilogues = arena_array(target->pool, sizeof(epilogue_step));
    GHashTable *explored = arena_table(target->pool, NULL, NULL);
    open_accounts(&coverage, results, epilogues, explored);
    for (guint i = 0; i < sites->exits->len; i++) {
        const exit_site site = g_array_index(sites->exits, exit_site, i);
        account *owed = account_of(&coverage, site);
        if (!owed->to_user->len && !owed->to_kernel->len && site.instruction == EXIT_IRETQ && !site.doubt)
            owed->pushes_from = sites_returns_to_kernel(target, worker, site.address);
        if (owed->pushes_from)
            add_tail(epilogues, owed->pushes_from + 1, site.address, site.address);
    }
    for (guint i = 0; i < sites->matches->len; i++) {
        const byte_match *each = &g_array_index(sites->matches, byte_match, i);
        const uint64_t prefix = each->instruction == EXIT_IRETQ ? each->address : each->address - 1;
        if (each->holder.decoded.length && each->holder.address <= each->address)
            add_tail(epilogues, MAX(prefix, each->holder.address + 1), each->address, each->address);
    }
    coverage.side_entries = side_entries_find(target, worker->text, epilogues, explored);
    add_matches(&coverage, report, sites->matches);
    g_array_sort(coverage.accounts, by_address);
    for (guint i = 0; i < coverage.accounts->len; i++)
        add_exit(&coverage, report, &g_array_index(coverage.accounts, account, i));
    note_joins(&coverage, report);
}
