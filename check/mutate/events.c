#include "check/mutate/events.h"

#include "check/infer/refine.h"
#include "check/proof/discharge.h"

static entry_result *prove_again(const check_target *target, check_worker *worker, const baseline *original)
{
    const entry_point *entry = original->result->entry;
    entry_result *result = target->is_large ? entry_prove(target, worker, entry, original->advice)
                                            : refine_entry(target, worker, entry);
    interference_survey(result);
    if (!interference_concerns(target, entry))
        entry_result_drop_segments(result);
    return result;
}

entry_result_list events_prove(arena *pool, const check_target *target, check_worker *worker,
                               baseline_list originals, uint64_t altered, run_watcher watcher)
{
    entry_result_list results = {0};
    EACH(original, originals) {
        entry_result *result = original->result;
        if (interference_concerns(target, result->entry) ||
            g_hash_table_contains(result->explored, GSIZE_TO_POINTER(altered)))
            result =
                arena_adopt(pool, prove_again(target, worker, original), (GDestroyNotify)entry_result_free);
        if (result->error)
            return (entry_result_list){0};
        list_add(pool, &results, result);
    }
    interference_prove(pool, target, results, watcher);
    return results;
}

const entry_result *events_objector(const check_target *target, entry_result_list results)
{
    const entry_result *doubter = NULL;
    EACH(each, results) {
        if (!interference_concerns(target, (*each)->entry))
            continue;
        const verdict worst = verdict_worst(entry_own_verdict(*each, OBLIGATION_NMI_SAFE),
                                            entry_own_verdict(*each, OBLIGATION_IRET_FAULT));
        if (worst == VERDICT_REFUTED)
            return *each;
        doubter = !doubter && worst == VERDICT_UNKNOWN ? *each : doubter;
    }
    return doubter;
}
