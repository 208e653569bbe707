#include "check/infer/shared_exit.h"

#include "check/infer/call_plan.h"
#include "check/infer/work_loop.h"
#include "check/proof/discharge.h"

enum { ATTEMPT_LIMIT = 3 };

static bool is_label(const check_target *target, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(target->kernel, address);
    return symbol && symbol->address == address;
}

/* The labels that the entry's own code passes after its last call, in order. */
static address_list late_labels(const segment *seg)
{
    address_list labels = {0};
    SEGMENT_EACH(each, seg) {
        if (each->depth || event_is_note(each, NOTE_SUMMARISED))
            labels.count = 0;
        else if (each->kind == EVENT_STEP && is_label(seg->target, each->at->address))
            list_include(seg->pool, &labels, each->at->address);
    }
    return labels;
}

cut_point *shared_exit_find(arena *pool, const entry_result *pioneer)
{
    if (pioneer->error || entry_verdict(pioneer) != VERDICT_PROVED)
        return NULL;
    const address_list labels = late_labels(pioneer->any_frame);
    cut_point *cut = NULL;
    for (unsigned i = 0; i < MIN(labels.count, ATTEMPT_LIMIT) && !cut; i++)
        cut = cut_point_prove(pool, pioneer, labels.at[i]);
    return cut;
}

bool shared_exit_find_work(arena *pool, cut_point *cut, const entry_result *pioneer)
{
    const segment *whole = pioneer->any_frame;
    const check_target *target = whole->target;
    if (pioneer->error || entry_verdict(pioneer) != VERDICT_PROVED || !target->exit_work.count ||
        target->work_contracts.count)
        return true;
    bool has_met_loop = false;
    EACH(function, target->work_loops) {
        if (!list_has(whole->entered, *function))
            continue;
        has_met_loop = true;
        const work_contract *contract = work_loop_contract(pool, target, whole->worker, *function);
        if (contract && !work_contract_is_weak(target, contract))
            cut_point_add_contract(pool, cut, pioneer, contract);
    }
    return has_met_loop;
}

/* The code after the cut may put back what the entry has left in a word, and only a whole run would see that.
 */
static bool spoils_more(const entry_result *result, const entry_result *pioneer)
{
    EACH(word, result->words.spoilt) {
        if (!word_set_find(pioneer->words.spoilt, word))
            return true;
    }
    return false;
}

entry_result *shared_exit_prove(const check_target *target, check_worker *worker, const entry_point *entry,
                                const cut_point *cut, const entry_result *pioneer)
{
    advisor advice = call_planner(NULL);
    advice.cut = cut;
    g_autoptr(entry_result) result = entry_prove(target, worker, entry, advice);
    const bool is_proof =
        !result->error && entry_verdict(result) == VERDICT_PROVED && !spoils_more(result, pioneer);
    return is_proof ? g_steal_pointer(&result) : NULL;
}
