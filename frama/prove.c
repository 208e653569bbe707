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

static bool fits_signature(arena *pool, const tree *code, const proof *goal)
{
    const item *subject = tree_function(code, subject_of(goal));
    return !goal->returns ||
           (subject && pattern_find(arena_printf(pool, "^[^(]*\\b%s\\b", goal->returns), subject->text));
}

static bool add_jobs(arena *pool, GArray *jobs, const tree *code, GError **error)
{
    const char *previous = "";
    for (const proof *goal = code->plan->proofs; subject_of(goal); goal++) {
        if (g_str_equal(subject_of(goal), previous) || !fits_signature(pool, code, goal))
            continue;
        previous = subject_of(goal);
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

bool frama_prove(node *hooks, const suite *plan, const char *folder, wp_options options, unsigned jobs,
                 GError **error)
{
    g_autoptr(arena) pool = arena_new();
    const tree *code = tree_read(pool, plan, folder, error);
    const wp_tools *tools = code ? wp_find_tools(pool, options, error) : NULL;
    GArray *work = arena_array(pool, sizeof(job));
    if (!tools || !add_jobs(pool, work, code, error))
        return false;
    run_jobs(work, tools, jobs);
    node_set(hooks, "tools", tools->versions);
    assume_conditions(hooks, plan->conditions);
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
