#include "diff/batches.h"

#include "diff/generate.h"
#include "host/progress.h"

/* Large enough to hide an emulator's start-up, which is about 0.1 s. */
enum { BATCH_CASES = 50000, DEFAULT_THREAD_LIMIT = 8 };

typedef struct {
    const campaign *plan;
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

static void run_batch(const queue *work, uint64_t batch, predictor *oracle, tally *counts, GError **error)
{
    const platform where = work->platforms[batch % work->platform_count];
    const uint64_t start = batch_start(work, batch), count = batch_start(work, batch + 1) - start;
    g_autofree replay_case *cases = g_new(replay_case, count);
    generate_cases(work->plan->seed, (uint32_t)batch, where, cases, count);
    g_autofree observation *seen = cases_run(where, cases, count, work->plan->timeout_seconds, error);
    for (size_t i = 0; seen && i < count; i++)
        tally_case(counts, oracle, where, work->first_number + start + i, &cases[i], &seen[i * WAY_COUNT]);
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
    progress_show("%s: %" PRIu64 " of %" PRIu64 " cases", emulator_name(work->platforms[0].which),
                  tally_size(work->total) - work->first_number, work->count);
    g_mutex_unlock(&work->lock);
}

static void *work_through(void *context)
{
    queue *const work = context;
    g_autoptr(predictor) oracle = predictor_new(work->plan->omitted);
    for (uint64_t batch; take_batch(work, &batch);) {
        tally counts = {0};
        g_autoptr(GError) error = NULL;
        run_batch(work, batch, oracle, &counts, &error);
        hand_in(work, &counts, error);
    }
    return NULL;
}

bool batches_run(const campaign *plan, emulator which, uint64_t count, tally *total, GError **error)
{
    queue work = {.plan = plan, .count = count, .first_number = tally_size(total), .total = total};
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
