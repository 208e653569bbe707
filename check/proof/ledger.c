#include "check/proof/ledger.h"

#include "check/proof/cut_assertion.h"
#include "check/proof/work_summary.h"

static verdict worst_of(arrival_list arrivals)
{
    verdict worst = VERDICT_PROVED;
    EACH(each, arrivals)
        worst = verdict_worst(worst, entry_exit_verdict(each->from, each->owed));
    return worst;
}

bool account_in_doubt(const exit_account *account)
{
    return account->is_belied || account->unfinished || account->side_entries.count ||
           worst_of(account->to_kernel) != VERDICT_PROVED;
}

verdict account_obligation_verdict(const exit_account *account, const arrival *by, obligation which)
{
    const verdict own = entry_obligation_verdict(by->from, by->owed, which);
    const bool is_owed = own != VERDICT_NOT_APPLICABLE && own != VERDICT_WAIVED;
    return is_owed && account_in_doubt(account) ? verdict_worst(own, VERDICT_UNKNOWN) : own;
}

verdict account_verdict(const exit_account *account)
{
    if (account->waiver)
        return VERDICT_WAIVED;
    const bool is_explained = account->to_user.count || account->to_kernel.count || account->pushes_from;
    return verdict_worst(worst_of(account->to_user),
                         is_explained && !account_in_doubt(account) ? VERDICT_PROVED : VERDICT_UNKNOWN);
}

bool ledger_has_user_exit(const ledger *whole)
{
    EACH(account, whole->accounts) {
        if (account->to_user.count)
            return true;
    }
    return false;
}

bool ledger_lacks_gates(const ledger *whole)
{
    bool is_stated = whole->target->options->entries;
    EACH(stated, whole->target->rules->entries)
        is_stated = is_stated || (stated->via == VIA_INTERRUPT && !stated->head.built_in);
    return whole->target->tables.doubt && !is_stated;
}

/* Kernel code that a profile names only serves to explain exits, which are unknown if it cannot. */
verdict ledger_verdict(const ledger *whole)
{
    verdict worst =
        ledger_has_user_exit(whole) && !ledger_lacks_gates(whole) ? VERDICT_PROVED : VERDICT_UNKNOWN;
    EACH(account, whole->accounts)
        worst = verdict_worst(worst, account_verdict(account));
    EACH(result, whole->entries) {
        if (!(*result)->entry->from_kernel || (*result)->entry->rule.via == VIA_INTERRUPT)
            worst = verdict_worst(worst, entry_verdict(*result));
    }
    return verdict_overall(worst);
}

static exit_account *account_of(ledger *whole, exit_site site)
{
    EACH(each, whole->accounts) {
        if (each->site.address == site.address && each->site.instruction == site.instruction &&
            !each->site.unmodelled == !site.unmodelled)
            return each;
    }
    return list_add(whole->target->pool, &whole->accounts, {.site = site});
}

static void enter_result(ledger *whole, const entry_result *result, exploration *explored)
{
    arena *pool = whole->target->pool;
    EACH(owed, result->exits) {
        exit_account *account =
            account_of(whole, (exit_site){.address = owed->address, .instruction = owed->instruction});
        list_add(pool, result->entry->from_kernel ? &account->to_kernel : &account->to_user, {result, owed});
    }
    EACH(step, result->epilogues)
        list_add(pool, &explored->epilogues, *step);
    EACH(call, result->summarised)
        list_add(pool, &explored->summarised, *call);
    EACH(head, result->premises)
        list_include(pool, &whole->premises, *head);
    EACH(head, result->claims)
        list_include(pool, &whole->claims, *head);
    addresses_unite(pool, &whole->unread, result->unread);
    for (const entry_result *part = result; part; part = part->onward)
        table_add_all(explored->addresses, part->explored);
}

static void enter_contracts(ledger *whole, work_contract_list contracts)
{
    EACH(each, contracts) {
        if ((*each)->proof)
            list_include(whole->target->pool, &whole->contracts, *each);
    }
}

static void guard_bytes(const ledger *whole, epilogue_list *epilogues, uint64_t from, uint64_t exit)
{
    for (uint64_t address = from; address <= exit; address++)
        list_add(whole->target->pool, epilogues, {address, exit, true});
}

/* Nothing may jump among the pushes of an exit that returns to itself, nor to bytes that only spell an exit.
 */
static void enter_sites(ledger *whole, check_worker *worker, epilogue_list *epilogues)
{
    EACH(site, whole->sites.exits) {
        if (site->is_eretu && !whole->target->has_fred) /* The premise is `no-fred`. */
            continue;
        exit_account *account = account_of(whole, *site);
        if (!account->to_user.count && !account->to_kernel.count && site->instruction == EXIT_IRETQ &&
            !site->doubt && !site->is_eretu)
            account->pushes_from = sites_returns_to_kernel(whole->target, worker, site->address);
        if (account->pushes_from)
            guard_bytes(whole, epilogues, account->pushes_from + 1, site->address);
    }
    EACH(match, whole->sites.matches) {
        const uint64_t prefix = match->instruction == EXIT_IRETQ ? match->address : match->address - 1;
        if (match->holder.length && match->holder.address <= match->address)
            guard_bytes(whole, epilogues, MAX(prefix, match->holder.address + 1), match->address);
    }
}

static void enter_side_entry(ledger *whole, const side_entry *joining)
{
    arena *pool = whole->target->pool;
    EACH(match, whole->sites.matches) {
        if (match->address == joining->into.exit)
            account_of(whole, (exit_site){.address = match->address, .instruction = match->instruction});
    }
    if (joining->excused)
        list_include(pool, &whole->premises, &joining->excused->head);
    EACH(account, whole->accounts) {
        if (account->site.address == joining->into.exit && joining->into.decided && !joining->excused)
            list_add(pool, &account->side_entries, *joining);
    }
}

static void enter_footprints(ledger *whole, entry_result_list results)
{
    arena *pool = whole->target->pool;
    word_set trusted = {0}, spoilt = {0};
    EACH(result, results) {
        EACH(word, (*result)->words.trusted)
            list_add(pool, &trusted, *word);
    }
    EACH(result, results) {
        EACH(word, (*result)->words.spoilt) {
            const named_word *use = word_set_find(trusted, word);
            if (use && !word_set_find(spoilt, word)) {
                list_add(pool, &spoilt, *word);
                list_add(pool, &whole->broken, {*word, *use, false});
            }
        }
    }
}

static void enter_overwritten_slot(ledger *whole, const named_word *changed)
{
    EACH(result, whole->entries) {
        const named_word *slot = word_set_find((*result)->words.slots, changed);
        if (slot && !whole->broken.count)
            list_add(whole->target->pool, &whole->broken, {*changed, *slot, true});
    }
}

/* What other entries owe at an exit says nothing of a path that was given up on its way there. */
static void enter_unfinished(ledger *whole, check_worker *worker, const entry_result *result)
{
    if (result->entry->from_kernel || entry_is_finished(result))
        return;
    const cfg *graph = code_cfg(worker->text, result->entry->address, false);
    EACH(account, whole->accounts) {
        if (!account->unfinished && (account->to_user.count || account->to_kernel.count) &&
            cfg_holds(graph, account->site.address) && !entry_exit_at(result, account->site.address))
            account->unfinished = result->entry;
    }
}

static int by_address(const void *left, const void *right)
{
    const exit_account *a = left, *b = right;
    return (a->site.address > b->site.address) - (a->site.address < b->site.address);
}

const ledger *ledger_of(const check_target *target, check_worker *worker, site_list sites,
                        entry_result_list entries)
{
    ledger *whole = ARENA_NEW(target->pool, ledger, 1);
    *whole = (ledger){.target = target, .entries = entries, .sites = sites};
    exploration explored = {.addresses = arena_table(target->pool, NULL, NULL)};
    EACH(head, target->waived)
        list_add(target->pool, &whole->premises, *head);
    entry_result_list results = {0};
    EACH(result, entries)
        list_add(target->pool, &results, *result);
    enter_contracts(whole, target->work_contracts);
    EACH(result, entries) {
        if ((*result)->advice.cut)
            enter_contracts(whole, (*result)->advice.cut->contracts);
    }
    EACH(each, whole->contracts)
        list_add(target->pool, &results, (entry_result *)(*each)->proof);
    EACH(result, results)
        enter_result(whole, *result, &explored);
    enter_sites(whole, worker, &explored.epilogues);
    enter_footprints(whole, results);
    EACH(result, entries) {
        EACH(word, (*result)->words.changed)
            enter_overwritten_slot(whole, word);
        enter_unfinished(whole, worker, *result);
    }
    whole->side_entries = side_entries_find(target, worker->text, &explored);
    EACH(joining, whole->side_entries)
        enter_side_entry(whole, joining);
    whole->swap = stray_swap_find(target, worker, &explored, sites.gs_writes);
    list_sort(whole->accounts, by_address);
    EACH(account, whole->accounts) {
        account->is_belied = (whole->broken.count || whole->swap.at) && account->to_user.count;
        if (!account->to_user.count && account_verdict(account) == VERDICT_UNKNOWN)
            account->waiver = target_waiver_of_exit(target, account->site.address);
        if (account->waiver)
            list_include(target->pool, &whole->premises, &account->waiver->head);
    }
    return whole;
}
