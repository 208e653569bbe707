#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_SIZE = 1 << 16, WRITER_MILLISECONDS = 3000 };

/* What a pipe held. One that could not be read whole fails again in the same way. */
typedef struct kept_pipe {
    struct kept_pipe *next;
    dev_t device;
    ino_t inode;
    int copy;
    GError *error;
} kept_pipe;

static bool fail_by_errno(GError **error)
{
    return fail(error, "%s", g_strerror(errno));
}

static bool copy_all(int source, int copy, size_t limit, GError **error)
{
    char block[BLOCK_SIZE];
    /* A named pipe that no writer has opened yet reads as if it had ended. */
    struct pollfd ready = {source, POLLIN, 0};
    poll(&ready, 1, WRITER_MILLISECONDS);
    for (size_t total = 0; total <= limit;) {
        const ssize_t size = read(source, block, sizeof block);
        if (size == 0)
            return total || ready.revents || fail(error, "nothing writes to this pipe");
        if (size < 0 && errno == EAGAIN) {
            poll(&ready, 1, -1);
            continue;
        }
        if (size < 0)
            return fail_by_errno(error);
        errno = ENOSPC; /* what a short write means */
        if (write(copy, block, (size_t)size) != size)
            return fail_by_errno(error);
        total += (size_t)size;
    }
    return fail(error, "larger than the limit of %zu MiB", limit >> 20);
}

static const kept_pipe *keep(int source, const struct stat *status, size_t limit)
{
    static GMutex lock;
    static kept_pipe *first;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    (void)held;
    for (const kept_pipe *each = first; each; each = each->next) {
        if (each->device == status->st_dev && each->inode == status->st_ino)
            return each;
    }
    kept_pipe *made = g_new(kept_pipe, 1);
    *made = (kept_pipe){first, status->st_dev, status->st_ino, memfd_create("input", MFD_CLOEXEC), NULL};
    if (made->copy < 0)
        fail_by_errno(&made->error);
    else
        copy_all(source, made->copy, limit, &made->error);
    return first = made;
}

/* Opened anew, so that each reader has a position of its own. */
static int open_kept(const kept_pipe *kept, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", kept->copy);
    const int descriptor = kept->error ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        fail(error, "%s", kept->error ? kept->error->message : g_strerror(errno));
    return descriptor;
}

int input_open(const char *path, size_t limit, GError **error)
{
    const bool is_standard = g_str_equal(path, "-");
    const int source =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0) {
        fail_by_errno(error);
        return -1;
    }
    if (!is_standard && !S_ISFIFO(status.st_mode)) {
        fcntl(source, F_SETFL, 0);
        return source;
    }
    const int descriptor = open_kept(keep(source, &status, limit), error);
    close(source);
    return descriptor;
}

bool input_is_text(const char *name, const char *text, size_t size, size_t limit, GError **error)
{
    if (size && memchr(text, '\0', size))
        return fail(error, "%s: not a text file: it holds a NUL byte (if it is UTF-16, save it as UTF-8)",
                    name);
    return size <= limit || fail(error, "%s: larger than the limit of %zu MiB", name, limit >> 20);
}

char *input_text(const char *path, size_t limit, GError **error)
{
    const int descriptor = input_open(path, limit, error);
    if (descriptor < 0) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    char block[BLOCK_SIZE];
    ssize_t size = 0;
    while (text->len <= limit && (size = read(descriptor, block, sizeof block)) > 0)
        g_string_append_len(text, block, size);
    const bool is_read = size >= 0 || fail(error, "%s: %s", path, g_strerror(errno));
    close(descriptor);
    return is_read && input_is_text(path, text->str, text->len, limit, error)
               ? g_string_free(g_steal_pointer(&text), FALSE)
               : NULL;
}
