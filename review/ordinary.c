/* The path must not be the solver's whim, or two links of one kernel would differ. So everything that a
 * branch depends on gets a wish: the plainest caller, no features, and a kernel whose words are zero. */
#include "review/ordinary.h"

#include "check/obligations/fast_path.h"
#include "check/segment/formula.h"
#include "smt/term/rewrite.h"
#include "spec/x86/ordinary.h"

static void wish(GPtrArray *wishes, term condition)
{
    if (!term_is_constant(condition))
        g_ptr_array_add(wishes, (void *)condition);
}

static void wish_plain_frame(GPtrArray *wishes, const trial *run, const frame *fields)
{
    const choice via = run->way->rule.via;
    const frame plain = ordinary_example(
        &run->cpu, via == VIA_SYSCALL32 || via == VIA_SYSENTER ? EXIT_SYSRETL : EXIT_SYSRETQ);
    for (field each = FIELD_COUNT; --each > FIELD_RAX;)
        wish(wishes, term_equal(fields->word[each], plain.word[each]));
}

static void wish_quiet_kernel(GPtrArray *wishes, const trial *run, term returns)
{
    term rare = term_truth(run->store, false);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) zeros = g_ptr_array_new();
    TRIAL_EACH(each, run) {
        if (each->kind != EVENT_STEP || term_is_false(term_and(each->path, returns)))
            continue;
        if (each->at->decoded->flow == FLOW_TRAP || (each->in_loop && each->at->loop_end))
            rare = term_or(rare, each->path);
        g_autoptr(GPtrArray) variables =
            each->at->decoded->flow == FLOW_BRANCH && each->value[0] ? term_variables(each->value[0]) : NULL;
        for (guint i = 0; variables && i < variables->len; i++) {
            term word = variables->pdata[i];
            if (g_hash_table_add(seen, (void *)word))
                wish(zeros, word->width ? term_is(word, 0) : term_not(term_of_atom(word)));
        }
    }
    wish(wishes, term_not(rare));
    g_ptr_array_extend(wishes, zeros, NULL, NULL);
}

static term isolated(trial *run)
{
    const formula *stated = run->course->rules->machine.isolation;
    const heading quietly = {.optional = CHOICE_YES};
    term holds =
        stated ? names_truth(run, &quietly, stated, state_copy(run->space, run->initial), NULL) : NULL;
    return holds ? holds : term_truth(run->store, false);
}

static void gather_events(ordinary_path *path)
{
    path->events = arena_pointers(path->run->pool);
    TRIAL_EACH(each, path->run) {
        const bool counts = each->kind == EVENT_STEP || each->kind == EVENT_LOAD || each->kind == EVENT_STORE;
        if (counts && model_value(path->values, each->path))
            g_ptr_array_add(path->events, (void *)each);
    }
}

answer ordinary_find(const entry_trials *trials, isolation setting, ordinary_path *path)
{
    /* Some entries never return without an edit of the frame. */
    const bool untouched = trials->untouched && trials->untouched_routes->len;
    trial *run = untouched ? trials->untouched : trials->any_frame;
    const GPtrArray *routes = untouched ? trials->untouched_routes : trials->routes;
    term returns = term_truth(run->store, false), fast = returns;
    for (guint i = 0; i < routes->len; i++) {
        const route *way = routes->pdata[i];
        returns = term_or(returns, way->taken);
        fast = way->instruction == EXIT_IRETQ ? fast : term_or(fast, way->taken);
    }
    term chosen = setting == ISOLATION_ON ? isolated(run) : term_not(isolated(run));
    term required = term_and(term_and(returns, chosen), term_and(run->facts, fast_path_ordinary(run)));
    g_autoptr(GPtrArray) wishes = g_ptr_array_new();
    wish_plain_frame(wishes, run, &run->user);
    for (guint i = 0; i < run->features->len; i++)
        wish(wishes, term_not(((const feature *)run->features->pdata[i])->value));
    /* Where callees rewrite the frame, they are wished to leave it plain. */
    for (guint i = 0; i < routes->len && !untouched; i++) {
        ROUTE_EACH(end, (const route *)routes->pdata[i]) {
            const frame left = trial_reference(end->at->snapshot);
            wish_plain_frame(wishes, run, &left);
        }
    }
    wish(wishes, fast);
    wish_quiet_kernel(wishes, run, returns);

    *path = (ordinary_path){.run = run};
    const answer result =
        solver_prefer(run->shop->prover, required, (const term *)wishes->pdata, wishes->len, &path->values);
    if (result != ANSWER_SATISFIABLE)
        return result;
    arena_adopt(run->pool, path->values, (GDestroyNotify)model_free);
    path->exit = ending_under(routes, path->values)->leaving.instruction;
    gather_events(path);
    return result;
}
