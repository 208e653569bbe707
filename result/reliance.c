#include "result/reliance.h"

#include "check/explain/place.h"
#include "check/infer/refine.h"
#include "check/proof/interference.h"
#include "check/proof/work_contract.h"

/* The system calls come first, and the hundred interrupts of a large kernel would double its time. */
enum { MOST_RETRIED = 8 };

static bool uses(const entry_result *result, const heading *head)
{
    return list_has(result->premises, head) ||
           (g_str_equal(head->section->kind, "entry") &&
            entry_matches(result->entry, ((const entry_rule *)head)->symbols));
}

/* The image's own work contracts serve any entry from user mode. */
static bool work_contract_serves(const check_target *target, const entry_result *result,
                                 const work_contract *contract)
{
    return result->advice.cut || (!result->entry->from_kernel && list_has(target->work_contracts, contract));
}

/* An event's proof takes in every entry's states. */
static bool rests_on(const ledger *whole, const entry_result *result, const heading *head)
{
    bool rests = uses(result, head);
    EACH(each, whole->contracts)
        rests |= work_contract_serves(whole->target, result, *each) && uses((*each)->proof, head);
    if (!interference_concerns(whole->target, result->entry))
        return rests;
    EACH(other, whole->entries)
        rests = rests || uses(*other, head);
    return rests;
}

static node *name_entry(node *caveat, const char *name, const entry_point *entry)
{
    node *element = node_add(caveat, name);
    node_set(element, "entry", entry->name);
    if (entry->from_kernel)
        node_set(element, "from", "kernel");
    return element;
}

static node *add_need(node *caveat, const entry_point *entry, obligation which, verdict with, verdict without)
{
    if (with >= VERDICT_UNKNOWN || without < VERDICT_UNKNOWN)
        return NULL;
    node *element = name_entry(caveat, "needed-by", entry);
    node_set(element, "obligation", obligation_id(which));
    node_set(element, "without", verdict_name(without));
    return element;
}

static void compare(node *caveat, const check_target *target, const entry_result *with,
                    const entry_result *without)
{
    for (obligation each = EXIT_OBLIGATION_COUNT; each < FIRST_GATE_OBLIGATION; each++)
        add_need(caveat, with->entry, each, entry_own_verdict(with, each), entry_own_verdict(without, each));
    EACH(owed, without->exits) {
        const exit_goals *before = entry_exit_at(with, owed->address);
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT && !with->entry->from_kernel; each++) {
            node *need =
                add_need(caveat, with->entry, each,
                         before ? entry_obligation_verdict(with, before, each) : VERDICT_NOT_APPLICABLE,
                         entry_obligation_verdict(without, owed, each));
            if (!need)
                continue;
            node_set(need, "instruction", target_exit_name(target, owed->address, owed->instruction));
            place_record(target, need, owed->address, true);
        }
    }
}

static void retry_without(node *caveat, const ledger *whole, const heading *head)
{
    g_autoptr(arena) pool = arena_new();
    profile rules = *whole->target->rules;
    rules.assumptions = (typeof(rules.assumptions)){0};
    EACH(each, whole->target->rules->assumptions) {
        if (&each->head != head)
            list_add(pool, &rules.assumptions, *each);
    }
    check_target target = *whole->target;
    target.rules = &rules;
    g_autoptr(check_worker) worker = worker_new(&target);
    unsigned count = 0;
    EACH(with, whole->entries) {
        if (!uses(*with, head) || count == MOST_RETRIED)
            continue;
        g_autoptr(entry_result) without = refine_entry(&target, worker, (*with)->entry);
        if (without->error || solver_out_of_time(worker->prover))
            break;
        compare(caveat, &target, *with, without);
        count++;
    }
    if (count)
        node_set_count(caveat, "retried", count);
}

void reliance_record(node *caveat, const ledger *whole, const heading *head)
{
    EACH(result, whole->entries) {
        if (rests_on(whole, *result, head))
            name_entry(caveat, "used-by", (*result)->entry);
    }
    if (!head->built_in && g_str_equal(head->section->kind, "assume"))
        retry_without(caveat, whole, head);
}
