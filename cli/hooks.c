#include "base/data.h"
#include "cli/command.h"
#include "frama/prove.h"

static bool require(const char *folder, const char *name, const char *what, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, "%s is not a folder; give %s", folder, what);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           fail(error, "%s is not %s: it has no %s", folder, what, name);
}

static bool is_linux_tree(const char *folder, GError **error)
{
    const char *what = "the top of a Linux source tree";
    return require(folder, "arch/x86/entry", what, error) &&
           require(folder, "kernel/entry/common.c", what, error) &&
           require(folder, "arch/x86/include/asm/ptrace.h", what, error);
}

static bool is_copy_of_hooks(const char *folder, GError **error)
{
    const char *what = "a folder with a copy of exitproof's hooks (for Linux's, use --linux)";
    return require(folder, OWN_SUITE.sources[0], what, error) &&
           require(folder, OWN_SUITE.headers[0], what, error);
}

/* A tree's .config may be left from another checkout or machine. The proofs can often do without it. */
static const settings *settings_in_tree(arena *pool, node *hooks, const char *folder)
{
    const char *path = arena_adopt(pool, g_build_filename(folder, ".config", NULL), g_free);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(GError) unfit = NULL;
    const settings *found = settings_read(pool, path, folder, &unfit);
    if (!found)
        node_set(hooks, "config-ignored", unfit->message);
    return found;
}

static const tree *read_linux(arena *pool, node *hooks, const options *given, GError **error)
{
    const char *folder = given->linux_source;
    const settings *config = given->config ? settings_read(pool, given->config, folder, error)
                                           : settings_in_tree(pool, hooks, folder);
    if (given->config && !config)
        return NULL;
    if (config)
        node_set(hooks, "config", config->path);
    return tree_read(pool, &LINUX_SUITE, folder, config, error);
}

bool command_hooks(const options *given, node *report, GError **error)
{
    if (given->linux_source && given->argument_count > 0)
        return fail(error, "give either a folder of hooks or --linux, not both");
    if (given->config && !given->linux_source)
        return fail(error, "--config is for a Linux tree; give that with --linux");
    const char *named = given->argument_count > 0 ? given->arguments[0] : given->linux_source;
    g_autofree char *folder = named ? g_strdup(named) : data_path("frama/hooks", error);
    if (!folder || !(given->linux_source ? is_linux_tree : is_copy_of_hooks)(folder, error))
        return false;

    node *hooks = node_add(report, "hooks");
    node_set(hooks, "subject", given->linux_source ? "linux" : "exitproof");
    if (named)
        node_set(hooks, "folder", named);
    g_autoptr(arena) pool = arena_new();
    const tree *code = given->linux_source ? read_linux(pool, hooks, given, error)
                                           : tree_read(pool, &OWN_SUITE, folder, NULL, error);
    const wp_options proving = {.timeout_seconds = given->solving.timeout_seconds,
                                .no_cache = given->no_cache};
    if (!code || !frama_prove(hooks, code, proving, (unsigned)MIN(given->jobs, G_MAXINT), error))
        return false;
    node_worsen(report, node_verdict(hooks));
    return true;
}
