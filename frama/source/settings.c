#include "frama/source/settings.h"

#include "frama/source/pattern.h"
#include "frama/source/source.h"

#include <string.h>

#define ASSIGNMENT "^CONFIG_\\w+=([ymn]|-?\\d*|(0[xX])?[[:xdigit:]]+|\"([^\"\\\\]|\\\\.)*\")$"
#define REMEDY "`make olddefconfig` in the tree makes one from it"

static const char *first_match(arena *pool, const char *pattern, const char *text)
{
    const GPtrArray *found = pattern_matches(pool, pattern, text);
    return found->len > 0 ? found->pdata[0] : NULL;
}

/* Such as "6.12". NULL for a part of a tree, which has no Makefile. */
static const char *tree_version(arena *pool, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "Makefile", NULL);
    const char *text = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? source_load(pool, path, NULL) : NULL;
    const char *major = text ? first_match(pool, "(?m)^VERSION *= *(\\d+)", text) : NULL;
    const char *minor = text ? first_match(pool, "(?m)^PATCHLEVEL *= *(\\d+)", text) : NULL;
    return major && minor ? arena_printf(pool, "%s.%s", major, minor) : NULL;
}

/* A fragment, or another version's file, leaves out symbols that the build would define. */
static bool check_heading(arena *pool, const char *path, const char *text, const char *folder, GError **error)
{
    const char *version =
        first_match(pool, "(?m)^# Linux/\\w+ (\\d+\\.\\d+)\\S* Kernel Configuration$", text);
    const char *wanted = tree_version(pool, folder);
    if (!version)
        return fail(error, "%s is not a whole .config: it lacks Kconfig's heading. If it is a part, " REMEDY,
                    path);
    if (wanted && !g_str_equal(version, wanted))
        return fail(error, "%s is not a .config for Linux %s, but for %s; " REMEDY, path, wanted, version);
    return true;
}

/* As include/generated/autoconf.h has it. */
static void assign(arena *pool, settings *given, const char *line)
{
    const int length = (int)strcspn(line, "=");
    const char *value = line + length + 1;
    const bool module = g_str_equal(value, "m");
    if (!g_str_equal(value, "n"))
        g_hash_table_insert(given->values,
                            arena_printf(pool, "%.*s%s", length, line, module ? "_MODULE" : ""),
                            arena_printf(pool, "%s", module || g_str_equal(value, "y") ? "1" : value));
}

static bool assign_all(arena *pool, settings *given, const char *text, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        if (!*g_strchomp(lines[i]) || *lines[i] == '#')
            continue;
        if (!pattern_find(ASSIGNMENT, lines[i]))
            return fail(error, "%s:%u: this is not a line of a .config", given->path, i + 1);
        assign(pool, given, lines[i]);
    }
    return true;
}

const settings *settings_read(arena *pool, const char *path, const char *folder, GError **error)
{
    settings *given = ARENA_NEW(pool, settings, 1);
    *given = (settings){.path = path, .values = arena_table(pool, g_str_hash, g_str_equal)};
    const char *text = source_load(pool, path, error);
    if (!text || !check_heading(pool, path, text, folder, error) || !assign_all(pool, given, text, error))
        return NULL;
    if (settings_value(given, "CONFIG_X86_64"))
        return given;
    fail(error, "%s is not for x86-64: it does not set CONFIG_X86_64", path);
    return NULL;
}

bool settings_decide(const settings *given, const char *symbol)
{
    return given && g_str_has_prefix(symbol, "CONFIG_");
}

const char *settings_value(const settings *given, const char *symbol)
{
    return given ? g_hash_table_lookup(given->values, symbol) : NULL;
}
