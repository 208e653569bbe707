#include "base/task.h"

struct task {
    void (*run)(void *context);
    void *context;
    GThread *thread;
    GOnce joined;
};

static void *run_task(void *given)
{
    const task *own = given;
    own->run(own->context);
    return NULL;
}

task *task_start(arena *pool, const char *name, void (*run)(void *context), void *context)
{
    task *started = ARENA_NEW(pool, task, 1);
    *started = (task){run, context, .joined = G_ONCE_INIT};
    started->thread = g_thread_new(name, run_task, started);
    return arena_adopt(pool, started, (GDestroyNotify)task_wait);
}

static void *join(void *thread)
{
    return g_thread_join(thread);
}

void task_wait(task *running)
{
    if (running)
        (void)g_once(&running->joined, join, running->thread);
}
