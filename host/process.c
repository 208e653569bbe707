#include "host/process.h"

#include "host/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, SIGNAL_STATUS = 128 };

/* Lives in memory that is shared with the supervisor, which fills in the second half. */
typedef struct {
    const process_request *request;
    const char *path;
    char **environment;
    int start_errno, status;
    bool timed_out;
} job;

static void become_program(job *work)
{
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    if (!work->request->folder || chdir(work->request->folder) == 0)
        execve(work->path, (char *const *)work->request->argv, work->environment);
    work->start_errno = errno;
    _exit(1);
}

/* Leaves the child unreaped, so that its id cannot be reused before its group is killed. */
static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Returns when the child ends, the parent pipe is cut or time is up; false for the last. */
static bool watch(pid_t child, int parent_pipe, unsigned seconds)
{
    sigset_t deaths;
    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    struct pollfd events[] = {{parent_pipe, POLLIN, 0}, {signalfd(-1, &deaths, SFD_NONBLOCK), POLLIN, 0}};
    const gint64 deadline = seconds ? g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND : G_MAXINT64;
    while (!has_ended(child) && !events[0].revents) {
        const gint64 left = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
        if (left <= 0)
            return false;
        poll(events, G_N_ELEMENTS(events), (int)MIN(left, 1000));
        struct signalfd_siginfo death;
        while (read(events[1].fd, &death, sizeof death) > 0)
            continue;
    }
    return true;
}

/* Descendants that left the child's group fall to the supervisor, as their subreaper. */
static void kill_orphans(void)
{
    do {
        char list[4096] = "";
        const int file = open("/proc/thread-self/children", O_RDONLY);
        if (file < 0 || read(file, list, sizeof list - 1) < 0)
            return;
        close(file);
        /* Each id is followed by a space, so one that the buffer cut short is left for the next round. */
        char *next = list;
        for (long orphan; (orphan = strtol(next, &next, 10)) > 0 && *next == ' ';)
            kill((pid_t)orphan, SIGKILL);
    } while (wait(NULL) > 0);
}

static void supervise(int parent_pipe, void *context)
{
    job *const work = context;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t child = _Fork();
    if (child == 0)
        become_program(work);
    if (child < 0) {
        work->start_errno = errno;
        return;
    }
    work->timed_out = !watch(child, parent_pipe, work->request->timeout_seconds);
    kill(child, SIGKILL);
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    work->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
    kill_orphans();
}

static char **environment_with(const char *const *changes)
{
    char **environment = g_get_environ();
    for (; changes && *changes; changes++) {
        g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);
        environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], true)
                               : g_environ_unsetenv(environment, parts[0]);
    }
    return environment;
}

/* Files in memory never fill up as pipes do, so nobody has to drain them. */
static bool open_streams(int streams[STREAMS], const char *input, GError **error)
{
    bool opened = true;
    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create("stream", MFD_CLOEXEC);
        opened = opened && streams[i] >= 0;
    }
    if (opened && (!input || pwrite(streams[0], input, strlen(input), 0) == (ssize_t)strlen(input)))
        return true;
    return fail(error, "cannot capture a program's output: %s", g_strerror(errno));
}

static char *stream_text(int stream)
{
    GString *const text = g_string_new(NULL);
    char block[16384];
    for (ssize_t size; (size = pread(stream, block, sizeof block, (off_t)text->len)) > 0;)
        g_string_append_len(text, block, size);
    return g_string_free(text, false);
}

static bool run_job(job *work, const int streams[STREAMS], process_result *result, GError **error)
{
    supervisor keeper;
    if (!supervisor_start(&keeper, supervise, work, streams, error))
        return false;
    supervisor_await(&keeper);
    if (work->start_errno)
        return fail(error, "cannot run %s: %s", work->path, g_strerror(work->start_errno));
    *result = (process_result){work->status, work->timed_out, stream_text(streams[STDOUT_FILENO]),
                               stream_text(streams[STDERR_FILENO])};
    return true;
}

char *process_find(const char *program, const char *package, GError **error)
{
    g_autofree char *found = g_find_program_in_path(program);
    if (found)
        return g_canonicalize_filename(found, NULL);
    fail(error, "%s is not installed: it is in Debian's package %s", program, package ? package : program);
    return NULL;
}

bool process_run(const process_request *request, process_result *result, GError **error)
{
    g_autofree char *path = process_find(request->argv[0], request->package, error);
    if (!path)
        return false;
    job *const work = mmap(NULL, sizeof(job), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (work == MAP_FAILED)
        return fail(error, "cannot run %s: %s", path, g_strerror(errno));
    g_auto(GStrv) environment = environment_with(request->environment);
    *work = (job){request, path, environment, .status = SIGNAL_STATUS + SIGKILL};

    int streams[STREAMS];
    const bool ran = open_streams(streams, request->input, error) && run_job(work, streams, result, error);
    for (int i = 0; i < STREAMS; i++)
        close(streams[i]);
    munmap(work, sizeof(job));
    return ran;
}

void process_result_clear(process_result *result)
{
    g_clear_pointer(&result->output, g_free);
    g_clear_pointer(&result->errors, g_free);
}
