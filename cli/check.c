/* `exitproof check`: one image, or many. */
#include "cli/check.h"

#include "cli/memory.h"
#include "diff/confirm.h"
#include "host/progress.h"
#include "smt/solver/engine.h"

#include <malloc.h>
#include <sys/stat.h>

typedef struct {
    const options *given;
    const char *path;
    unsigned number;
    node *result;
    GError *error;
} job;

check_options command_check_options(const options *given)
{
    return (check_options){given->profile, given->entries, given->solving,    given->max_steps,
                           given->mutate,  given->jobs,    given->time_limit, false};
}

bool command_is_brief(const options *given)
{
    return !given->xml && !given->html && !given->verbose && !given->replay;
}

static node *check_file(const char *path, const char *map, check_options settings, GError **error)
{
    /* Reading a large file leaves a core free, and a small kernel may never need Z3. */
    enum { LARGE_FILE = 1 << 20 };
    struct stat status;
    g_autoptr(engine_stock) stock =
        stat(path, &status) == 0 && status.st_size > LARGE_FILE ? engine_stock_new(CHECK_THREADS) : NULL;
    settings.solving.stock = stock;
    g_autoptr(image) kernel = image_open(path, map, error);
    return kernel ? check_image(kernel, &settings, error) : NULL;
}

static void run_job(void *opaque, void *unused G_GNUC_UNUSED)
{
    job *own = opaque;
    check_options settings = command_check_options(own->given);
    settings.is_brief = command_is_brief(own->given);
    progress_show("image %u of %u: reading %s", own->number, own->given->argument_count, own->path);
    own->result = check_file(own->path, own->given->map, settings, &own->error);
    /* glibc keeps freed memory in the arena of the thread that took it, and the next image's threads may be
     * given other arenas. */
    if (own->number < own->given->argument_count)
        malloc_trim(0);
}

static node *unreadable(const job *failed)
{
    node *element = node_new("image");
    node_set(element, "file", failed->path);
    node_set(element, "error", failed->error->message);
    node_worsen(element, VERDICT_UNKNOWN);
    return element;
}

/* A proof does not stand on a model that an emulator has contradicted. */
static bool replay_examples(const options *given, node *report, GError **error)
{
    if (!confirm_report(report, given->emulator, error))
        return false;
    NODE_EACH(each, report, "image") {
        if (confirm_contradicted(each))
            node_worsen(each, VERDICT_UNKNOWN);
    }
    confirm_summarise(report, node_add(report, "emulation"));
    if (confirm_contradicted(report))
        node_worsen(report, VERDICT_REFUTED);
    return true;
}

bool command_check(const options *given, node *report, GError **error)
{
    const unsigned count = given->argument_count;
    if (given->map && count > 1)
        return fail(error, "--map belongs to one image, and %u were given", count);
    if (count == 1)
        memory_use_huge_pages();
    g_autofree job *jobs = g_new0(job, count);
    GThreadPool *workers = g_thread_pool_new(run_job, NULL, (int)CLAMP(given->jobs, 1, count), FALSE, NULL);
    for (unsigned i = 0; i < count; i++) {
        jobs[i] = (job){.given = given, .path = given->arguments[i], .number = i + 1};
        g_thread_pool_push(workers, &jobs[i], NULL);
    }
    g_thread_pool_free(workers, FALSE, TRUE);

    if (count == 1 && jobs[0].error) {
        g_propagate_error(error, jobs[0].error);
        return false;
    }
    for (unsigned i = 0; i < count; i++) {
        node_worsen(report,
                    node_verdict(node_attach(report, jobs[i].error ? unreadable(&jobs[i]) : jobs[i].result)));
        g_clear_error(&jobs[i].error);
    }
    return !given->replay || replay_examples(given, report, error);
}
