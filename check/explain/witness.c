#include "check/explain/witness.h"

#include "check/explain/advice.h"
#include "check/explain/concretise.h"
#include "check/explain/counterexample.h"
#include "check/explain/listing.h"
#include "check/explain/replay_record.h"

/* Features off and no loop taken make the shortest story. */
static GPtrArray *plain_machine(const trial *run)
{
    GPtrArray *wishes = g_ptr_array_new();
    for (guint i = 0; i < run->features->len; i++)
        g_ptr_array_add(wishes, (void *)term_not(((const feature *)run->features->pdata[i])->value));
    term looping = term_truth(run->store, false);
    TRIAL_EACH(each, run) {
        if (each->in_loop && each->kind == EVENT_STEP && each->at->loop_end)
            looping = term_or(looping, each->path);
    }
    g_ptr_array_add(wishes, (void *)term_not(looping));
    return wishes;
}

/* A feature is needed if it had to be on, or if turning it on spoils the example. */
static void record_features(node *example, const trial *run, term condition, model *values)
{
    for (guint i = 0; i < run->features->len; i++) {
        const feature *each = run->features->pdata[i];
        const bool enabled = model_value(values, each->value);
        model_set(values, each->value, !enabled);
        const bool needed =
            enabled || (!model_value(values, condition) &&
                        trial_decide(run, term_and(condition, each->value)) == ANSWER_UNSATISFIABLE);
        model_set(values, each->value, enabled);
        if (needed && !node_find(example, "feature", "name", each->name)) {
            node *element = node_add(example, "feature");
            node_set(element, "name", each->name);
            node_set_flag(element, "enabled", enabled);
        }
    }
}

static answer record(node *parent, const char *element, trial *run, const ending *end, const breach *broken,
                     node **added)
{
    term condition = term_and(broken->when, run->facts);
    g_autoptr(GPtrArray) wishes = plain_machine(run);
    g_autoptr(model) values = NULL;
    const answer result =
        counterexample_find(run->shop->prover, &run->cpu, &end->leaving, condition, wishes, &values);
    if (result != ANSWER_SATISFIABLE)
        return result;
    lodge(run, end, condition, &values);
    *added = counterexample_record(parent, element, &run->cpu, &end->leaving, condition, values);
    node_set(*added, "entry", run->way->name);
    plan_place(run->course, *added, end->at->at->address, false);
    record_features(*added, run, broken->when, values);
    listing_record(*added, run, end, broken, values);
    run_record(*added, run, end, values);
    return result;
}

answer evidence_of_breach(node *parent, trial *run, const ending *end, const breach *broken)
{
    if (run->course->verdicts_only)
        return trial_decide(run, broken->when);
    node *example = NULL;
    const answer result = record(parent, "counterexample", run, end, broken, &example);
    if (example && broken->finding)
        plan_place(run->course, node_add_text(example, "finding", "%s", broken->finding), broken->at->address,
                   true);
    if (example)
        node_add_text(example, "advice", "%s",
                      broken->advice ? broken->advice : advice_for(run, end, broken->when));
    return result;
}

answer evidence_of_reaching(node *parent, trial *run, const ending *end)
{
    node *example = NULL;
    return record(parent, "witness", run, end, &(breach){.when = end->at->path}, &example);
}
