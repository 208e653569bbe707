#include "diff/batches.h"

#include "host/progress.h"

/* Large enough to hide an emulator's start-up, which is about 0.1 s. */
enum { BATCH_CASES = 50000, DEFAULT_THREAD_LIMIT = 8 };

typedef struct {
    const campaign *plan;
    batch_runner run;
    const char *noun;
    platform platforms[PLATFORM_LIMIT];
    unsigned platform_count;
    uint64_t count, batch_count, first_number;

    GMutex lock; /* over the rest */
    uint64_t next_batch;
    tally *total;
    GError *error;
} queue;

static uint64_t batch_start(const queue *work, uint64_t batch)
{
    return batch * (work->count / work->batch_count) + MIN(batch, work->count % work->batch_count);
}

static void run_batch(const queue *work, uint64_t index, tally *counts, GError **error)
{
    const uint64_t start = batch_start(work, index);
    const case_batch batch = {work->platforms[index % work->platform_count], (uint32_t)index,
                              work->first_number + start, batch_start(work, index + 1) - start};
    work->run(work->plan, &batch, counts, error);
}

static bool take_batch(queue *work, uint64_t *batch)
{
    g_mutex_lock(&work->lock);
    *batch = work->next_batch++;
    const bool taken = *batch < work->batch_count && !work->error;
    g_mutex_unlock(&work->lock);
    return taken;
}

static void hand_in(queue *work, const tally *counts, const GError *error)
{
    g_mutex_lock(&work->lock);
    if (error && !work->error)
        work->error = g_error_copy(error);
    tally_merge(work->total, counts);
    progress_show("%s: %" PRIu64 " of %" PRIu64 " %s", emulator_name(work->platforms[0].which),
                  tally_size(work->total) - work->first_number, work->count, work->noun);
    g_mutex_unlock(&work->lock);
}

static void *work_through(void *context)
{
    queue *const work = context;
    for (uint64_t batch; take_batch(work, &batch);) {
        tally counts = {0};
        g_autoptr(GError) error = NULL;
        run_batch(work, batch, &counts, &error);
        hand_in(work, &counts, error);
    }
    return NULL;
}

bool batches_run(const campaign *plan, batch_runner run, const char *noun, emulator which, uint64_t count,
                 tally *total, GError **error)
{
    queue work = {plan, run, noun, .count = count, .first_number = tally_size(total), .total = total};
    work.platform_count = emulator_platforms(which, work.platforms);
    const uint64_t rounds = (count - 1) / ((uint64_t)BATCH_CASES * work.platform_count) + 1;
    work.batch_count = MIN(count, rounds * work.platform_count);

    const uint64_t wanted = plan->threads ? plan->threads : MIN(g_get_num_processors(), DEFAULT_THREAD_LIMIT);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_mutex_init(&work.lock);
    while (threads->len < MIN(wanted, work.batch_count))
        g_ptr_array_add(threads, g_thread_new("replay", work_through, &work));
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_mutex_clear(&work.lock);
    if (work.error)
        g_propagate_error(error, work.error);
    return !work.error;
}
