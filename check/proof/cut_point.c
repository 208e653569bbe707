#include "check/proof/cut_point.h"

#include "check/proof/discharge.h"
#include "check/proof/interference.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/home.h"

static bool is_reached(const entry_result *pioneer, uint64_t exit)
{
    const exit_goals *owed = entry_exit_at(pioneer, exit);
    return owed && goal_verdict(&owed->reached) == VERDICT_PROVED;
}

/* A call would hand the frame over again, and what a waiver lets off depends on the entry. */
static bool is_proved_alone(const entry_result *onward, const entry_result *pioneer)
{
    if (onward->error || entry_verdict(onward) != VERDICT_PROVED || onward->summarised.count)
        return false;
    EACH(owed, onward->exits) {
        if (!is_reached(pioneer, owed->address))
            return false;
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
            if (owed->obligations[each].waiver)
                return false;
        }
    }
    return true;
}

/* True if the assertion speaks of this pointer, or if it is one that may point anywhere in any case. */
static bool name_pointer(arena *pool, cut_point *cut, segment *seg, term root)
{
    if (term_is_constant(root) || root == seg->stack || root == seg->kernel_gs ||
        root->tags & (TAINT_USER | TAINT_FRAME))
        return true;
    EACH(each, seg->space->homes) {
        named_word name;
        if (root == home_initial_word(seg->space, each->at) && footprint_name(seg, each->at, &name))
            return word_set_find(cut->pointers, &name) || list_add(pool, &cut->pointers, name);
    }
    return false;
}

static bool record_first_state(arena *pool, cut_point *cut, segment *seg)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(cut->zeros); i++) {
        cut->zeros[i] = seg->initial->word[i]->zeros;
        cut->ones[i] = seg->initial->word[i]->ones;
    }
    GHashTableIter each;
    for (unsigned in_image = 0; in_image < 2; in_image++) {
        g_hash_table_iter_init(&each, seg->space->regions[in_image]);
        for (void *used; g_hash_table_iter_next(&each, NULL, &used);) {
            EACH(root, ((const region *)used)->roots) {
                if (!name_pointer(pool, cut, seg, *root))
                    return false;
            }
        }
    }
    return true;
}

cut_point *cut_point_prove(arena *pool, const entry_result *pioneer, uint64_t address)
{
    const segment *whole = pioneer->any_frame;
    const patch_site *site = patch_site_at(whole->target->kernel, address);
    if ((site && site->address != address) || layout_first(whole)->saved != FIELD_BIT(FIELD_COUNT) - 1 ||
        layout_first(whole)->in_block)
        return NULL;
    cut_point *cut = ARENA_NEW(pool, cut_point, 1);
    cut->layout = *layout_first(whole);
    cut->start = (entry_point){.name = target_locate(whole->target, pool, address),
                               .address = address,
                               .rule = {.via = VIA_RESUME, .result = CHOICE_NO},
                               .cut_layout = &cut->layout};
    entry_result *onward = entry_prove(whole->target, whole->worker, &cut->start, (advisor){0});
    cut->onward = arena_adopt(pool, onward, (GDestroyNotify)entry_result_free);
    const bool is_proved =
        is_proved_alone(onward, pioneer) && record_first_state(pool, cut, onward->any_frame);
    interference_survey(onward);
    entry_result_drop_segments(onward);
    return is_proved ? cut : NULL;
}

void cut_point_add_contract(arena *pool, cut_point *cut, const entry_result *pioneer,
                            const work_contract *contract)
{
    if (contract->proof && contract->keeps_rip && entry_verdict(pioneer) == VERDICT_PROVED &&
        list_has(pioneer->any_frame->entered, contract->start.address))
        list_add(pool, &cut->contracts, contract);
}
