/* A forked helper that cleans up after this process, however it ends.
 *
 * The two are joined by a pipe, the parent pipe. The kernel closes our end when we die, even by SIGKILL, and
 * that is the supervisor's cue. On SIGINT, SIGTERM and SIGHUP we also wait for the supervisors before dying.
 */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Runs in the fork, in a session of its own, with every signal blocked and no descriptor open but the
 * parent pipe and the three standard ones. The parent pipe turns readable when the supervisor is dismissed.
 * It must not allocate or take a lock: another thread may have held it at the fork. */
typedef void (*supervisor_duty)(int parent_pipe, void *context);

typedef struct {
    pid_t process;
    int parent_pipe;
} supervisor;

/* `streams` become the supervisor's standard input, output and error; NULL means /dev/null. */
bool supervisor_start(supervisor *started, supervisor_duty duty, void *context, const int streams[3],
                      GError **error);
/* Waits until the duty ends by itself. */
void supervisor_await(const supervisor *started);
/* Cuts the parent pipe, then waits. */
void supervisor_dismiss(const supervisor *started);
