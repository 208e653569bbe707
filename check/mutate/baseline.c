#include "check/mutate/baseline.h"

#include "check/infer/refine.h"
#include "check/mutate/mutation_scope.h"
#include "check/mutate/way_in.h"
#include "check/proof/discharge.h"
#include "exec/abstract/callee_effects.h"

typedef struct {
    advisor advice;
    field_set spare;
} scrambler;

static void sort_addresses(baseline *original, const segment *seg)
{
    g_autofree term *ahead = way_in_conditions(seg);
    term handed_over = segment_truth(seg, false);
    SEGMENT_EACH(each, seg) {
        if (way_in_ends(each))
            handed_over = term_or(handed_over, each->path);
        if (each->kind != EVENT_STEP)
            continue;
        if (ahead[each - seg->explored.log.at])
            g_hash_table_add(original->way_in, GSIZE_TO_POINTER(each->at->address));
        if (term_may_meet(each->path, handed_over))
            g_hash_table_add(original->later, GSIZE_TO_POINTER(each->at->address));
    }
}

/* A guess: all but the pointers into the stack, and what the entry has worked out for its own way back. */
static field_set likely_spare(const segment *seg)
{
    field_set spare = FIELD_BIT(FIELD_RIP) - 1;
    SEGMENT_EACH(each, seg) {
        const term *word = way_in_ends(each) ? each->snapshot->word : NULL;
        for (field which = 0; word && which < FIELD_RIP; which++) {
            const bool is_idle = CALLER_SAVED & FIELD_BIT(which) || term_is_constant(word[which]) ||
                                 word[which] == seg->user.word[which];
            if (!is_idle ||
                place_of(seg->space, word[which]).where == place_of(seg->space, word[FIELD_RSP]).where)
                spare &= ~FIELD_BIT(which);
        }
    }
    return spare;
}

/* Both origins at once are the worst that a value can have. */
static call_plan scramble(void *context, segment *seg, state *now, const call_site *call)
{
    const scrambler *own = context;
    call_plan plan;
    if (!way_in_plan_call(own->advice, seg, now, call, &plan))
        return plan;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (own->spare & FIELD_BIT(each))
            now->word[each] = segment_variable(seg, 64, "spare", TAINT_USER | TAINT_KERNEL);
    }
    for (cpu_register each = CPU_CF; each <= CPU_OF; each++)
        now->word[each] = segment_variable(seg, 1, "flag", TAINT_USER | TAINT_KERNEL);
    return plan;
}

/* One proof with anything in these registers stands for every mutant that changes only them. */
static field_set proved_spare(const baseline *original, const check_target *target, check_worker *worker)
{
    scrambler own = {original->advice, likely_spare(original->result->any_frame)};
    g_autoptr(entry_result) result = entry_prove(target, worker, original->result->entry,
                                                 (advisor){.plan_call = scramble, .context = &own});
    const bool holds = !result->error && entry_verdict(result) == entry_verdict(original->result) &&
                       result->exits.count == original->result->exits.count;
    return holds ? own.spare : 0;
}

baseline baseline_of(arena *pool, const check_target *target, check_worker *worker, const entry_point *entry)
{
    entry_result *result =
        arena_adopt(pool, refine_entry(target, worker, entry), (GDestroyNotify)entry_result_free);
    baseline original = {result, result->any_frame->advice, arena_table(pool, NULL, NULL),
                         .later = arena_table(pool, NULL, NULL),
                         .after_calls = arena_table(pool, NULL, NULL)};
    if (!result->error)
        mutation_scope_add_after_calls(original.after_calls, result->any_frame);
    if (result->error || entry->rule.via == VIA_RESUME ||
        verdict_overall(entry_verdict(result)) != VERDICT_PROVED)
        return original;
    sort_addresses(&original, result->any_frame);
    if (g_hash_table_size(original.way_in))
        original.spare = proved_spare(&original, target, worker);
    return original;
}

bool baseline_can_tell(const baseline *original)
{
    return g_hash_table_size(original->way_in) ||
           (original->result->exits.count && entry_verdict(original->result) == VERDICT_PROVED);
}
