#include "frama/prove.h"

#include "frama/source/pattern.h"
#include "frama/wp/judge.h"
#include "host/progress.h"

typedef struct {
    unit *part;
    wp_output output;
    GError *error;
} job;

typedef struct {
    const wp_tools *tools;
    int total, finished;
} batch;

static const char *subject_of(const proof *goal)
{
    return goal->functions[0].name;
}

static bool fits(const tree *code, const probe *when)
{
    const item *function = tree_function(code, when->function);
    return function && pattern_find(when->pattern, function->text);
}

/* Picks one of the alternatives that start at *next, and moves past them all. */
static const proof *choose_proof(const tree *code, const proof **next)
{
    const proof *chosen = *next;
    while (chosen->when.function && !fits(code, &chosen->when))
        chosen++;
    while ((*next)->when.function)
        ++*next;
    ++*next;
    return chosen;
}

static bool is_compiled(const tree *code, const proof *goal)
{
    return !goal->needs || !code->config || settings_value(code->config, goal->needs);
}

static bool add_jobs(arena *pool, node *hooks, GArray *jobs, const tree *code, GError **error)
{
    for (const proof *rest = code->plan->proofs; subject_of(rest);) {
        const proof *goal = choose_proof(code, &rest);
        if (!is_compiled(code, goal)) {
            node *absent = node_add(hooks, "not-compiled");
            node_set(absent, "name", subject_of(goal));
            node_set(absent, "needs", goal->needs);
            continue;
        }
        arena *own = arena_adopt(pool, arena_new(), (GDestroyNotify)arena_free);
        const job next = {.part = unit_make(own, code, goal, error)};
        if (!next.part)
            return false;
        g_array_append_val(jobs, next);
    }
    return true;
}

static void run_job(void *data, void *context)
{
    job *work = data;
    batch *all = context;
    if (work->part->text)
        wp_run(all->tools, work->part, &work->output, &work->error);
    progress_show("Frama-C: %d of %d proofs done (%s)", g_atomic_int_add(&all->finished, 1) + 1, all->total,
                  subject_of(work->part->goal));
}

static void run_jobs(GArray *jobs, const wp_tools *tools, unsigned at_once)
{
    batch all = {.tools = tools, .total = (int)jobs->len};
    progress_show("Frama-C: 0 of %d proofs done", all.total);
    GThreadPool *threads =
        g_thread_pool_new(run_job, &all, (int)(at_once ? at_once : g_get_num_processors()), false, NULL);
    for (unsigned i = 0; i < jobs->len; i++)
        g_thread_pool_push(threads, &g_array_index(jobs, job, i), NULL);
    g_thread_pool_free(threads, false, true);
    progress_clear();
}

static void assume(node *hooks, const char *id, const char *source, const char *text)
{
    NODE_EACH(each, hooks, "assumption")
        if (node_has(each, "id", id) && g_str_equal(each->text, text))
            return;
    node *assumption = node_add_text(hooks, "assumption", "%s", text);
    node_set(assumption, "id", id);
    node_set(assumption, "source", source);
    node_set(assumption, "scope", "the contracts of the functions that are listed");
}

static void assume_conditions(node *hooks, const side_condition *const *conditions)
{
    for (; *conditions; conditions++)
        assume(hooks, (*conditions)->id, "standing", (*conditions)->text);
}

static void add_results(node *hooks, job *done)
{
    assume_conditions(hooks, done->part->goal->conditions);
    for (unsigned i = 0; i < done->part->trusted->len; i++) {
        const item *trusted = done->part->trusted->pdata[i];
        assume(hooks, trusted->name, "built-in", trusted->comment);
    }
    judge_unit(hooks, done->part, done->part->text ? &done->output : NULL);
}

bool frama_prove(node *hooks, const tree *code, wp_options options, unsigned jobs, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    const wp_tools *tools = wp_find_tools(pool, options, error);
    GArray *work = arena_array(pool, sizeof(job));
    if (!tools || !add_jobs(pool, hooks, work, code, error))
        return false;
    run_jobs(work, tools, jobs);
    node_set(hooks, "tools", tools->versions);
    if (code->plan->configurable)
        assume_conditions(hooks, (const side_condition *const[]){
                                     code->config ? &GIVEN_CONFIGURATION : &USUAL_CONFIGURATION, NULL});
    assume_conditions(hooks, code->plan->conditions);
    bool ran = true;
    for (unsigned i = 0; i < work->len; i++) {
        job *done = &g_array_index(work, job, i);
        if (done->error && ran)
            ran = fail(error, "%s", done->error->message);
        g_clear_error(&done->error);
        if (ran)
            add_results(hooks, done);
    }
    return ran;
}
