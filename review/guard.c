#include "review/guard.h"

#include "review/effect.h"
#include "review/excess.h"

/* The entries whose frames are taken together, on each side. */
typedef struct {
    GPtrArray *of[SIDE_COUNT];
} entry_group;

static const entry_record *unfinished(const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        if (!((const entry_record *)entries->pdata[i])->finished)
            return entries->pdata[i];
    }
    return NULL;
}

static void give_up(node *element, const char *reason, effect value)
{
    node_set(element, "change", "unknown");
    node_add_text(element, "reason", "%s", reason);
    effect_set(element, value);
}

static void decide(node *element, const matching *all, const entry_group *group, solver *prover)
{
    static const char *const NAMES[2][2] = {{"same", "wider"}, {"narrower", "neither"}};
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(GHashTable) features = g_hash_table_new(g_str_hash, g_str_equal);
    meeting both = meeting_new(store, features, prover, &all->of[SIDE_NEW]->target->facts);
    GArray *exit_states[SIDE_COUNT];
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        term machines = term_truth(store, !group->of[which]->len);
        exit_states[which] = arena_array(all->pool, sizeof(fast_exit_state));
        for (guint i = 0; i < group->of[which]->len; i++) {
            const entry_record *entry = group->of[which]->pdata[i];
            machines = term_or(machines, fast_frames_move(entry->fast, store, features, exit_states[which]));
        }
        both.machines = term_and(both.machines, machines);
    }
    if (term_is_false(both.machines)) {
        give_up(element, "no setting of the features meets the assumptions of both builds", EFFECT_UNKNOWN);
        return;
    }
    bool has_more[SIDE_COUNT];
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        const answer found = excess_find(&both, exit_states[which], exit_states[!which], element);
        if (found == ANSWER_UNKNOWN) {
            give_up(element, both.reason, EFFECT_UNKNOWN);
            return;
        }
        has_more[which] = found == ANSWER_SATISFIABLE;
        if (has_more[which])
            node_set(element->last, "only", side_name(which));
    }
    node_set(element, "change", NAMES[has_more[SIDE_OLD]][has_more[SIDE_NEW]]);
    effect_set(element, EFFECT_NONE);
}

/* The <test>s of the guards that these entries pass, at the exits that both builds have. */
static GPtrArray *tests_of(const matching *all, const entry_group *group, build_side which)
{
    GPtrArray *tests = arena_pointers(all->pool);
    PAIR_EACH(exit_pair, pair, all->exits)
    {
        const node *exit = pair->of[!which] ? pair->of[which] : NULL;
        for (guint i = 0; exit && i < group->of[which]->len; i++) {
            const node *way =
                node_find(exit, "route", "entry", ((const entry_record *)group->of[which]->pdata[i])->name);
            if (way)
                g_ptr_array_extend_and_steal(tests, node_collect(way, "test"));
        }
    }
    return tests;
}

static gboolean same_text(const void *left, const void *right)
{
    return g_strcmp0(((const node *)left)->text, ((const node *)right)->text) == 0;
}

/* Where to look: the tests that only one build's guard makes. */
static void list_changed_tests(node *element, const matching *all, const entry_group *group)
{
    GPtrArray *tests[SIDE_COUNT] = {tests_of(all, group, SIDE_OLD), tests_of(all, group, SIDE_NEW)};
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        for (guint i = 0, first; i < tests[which]->len; i++) {
            const node *test = tests[which]->pdata[i];
            g_ptr_array_find_with_equal_func(tests[which], test, same_text, &first);
            if (first == i && !g_ptr_array_find_with_equal_func(tests[!which], test, same_text, NULL))
                node_set(node_attach(element, node_copy(test)), "only", side_name(which));
        }
    }
}

static bool is_unchanged(const entry_group *group)
{
    bool alike = group->of[SIDE_OLD]->len == group->of[SIDE_NEW]->len;
    for (guint i = 0; i < group->of[SIDE_OLD]->len && alike; i++) {
        const entry_record *old = group->of[SIDE_OLD]->pdata[i], *new = group->of[SIDE_NEW]->pdata[i];
        alike = fast_frames_alike(old->fast, new->fast);
    }
    return alike;
}

static void compare_group(node *element, const matching *all, const entry_group *group, solver *prover)
{
    for (build_side which = SIDE_COUNT; which-- > 0;) {
        const entry_record *entry = unfinished(group->of[which]);
        if (entry) {
            give_up(element,
                    arena_printf(all->pool, "a path from %s was not finished in the %s build", entry->name,
                                 side_name(which)),
                    which == SIDE_NEW ? EFFECT_UNKNOWN : EFFECT_NONE);
            return;
        }
    }
    if (is_unchanged(group)) {
        node_set(element, "change", "same");
        effect_set(element, EFFECT_NONE);
        return;
    }
    decide(element, all, group, prover);
    if (node_child(element, "frame"))
        list_changed_tests(element, all, group);
}

static void join(entry_group *group, const entry_pair *pair)
{
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        if (pair->of[which] && !g_ptr_array_find(group->of[which], pair->of[which], NULL))
            g_ptr_array_add(group->of[which], (void *)pair->of[which]);
    }
}

void admitted_compare(node *review, const matching *all, const solver_options *solving)
{
    g_autoptr(solver) prover = solver_new(solving);
    entry_group calls = {{arena_pointers(all->pool), arena_pointers(all->pool)}};
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        if (pair_entry(pair)->via == VIA_SYSCALL && !pair_entry(pair)->from_kernel)
            join(&calls, pair);
    }
    if (calls.of[SIDE_OLD]->len || calls.of[SIDE_NEW]->len)
        compare_group(node_add(review, "admitted"), all, &calls, prover);
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        const entry_record *old = pair->of[SIDE_OLD], *new = pair->of[SIDE_NEW];
        if (!old || !new || new->via == VIA_SYSCALL || new->from_kernel || pair->only_by_gate ||
            !(old->fast->exit_states->len || new->fast->exit_states->len))
            continue;
        entry_group own = {{arena_pointers(all->pool), arena_pointers(all->pool)}};
        join(&own, pair);
        node *element = node_add(review, "entry-admitted");
        node_set(element, "entry", new->name);
        compare_group(element, all, &own, prover);
    }
}
