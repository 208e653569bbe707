/* A forked helper that cleans up after this process, however it ends.
 *
 * The two are joined by a pipe, the lifeline. The kernel closes our end when we die, even by SIGKILL, and
 * that is the guardian's cue. On SIGINT, SIGTERM and SIGHUP we also wait for the guardians before dying. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Runs in the fork, in a session of its own, with every signal blocked and no descriptor open but the
 * lifeline and the three standard ones. The lifeline turns readable when the guardian is dismissed. */
typedef void (*guardian_duty)(int lifeline, void *context);

typedef struct {
    pid_t process;
    int lifeline;
} guardian;

/* `streams` become the guardian's standard input, output and error; NULL means /dev/null. */
bool guardian_start(guardian *started, guardian_duty duty, void *context, const int streams[3],
                    GError **error);
/* No thread forks between these two, and never two at once. Before a fork Z3 collects its timer threads, and
 * spins for ever if another thread takes one meanwhile. */
void guardian_hold_off(void);
void guardian_allow(void);
/* Waits until the duty ends by itself. */
void guardian_await(const guardian *started);
/* Cuts the lifeline, then waits. */
void guardian_dismiss(const guardian *started);
