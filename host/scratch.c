#include "host/scratch.h"

#include "base/arena.h"
#include "host/supervisor.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16, ATTEMPTS = 50, PAUSE_MICROSECONDS = 20000 };

struct scratch {
    arena *pool;
    char *path;
    supervisor janitor;
};

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *position G_GNUC_UNUSED)
{
    (void)remove(path);
    return 0;
}

static void remove_when_dismissed(int parent_pipe, void *path)
{
    char nothing;
    while (read(parent_pipe, &nothing, 1) > 0)
        continue;
    /* A child that is being killed at the same moment may still add a file. */
    for (int i = 0; i < ATTEMPTS; i++) {
        nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
        if (access(path, F_OK) != 0)
            return;
        g_usleep(PAUSE_MICROSECONDS);
    }
}

scratch *scratch_new(GError **error)
{
    g_autoptr(arena) pool = arena_new();
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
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
