#include "check/segment/segment.h"

#include "check/proof/entry_state.h"
#include "check/proof/monitor.h"
#include "check/segment/formula.h"

enum { DEFAULT_MAX_STEPS = 200000, PROBE_MAX_STEPS = 20000 };

const event *trial_event(const trial *run, guint index)
{
    return (const event *)(void *)run->explored.log->data + index;
}

term trial_variable(const trial *run, unsigned width, const char *name, origin source)
{
    return term_variable(run->store, width, name, source);
}

term trial_word(const trial *run, uint64_t value)
{
    return term_constant(run->store, 64, value);
}

term trial_switch(trial *run, const patch_switch *selector, bool in_code)
{
    feature *found = NULL;
    for (guint i = 0; i < run->features->len && !found; i++) {
        feature *each = run->features->pdata[i];
        if (each->selector.number == selector->number && each->selector.is_feature == selector->is_feature)
            found = each;
    }
    if (!found) {
        found = ARENA_NEW(run->pool, feature, 1);
        found->selector = *selector;
        found->name = names_of_switch(run->course, run->pool, selector);
        found->value = trial_variable(run, 0, found->name, ORIGIN_MACHINE);
        g_ptr_array_add(run->features, found);
    }
    found->in_code |= in_code;
    return found->value;
}

frame trial_reference(const state *now)
{
    frame fields;
    for (field each = 0; each < FIELD_COUNT; each++)
        fields.word[each] = now->word[GHOST_REFERENCE + each];
    return fields;
}

void trial_rely_on(trial *run, const heading *head)
{
    if (!g_ptr_array_find(run->relied, head, NULL))
        g_ptr_array_add(run->relied, (void *)head);
}

bool trial_applies(const trial *run, word_list entries)
{
    return !entries || profile_matches(entries, run->way->name);
}

void trial_assume(trial *run, term path, const frame *fields)
{
    const GPtrArray *all = run->course->rules->assumptions;
    for (guint i = 0; i < all->len; i++) {
        const named_value *stated = all->pdata[i];
        if (run->way->from_kernel && !stated->entries)
            continue;
        term holds = trial_applies(run, stated->entries)
                         ? names_truth(run, &stated->head, stated->value, NULL, fields)
                         : NULL;
        if (holds && !term_is_true(holds)) {
            run->facts = term_and(run->facts, term_implies(path, holds));
            trial_rely_on(run, &stated->head);
        }
    }
}

answer trial_decide(const trial *run, term condition)
{
    return solver_decide(run->shop->prover, term_and(condition, run->facts), NULL);
}

static term leaf_is(term value, term wanted, GHashTable *done)
{
    if (value == wanted || value->op != OP_ITE)
        return term_truth(value->store, value == wanted);
    term result = g_hash_table_lookup(done, value);
    if (!result) {
        result = term_ite(value->operand[0], leaf_is(value->operand[1], wanted, done),
                          leaf_is(value->operand[2], wanted, done));
        g_hash_table_insert(done, (void *)value, (void *)result);
    }
    return result;
}

term trial_is(term value, term wanted)
{
    g_autoptr(GHashTable) done = value->op == OP_ITE ? g_hash_table_new(NULL, NULL) : NULL;
    return leaf_is(value, wanted, done);
}

static trial *run_once(const plan *course, workshop *shop, const way_in *way, trial_mode mode,
                       refinement *entered)
{
    arena *pool = arena_new();
    trial *run = ARENA_NEW(pool, trial, 1);
    *run =
        (trial){.course = course, .shop = shop, .way = way, .mode = mode, .entered = entered, .pool = pool};
    run->store = arena_adopt(pool, term_store_new(), (GDestroyNotify)term_store_free);
    run->space = space_new(pool, course->kernel, run->store);
    run->space->prover = shop->prover;
    run->facts = term_truth(run->store, true);
    run->features = arena_pointers(pool);
    run->outputs = arena_table(pool, NULL, NULL);
    run->treatments = arena_table(pool, g_str_hash, g_str_equal);
    run->leavers = arena_pointers(pool);
    run->borrowers = arena_pointers(pool);
    run->relied = arena_pointers(pool);
    const uint64_t max_steps = course->options->max_steps ? course->options->max_steps : DEFAULT_MAX_STEPS;
    run->explored = (explorer){
        .text = shop->text,
        .space = run->space,
        .prover = shop->prover,
        .watcher = watch_observer(run),
        .max_steps = mode == TRIAL_PROBE ? PROBE_MAX_STEPS : max_steps,
        .guesses = mode == TRIAL_PROBE,
        .log = arena_array(pool, sizeof(event)),
    };
    run->initial = arrival_state(run);
    if (!run->error)
        explore(&run->explored, state_copy(run->space, run->initial), way->address);
    return run;
}

trial *trial_run(const plan *course, workshop *shop, const way_in *way, trial_mode mode, refinement *entered)
{
    trial *run = run_once(course, shop, way, mode, entered);
    while (run->explored.stale && !run->error) {
        trial_free(run);
        run = run_once(course, shop, way, mode, entered);
    }
    return run;
}

void trial_free(trial *run)
{
    if (!run)
        return;
    g_clear_error(&run->error);
    arena_free(run->pool);
}
