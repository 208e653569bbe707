#include "reports/output.h"

#include "host/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, OPENING_SIZE = 4096 };

static bool cannot_write(const char *name, int cause, GError **error)
{
    return fail(error, "%s: cannot write: %s", name, g_strerror(cause));
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool output_is_standard(const char *path)
{
    struct stat named, standard;
    return strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 && same_inode(&named, &standard));
}

/* A pipe or a device is written in place. */
static bool is_stream(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* Where symbolic links lead, even if no file is there yet: the links themselves are to be kept. */
static char *final_path(const char *path)
{
    char *at = g_strdup(path);
    for (unsigned links = 0; links < MOST_LINKS; links++) {
        g_autofree char *target = g_file_read_link(at, NULL);
        if (!target)
            break;
        g_autofree char *folder = g_path_get_dirname(at);
        g_free(at);
        at = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    }
    return at;
}

bool output_clashes(const char *path, const char *other)
{
    struct stat a, b;
    if (stat(path, &a) == 0 && stat(other, &b) == 0)
        return same_inode(&a, &b) && !S_ISCHR(a.st_mode) && !S_ISSOCK(a.st_mode);
    g_autofree char *first = g_canonicalize_filename(path, NULL);
    g_autofree char *second = g_canonicalize_filename(other, NULL);
    return strcmp(first, second) == 0;
}

bool output_spoils(const char *path, const char *input)
{
    const char *file = g_str_equal(path, "-") ? "/dev/stdout" : path;
    return output_clashes(file, g_str_equal(input, "-") ? "/dev/stdin" : input);
}

bool output_possible(const char *path, GError **error)
{
    if (output_is_standard(path))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, "/"))
        return cannot_write(path, EISDIR, error);
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return cannot_write(path, errno, error);
    g_autofree char *file = final_path(path);
    g_autofree char *folder = g_path_get_dirname(file);
    return is_stream(path) || access(folder, W_OK | X_OK) == 0 || cannot_write(path, errno, error);
}

bool output_replaceable(const char *path, const char *opening)
{
    struct stat status;
    if (output_is_standard(path) || stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return !S_ISBLK(status.st_mode);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GRegex) pattern = g_regex_new(opening, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return file &&
           g_regex_match_full(pattern, g_mapped_file_get_contents(file),
                              (gssize)MIN(g_mapped_file_get_length(file), OPENING_SIZE), 0, 0, NULL, NULL);
}

bool output_send(int descriptor, const char *name, const char *content, GError **error)
{
    for (size_t left = strlen(content); left;) {
        const ssize_t written = write(descriptor, content, left);
        if (written < 0 && errno == EINTR)
            continue;
        /* A reader that has seen enough, such as head, does not change the verdict. */
        if (written < 0)
            return errno == EPIPE || cannot_write(name, errno, error);
        content += written;
        left -= (size_t)written;
    }
    return true;
}

static bool write_file(const char *file, int mode, const char *name, const char *content, GError **error)
{
    const int descriptor = open(file, O_WRONLY | O_CREAT | O_CLOEXEC, mode);
    if (descriptor < 0)
        return cannot_write(name, errno, error);
    const bool sent = output_send(descriptor, name, content, error);
    const bool closed = close(descriptor) == 0;
    return sent && (closed || cannot_write(name, errno, error));
}

/* The draft is in a scratch folder beside the file, which goes away however this process ends. */
static bool replace_file(const char *path, const char *content, GError **error)
{
    g_autofree char *file = final_path(path);
    g_autofree char *place = g_path_get_dirname(file);
    g_autoptr(scratch) folder = scratch_new_in(place, error);
    if (!folder) {
        g_prefix_error(error, "%s: cannot write: ", path);
        return false;
    }
    const char *draft = scratch_path(folder, "report");
    struct stat before;
    const int mode = stat(file, &before) == 0 ? (int)(before.st_mode & ACCESSPERMS) : DEFFILEMODE;
    return write_file(draft, mode, path, content, error) &&
           (rename(draft, file) == 0 || cannot_write(path, errno, error));
}

bool output_write(const char *path, const char *content, GError **error)
{
    if (output_is_standard(path))
        return output_send(STDOUT_FILENO, "standard output", content, error);
    return is_stream(path) ? write_file(path, DEFFILEMODE, path, content, error)
                           : replace_file(path, content, error);
}

char *output_occupant(const char *path)
{
    struct stat status;
    const bool is_occupied =
        !output_is_standard(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    return is_occupied ? final_path(path) : NULL;
}
