#include "host/scratch.h"

#include "base/arena.h"
#include "host/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { ATTEMPTS = 50, PAUSE_MICROSECONDS = 20000 };

struct scratch {
    arena *pool;
    char *path;
    supervisor janitor;
};

/* As nftw would do it, but that allocates, which a supervisor must not. Links are not followed. */
static void remove_tree(int parent, const char *name)
{
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (folder < 0) {
        unlinkat(parent, name, 0);
        return;
    }
    struct dirent64 block[4];
    for (ssize_t size; (size = getdents64(folder, block, sizeof block)) > 0;)
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *const entry = (const void *)((const char *)block + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(folder, entry->d_name);
            at += entry->d_reclen;
        }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_when_dismissed(int parent_pipe, void *path)
{
    char nothing;
    while (read(parent_pipe, &nothing, 1) > 0)
        continue;
    /* A child that is being killed at the same moment may still add a file. */
    for (int i = 0; i < ATTEMPTS; i++) {
        remove_tree(AT_FDCWD, path);
        if (access(path, F_OK) != 0)
            return;
        g_usleep(PAUSE_MICROSECONDS);
    }
}

/* Not g_canonicalize_filename, which takes "link/.." for the folder that holds the link. */
static char *absolute(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    return g_build_filename(here, path, NULL);
}

scratch *scratch_new(GError **error)
{
    return scratch_new_in(g_get_tmp_dir(), error);
}

scratch *scratch_new_in(const char *place, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    g_autofree char *parent = g_path_is_absolute(place) ? g_strdup(place) : absolute(place);
    scratch *const folder = ARENA_NEW(pool, scratch, 1);
    folder->path = arena_printf(pool, "%s/exitproof-XXXXXX", parent);
    if (!g_mkdtemp(folder->path)) {
        fail(error, "%s: cannot make a temporary folder: %s", parent, g_strerror(errno));
        return NULL;
    }
    if (!supervisor_start(&folder->janitor, remove_when_dismissed, folder->path, NULL, error)) {
        rmdir(folder->path);
        return NULL;
    }
    folder->pool = g_steal_pointer(&pool);
    return folder;
}

void scratch_free(scratch *folder)
{
    if (!folder)
        return;
    supervisor_dismiss(&folder->janitor);
    arena_free(folder->pool);
}

const char *scratch_folder(const scratch *folder)
{
    return folder->path;
}

const char *scratch_path(scratch *folder, const char *name)
{
    return arena_printf(folder->pool, "%s/%s", folder->path, name);
}

bool scratch_write(scratch *folder, const char *name, const void *contents, gssize size, GError **error)
{
    return g_file_set_contents_full(scratch_path(folder, name), contents, size, G_FILE_SET_CONTENTS_NONE,
                                    0600, error);
}
