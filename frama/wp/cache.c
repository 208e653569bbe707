#include "frama/wp/cache.h"

#include "base/sha256.h"

#include <jansson.h>
#include <stdlib.h>

static char *entry_path(const char *key)
{
    g_autofree char *hash = sha256_of_text(key);
    return g_build_filename(g_get_user_cache_dir(), "exitproof", "proofs", hash, NULL);
}

bool cache_fetch(arena *pool, const char *key, wp_output *output)
{
    g_autofree char *path = entry_path(key);
    json_auto_t *entry = json_load_file(path, 0, NULL);
    const char *goals = NULL;
    const char *table = NULL;
    const char *log = NULL;
    if (json_unpack(entry, "{s:s, s:s, s:s}", "goals", &goals, "table", &table, "log", &log) != 0)
        return false;
    *output = (wp_output){.goals = arena_printf(pool, "%s", goals),
                          .table = arena_printf(pool, "%s", table),
                          .log = arena_printf(pool, "%s", log)};
    return true;
}

void cache_store(const char *key, const wp_output *output)
{
    g_autofree char *path = entry_path(key);
    g_autofree char *folder = g_path_get_dirname(path);
    json_auto_t *entry =
        json_pack("{s:s, s:s, s:s}", "goals", output->goals, "table", output->table, "log", output->log);
    char *text = json_dumps(entry, 0);
    if (text && g_mkdir_with_parents(folder, 0700) == 0)
        g_file_set_contents(path, text, -1, NULL);
    free(text);
}
