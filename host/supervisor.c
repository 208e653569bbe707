#include "host/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PARENT_PIPE = 3, PATIENCE_TICKS = 400, TICK_NANOSECONDS = 5000000 };

/* Closing every descriptor cuts every parent pipe, so the handler needs no list of them. */
static void die_tidily(int number)
{
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    for (int i = 0; i < PATIENCE_TICKS; i++) {
        closefrom(PARENT_PIPE);
        if (waitpid(-1, NULL, WNOHANG) < 0)
            break;
        nanosleep(&tick, NULL);
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction tidy = {.sa_handler = die_tidily};
    sigfillset(&tidy.sa_mask);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction current;
        if (sigaction(fatal[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(fatal[i], &tidy, NULL);
    }
    /* If SIGCHLD is inherited as ignored, no child can be waited for. */
    (void)signal(SIGCHLD, SIG_DFL);
}

static void keep_only(const int streams[3], int parent_pipe)
{
    int kept[PARENT_PIPE + 1];
    for (int i = 0; i <= PARENT_PIPE; i++) {
        const int source = i == PARENT_PIPE ? parent_pipe : streams ? streams[i] : open("/dev/null", O_RDWR);
        kept[i] = fcntl(source, F_DUPFD, PARENT_PIPE + 1);
    }
    for (int i = 0; i <= PARENT_PIPE; i++)
        dup2(kept[i], i);
    closefrom(PARENT_PIPE + 1);
    fcntl(PARENT_PIPE, F_SETFD, FD_CLOEXEC);
}

bool supervisor_start(supervisor *started, supervisor_duty duty, void *context, const int streams[3],
                      GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot make a pipe: %s", g_strerror(errno));
    catch_fatal_signals();

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* Not fork(), which runs Z3's handler: that spins for ever if another thread starts a query meanwhile. */
    const pid_t process = _Fork();
    if (process == 0) {
        setsid();
        keep_only(streams, ends[0]);
        duty(PARENT_PIPE, context);
        _exit(0);
    }
    const int cause = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    if (process < 0) {
        close(ends[1]);
        return fail(error, "cannot start a process: %s", g_strerror(cause));
    }
    *started = (supervisor){.process = process, .parent_pipe = ends[1]};
    return true;
}

static void reap(pid_t process)
{
    while (waitpid(process, NULL, 0) < 0 && errno == EINTR)
        continue;
}

void supervisor_await(const supervisor *started)
{
    reap(started->process);
    close(started->parent_pipe);
}

void supervisor_dismiss(const supervisor *started)
{
    close(started->parent_pipe);
    reap(started->process);
}
