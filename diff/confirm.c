#include "diff/confirm.h"

#include "diff/classify_example.h"
#include "diff/classify_experiment.h"
#include "diff/confirm_entry.h"
#include "diff/probe.h"

/* As many runs of the largest size as fit in the guest's memory. */
enum { GROUP_LIMIT = 64, EXPERIMENT_LIMIT = 32 };

static const char *const RESULT_NAMES[REPLAY_RESULT_COUNT] = {"confirmed", "cannot-show", "contradicted"};

static void record(node *element, emulator which, example_class decided)
{
    node *const replay = node_add(element, "replay");
    node_set(replay, "emulator", emulator_name(which));
    node_set(replay, "result", RESULT_NAMES[decided.result]);
    if (decided.note)
        node_set(replay, "note", decided.note);
}

/* One start of the emulator for the group's trials, and one for its runs. */
static bool replay_group(arena *pool, platform where, example *const *group, size_t count, GError **error)
{
    g_autoptr(GArray) cases = g_array_new(false, false, sizeof(replay_case));
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(cases, group[i]->cases, RUN_PROBES);
        if (group[i]->run)
            g_ptr_array_add(runs, group[i]->run);
    }
    g_autofree observation *seen = probe_with_cases(&where, (replay_case *)cases->data, cases->len, 0, error);
    g_autofree run_result *results = seen && runs->len ? runs_perform(where, runs, error) : NULL;
    if (!seen || (runs->len && !results))
        return false;

    g_autoptr(predictor) oracle = predictor_new(0);
    const run_result *next = results;
    for (size_t i = 0; i < count; i++)
        record(group[i]->element, where.which,
               classify_example(pool, oracle, where, group[i], &seen[i * RUN_PROBES * WAY_COUNT],
                                group[i]->run ? next++ : NULL));
    return true;
}

static bool replay_on(arena *pool, platform where, const GPtrArray *examples, GError **error)
{
    GPtrArray *const runnable = arena_pointers(pool);
    for (guint i = 0; i < examples->len; i++) {
        const platform nearest = example_platform(examples->pdata[i], where.which);
        if (nearest.amd != where.amd || nearest.la57 != where.la57)
            continue;
        const char *const obstacle = example_obstacle(examples->pdata[i], where);
        if (obstacle)
            record(((example *)examples->pdata[i])->element, where.which,
                   (example_class){REPLAY_CANNOT_SHOW, obstacle});
        else
            g_ptr_array_add(runnable, examples->pdata[i]);
    }
    for (guint i = 0; i < runnable->len; i += GROUP_LIMIT)
        if (!replay_group(pool, where, (example *const *)&runnable->pdata[i],
                          MIN(GROUP_LIMIT, runnable->len - i), error))
            return false;
    return true;
}

static bool is_of_fred(const node *element)
{
    return node_has(element, "instruction", "eretu") || node_has(element, "instruction", "erets");
}

static bool read_examples(arena *pool, node *report, const char *name, GPtrArray *examples, GError **error)
{
    g_autoptr(GPtrArray) elements = node_collect(report, name);
    for (guint i = 0; i < elements->len; i++) {
        for (node *stale; (stale = node_child(elements->pdata[i], "replay"));)
            node_remove(stale);
        if (is_entry_example(elements->pdata[i]) || is_of_fred(elements->pdata[i]))
            continue;
        example *const given = example_read(pool, elements->pdata[i], error);
        if (!given)
            return false;
        g_ptr_array_add(examples, given);
    }
    return true;
}

static bool replay_entries(arena *pool, node *report, emulator which, GError **error)
{
    g_autoptr(GPtrArray) elements = node_collect(report, "counterexample");
    for (guint i = 0; i < elements->len; i++) {
        example_class decided = {REPLAY_CANNOT_SHOW, "no emulator runs FRED"};
        const bool is_entry = is_entry_example(elements->pdata[i]);
        if (is_entry && !confirm_entry(pool, which, elements->pdata[i], &decided, error))
            return false;
        if (is_entry || is_of_fred(elements->pdata[i]))
            record(elements->pdata[i], which, decided);
    }
    return true;
}

/* An experiment has the last word, unless the example's run was contradicted. */
static void revise(const experiment *given, emulator which, example_class decided)
{
    node *const element = given->element->parent;
    node *const earlier = node_find(element, "replay", "emulator", emulator_name(which));
    if (earlier && node_has(earlier, "result", RESULT_NAMES[REPLAY_CONTRADICTED]))
        return;
    if (earlier)
        node_remove(earlier);
    record(element, which, decided);
}

static bool replay_experiments(arena *pool, platform where, const GPtrArray *experiments, GError **error)
{
    GPtrArray *const runnable = arena_pointers(pool);
    for (guint i = 0; i < experiments->len; i++) {
        const experiment *const given = experiments->pdata[i];
        const platform nearest = entry_platform(given->element->parent, where.which);
        if (nearest.amd != where.amd || nearest.la57 != where.la57)
            continue;
        const char *const obstacle = experiment_obstacle(given, where);
        if (obstacle)
            revise(given, where.which, (example_class){REPLAY_CANNOT_SHOW, obstacle});
        else
            g_ptr_array_add(runnable, experiments->pdata[i]);
    }
    for (guint first = 0; first < runnable->len; first += EXPERIMENT_LIMIT) {
        experiment *const *const group = (experiment *const *)&runnable->pdata[first];
        const size_t count = MIN(EXPERIMENT_LIMIT, runnable->len - first);
        g_autofree experiment_result *results = experiments_perform(where, group, count, error);
        if (!results)
            return false;
        for (size_t i = 0; i < count; i++)
            revise(group[i], where.which, classify_experiment(pool, group[i], &results[i]));
    }
    return true;
}

static bool read_experiments(arena *pool, const node *report, GPtrArray *experiments, GError **error)
{
    g_autoptr(GPtrArray) elements = node_collect(report, "experiment");
    for (guint i = 0; i < elements->len; i++) {
        experiment *const given = experiment_read(pool, elements->pdata[i], error);
        if (!given)
            return false;
        if (!is_of_fred(given->element->parent))
            g_ptr_array_add(experiments, given);
    }
    return true;
}

bool confirm_report(node *report, const char *emulator_choice, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    GPtrArray *const examples = arena_pointers(pool), *const experiments = arena_pointers(pool);
    emulator_set chosen;
    if (!emulator_choose(emulator_choice, &chosen, error) ||
        !read_examples(pool, report, "counterexample", examples, error) ||
        !read_examples(pool, report, "witness", examples, error) ||
        !read_experiments(pool, report, experiments, error))
        return false;
    for (emulator which = 0; which < EMULATOR_COUNT; which++) {
        platform platforms[PLATFORM_LIMIT];
        const unsigned count = chosen & EMULATOR_BIT(which) ? emulator_platforms(which, platforms) : 0;
        for (unsigned i = 0; i < count; i++)
            if (!replay_on(pool, platforms[i], examples, error))
                return false;
        if (count && !replay_entries(pool, report, which, error))
            return false;
        for (unsigned i = 0; i < count; i++)
            if (!replay_experiments(pool, platforms[i], experiments, error))
                return false;
    }
    return true;
}

/* `name` is an emulator's, or NULL for any. */
static unsigned count_replays(const node *root, const char *name, replay_result result)
{
    g_autoptr(GPtrArray) replays = node_collect(root, "replay");
    unsigned count = 0;
    for (guint i = 0; i < replays->len; i++)
        count += (!name || node_has(replays->pdata[i], "emulator", name)) &&
                 node_has(replays->pdata[i], "result", RESULT_NAMES[result]);
    return count;
}

bool confirm_contradicted(const node *root)
{
    return count_replays(root, NULL, REPLAY_CONTRADICTED) > 0;
}

void confirm_summarise(const node *root, node *emulation)
{
    node_worsen(emulation, VERDICT_NOT_APPLICABLE);
    for (emulator which = 0; which < EMULATOR_COUNT; which++) {
        g_autoptr(node) counts = node_new("confirmation");
        node_set(counts, "emulator", emulator_name(which));
        unsigned total = 0;
        for (replay_result result = 0; result < REPLAY_RESULT_COUNT; result++) {
            const unsigned count = count_replays(root, emulator_name(which), result);
            node_set_count(counts, RESULT_NAMES[result], count);
            total += count;
        }
        if (total) {
            node_attach(emulation, g_steal_pointer(&counts));
            node_worsen(emulation, confirm_contradicted(root) ? VERDICT_REFUTED : VERDICT_PROVED);
        }
    }
}
