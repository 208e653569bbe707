#include "image/format/package.h"

#include "image/format/inflate.h"
#include "image/format/magic.h"

#include <archive_entry.h>
#include <fnmatch.h>
#include <string.h>

typedef struct {
    unsigned rank;
    GBytes *bytes;
    char *path, *rival; /* another of the same rank and other bytes */
} choice;

static bool is_deb(GBytes *file)
{
    return has_magic(file, 0, "!<arch>\ndebian-binary");
}

bool is_package(GBytes *file)
{
    return is_deb(file) || has_magic(file, 0, "\xed\xab\xee\xdb");
}

/* 0 for no kernel. A package may hold one build in several forms, of which the highest is read. */
static unsigned rank_of(struct archive_entry *entry)
{
    static const struct {
        const char *pattern;
        unsigned rank;
    } NAMES[] = {
        {"*.map", 0},        {"*.map.gz", 0},     {"*.hmac", 0},        {"*.sig", 0},     {"*.debug", 0},
        {"vmlinuz*.efi", 1}, {"xen*.efi", 1},     {"vmlinuz", 3},       {"vmlinuz-*", 3}, {"xen-syms*", 3},
        {"vmlinux", 2},      {"vmlinux-*.py", 0}, {"vmlinux-*.lds", 0}, {"vmlinux-*", 2},
    };
    const char *path = archive_entry_pathname(entry);
    if (!path || archive_entry_filetype(entry) != AE_IFREG || archive_entry_size(entry) == 0)
        return 0;
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (fnmatch(NAMES[i].pattern, slash ? slash + 1 : path, 0) == 0) /* a name need not be UTF-8 */
            return NAMES[i].rank;
    return 0;
}

static void choice_clear(choice *best)
{
    g_clear_pointer(&best->bytes, g_bytes_unref);
    g_clear_pointer(&best->path, g_free);
    g_clear_pointer(&best->rival, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(choice, choice_clear)

static bool consider(archive *files, struct archive_entry *entry, size_t limit, choice *best, GError **error)
{
    const unsigned rank = rank_of(entry);
    if (!rank || rank < best->rank)
        return true;
    const char *name = archive_entry_pathname(entry);
    g_autofree char *path = g_utf8_make_valid(name + (g_str_has_prefix(name, "./") ? 2 : 0), -1);
    g_autoptr(GBytes) bytes = inflate_member(files, (size_t)archive_entry_size(entry), limit, error);
    if (!bytes)
        return false;
    if (rank > best->rank) {
        choice_clear(best);
        *best = (choice){rank, g_steal_pointer(&bytes), g_steal_pointer(&path), NULL};
    } else if (!best->rival && !g_bytes_equal(bytes, best->bytes)) {
        best->rival = g_steal_pointer(&path);
    }
    return true;
}

static bool choose(archive *files, size_t limit, choice *best, GError **error)
{
    struct archive_entry *entry = NULL;
    for (int status; (status = archive_read_next_header(files, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) /* a name that the locale lacks is a warning */
            return inflate_fail(files, error);
        if (!consider(files, entry, limit, best, error))
            return false;
    }
    if (best->rival)
        return fail(error, "the package holds more than one kernel, %s and %s; unpack it, and give one",
                    best->path, best->rival);
    return best->bytes ||
           fail(error, "the package holds no vmlinuz, vmlinux, xen-syms or xen.efi; if it only "
                       "depends on the kernel, give the package that it names, such as linux-binary-*");
}

static la_ssize_t read_from_member(archive *files G_GNUC_UNUSED, void *outer, const void **block)
{
    size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(outer, block, &size, &offset);
    return status == ARCHIVE_OK ? (la_ssize_t)size : status == ARCHIVE_EOF ? 0 : ARCHIVE_FATAL;
}

static bool open_bytes(archive *reader, GBytes *file, GError **error)
{
    return archive_read_open_memory(reader, g_bytes_get_data(file, NULL), g_bytes_get_size(file)) ==
               ARCHIVE_OK ||
           inflate_fail(reader, error);
}

static bool open_deb(archive *files, archive *outer, GBytes *file, GError **error)
{
    archive_read_support_format_ar(outer);
    archive_read_support_format_tar(files);
    if (!open_bytes(outer, file, error))
        return false;
    for (struct archive_entry *entry; archive_read_next_header(outer, &entry) == ARCHIVE_OK;) {
        const char *name = archive_entry_pathname(entry);
        if (name && g_str_has_prefix(name, "data.tar"))
            return archive_read_open(files, outer, NULL, read_from_member, NULL) == ARCHIVE_OK ||
                   inflate_fail(files, error);
    }
    return inflate_fail(outer, error);
}

static bool open_rpm(archive *files, GBytes *file, GError **error)
{
    archive_read_support_filter_rpm(files);
    archive_read_support_format_cpio(files);
    return open_bytes(files, file, error);
}

GBytes *package_kernel(GBytes *file, size_t limit, char **member, GError **error)
{
    g_autoptr(archive) outer = archive_read_new();
    g_autoptr(archive) files = inflate_new_reader();
    g_auto(choice) best = {0};
    if (!(is_deb(file) ? open_deb(files, outer, file, error) : open_rpm(files, file, error)) ||
        !choose(files, limit, &best, error))
        return NULL;
    *member = g_steal_pointer(&best.path);
    return g_steal_pointer(&best.bytes);
}
