/* Work that runs on a thread of its own, until its result is needed. */
#pragma once

#include "base/arena.h"

typedef struct task task;

/* The arena waits for it before it frees anything that it was given earlier. */
task *task_start(arena *pool, const char *name, void (*run)(void *context), void *context);
/* Any thread may wait, any number of times. NULL stands for a task that has ended. */
void task_wait(task *running);
