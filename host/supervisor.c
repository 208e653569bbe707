#include "host/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIFELINE = 3, PATIENCE_TICKS = 400, TICK_NANOSECONDS = 5000000 };

static GRWLock forking;

void guardian_hold_off(void)
{
    g_rw_lock_reader_lock(&forking);
}

void guardian_allow(void)
{
    g_rw_lock_reader_unlock(&forking);
}

/* Closing every descriptor cuts every lifeline, so the handler needs no list of them. */
static void die_tidily(int number)
{
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    for (int i = 0; i < PATIENCE_TICKS; i++) {
        closefrom(LIFELINE);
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

static void keep_only(const int streams[3], int lifeline)
{
    int kept[LIFELINE + 1];
    for (int i = 0; i <= LIFELINE; i++) {
        const int source = i == LIFELINE ? lifeline : streams ? streams[i] : open("/dev/null", O_RDWR);
        kept[i] = fcntl(source, F_DUPFD, LIFELINE + 1);
    }
    for (int i = 0; i <= LIFELINE; i++)
        dup2(kept[i], i);
    closefrom(LIFELINE + 1);
    fcntl(LIFELINE, F_SETFD, FD_CLOEXEC);
}

bool guardian_start(guardian *started, guardian_duty duty, void *context, const int streams[3],
                    GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot make a pipe: %s", g_strerror(errno));
    catch_fatal_signals();

    g_rw_lock_writer_lock(&forking);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t process = fork();
    if (process == 0) {
        setsid();
        keep_only(streams, ends[0]);
        duty(LIFELINE, context);
        _exit(0);
    }
    const int cause = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    g_rw_lock_writer_unlock(&forking);
    close(ends[0]);
    if (process < 0) {
        close(ends[1]);
        return fail(error, "cannot start a process: %s", g_strerror(cause));
    }
    *started = (guardian){.process = process, .lifeline = ends[1]};
    return true;
}

static void reap(pid_t process)
{
    while (waitpid(process, NULL, 0) < 0 && errno == EINTR)
        continue;
}

void guardian_await(const guardian *started)
{
    reap(started->process);
    close(started->lifeline);
}

void guardian_dismiss(const guardian *started)
{
    close(started->lifeline);
    reap(started->process);
}
