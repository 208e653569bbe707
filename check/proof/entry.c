#include "check/proof/entry.h"

entry_result *entry_result_new(const entry_point *entry)
{
    arena *pool = arena_new();
    entry_result *result = ARENA_NEW(pool, entry_result, 1);
    *result = (entry_result){.pool = pool, .entry = entry, .explored = arena_table(pool, NULL, NULL)};
    return result;
}

void entry_result_drop_segments(entry_result *result)
{
    segment_free(g_steal_pointer(&result->any_frame));
    segment_free(g_steal_pointer(&result->untouched));
}

void entry_result_free(entry_result *result)
{
    if (!result)
        return;
    entry_result_drop_segments(result);
    g_clear_error(&result->error);
    arena_free(result->pool);
}

const exit_goals *entry_exit_at(const entry_result *result, uint64_t address)
{
    EACH(owed, result->exits) {
        if (owed->address == address)
            return owed;
    }
    return NULL;
}

bool entry_is_finished(const entry_result *result)
{
    return goal_verdict(&result->finished) == VERDICT_PROVED;
}

static verdict of_exploration(const entry_result *result, const exit_goals *owed)
{
    return verdict_worst(goal_verdict(&result->finished), goal_verdict(&owed->reached));
}

verdict entry_obligation_verdict(const entry_result *result, const exit_goals *owed, obligation which)
{
    const verdict own = goal_verdict(&owed->obligations[which]);
    return own == VERDICT_NOT_APPLICABLE ? own : verdict_worst(own, of_exploration(result, owed));
}

const goal *entry_own_goal(const entry_result *result, obligation which)
{
    return &result->own[which - EXIT_OBLIGATION_COUNT];
}

verdict entry_own_verdict(const entry_result *result, obligation which)
{
    const verdict own = goal_verdict(entry_own_goal(result, which));
    return own == VERDICT_NOT_APPLICABLE ? own : verdict_worst(own, goal_verdict(&result->finished));
}

verdict entry_exit_verdict(const entry_result *result, const exit_goals *owed)
{
    verdict worst = of_exploration(result, owed);
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++)
        worst = verdict_worst(worst, goal_verdict(&owed->obligations[each]));
    return verdict_overall(worst);
}

verdict entry_verdict(const entry_result *result)
{
    verdict worst = goal_verdict(&result->finished);
    EACH(owed, result->exits)
        worst = verdict_worst(worst, entry_exit_verdict(result, owed));
    for (obligation each = EXIT_OBLIGATION_COUNT; each < OBLIGATION_COUNT; each++)
        worst = verdict_overall(verdict_worst(worst, entry_own_verdict(result, each)));
    if (result->exits.count || worst != VERDICT_PROVED)
        return worst;
    const bool may_not_return = result->entry->rule.via == VIA_INTERRUPT || result->entry->from_kernel;
    if (result->entry->is_resumed && entry_own_verdict(result, OBLIGATION_ENTRY_FRAME) == VERDICT_PROVED)
        return VERDICT_PROVED;
    return may_not_return ? VERDICT_NOT_APPLICABLE : VERDICT_UNKNOWN;
}

bool entry_refutes(const entry_result *result, obligation first, obligation last)
{
    EACH(owed, result->exits) {
        for (obligation each = first; each <= last; each++) {
            if (goal_verdict(&owed->obligations[each]) == VERDICT_REFUTED)
                return true;
        }
    }
    return false;
}
