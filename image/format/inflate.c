#include "image/format/inflate.h"

#include "image/format/magic.h"
#include "image/private.h"

#include <sys/mman.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { FIRST_ROOM = 4 << 20 };

/* A mapping, so that growing never copies, and pages cost only once they are written. */
typedef struct {
    uint8_t *bytes;
    size_t size, room, limit;
} reservation;

static void reservation_free(reservation *space)
{
    if (space->bytes)
        munmap(space->bytes, space->room);
    g_free(space);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reservation, reservation_free)

static reservation *reservation_new(size_t limit)
{
    reservation *space = g_new0(reservation, 1);
    space->limit = limit;
    return space;
}

static bool resize(reservation *space, size_t room, GError **error)
{
    room = CLAMP(room, 1, space->limit);
    void *bytes = space->bytes ? mremap(space->bytes, space->room, room, MREMAP_MAYMOVE)
                               : mmap(NULL, room, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return fail(error, "out of memory: there is no room to unpack it to %zu MiB", (room >> 20) + 1);
    madvise(bytes, room, MADV_HUGEPAGE); /* small pages' faults would take as long as zstd does */
    space->bytes = bytes;
    space->room = room;
    return true;
}

/* What a file says of its own size may be wrong, and so cannot be the reason to fail. */
static bool reserve(reservation *space, size_t expected, GError **error)
{
    return (expected && resize(space, expected, NULL)) || resize(space, FIRST_ROOM, error);
}

static GBytes *contents(reservation *space)
{
    resize(space, space->size, NULL);
    return g_bytes_new_with_free_func(space->bytes, space->size, (GDestroyNotify)reservation_free, space);
}

archive *inflate_new_reader(void)
{
    archive *reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_lzma(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_lzop(reader);
    archive_read_support_filter_lz4(reader);
    archive_read_support_filter_zstd(reader);
    return reader;
}

bool inflate_fail(archive *reader, GError **error)
{
    const char *cause = archive_error_string(reader);
    return fail(error, "cannot be unpacked: %s", cause ? cause : "the data is damaged or cut short");
}

static bool fail_at_limit(const reservation *space, GError **error)
{
    return fail(error, "unpacks to more than the limit of %zu MiB", space->limit >> 20);
}

/* Pages that are given back read as zeros again. */
static void release_padding(const reservation *space)
{
    enum { STRETCH = 1 << 20 };
    for (size_t at = 0; space->bytes && at + STRETCH <= space->size; at += STRETCH) {
        if (is_blank(space->bytes + at, STRETCH))
            madvise(space->bytes + at, STRETCH, MADV_DONTNEED);
    }
}

/* A kernel's zstd window spans the whole file, so a streaming reader such as libarchive holds it all twice.
 */
static bool fill_from_zstd(GBytes *packed, reservation *space, GError **error)
{
    const size_t result =
        ZSTD_decompress(space->bytes, space->room, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    if (ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall)
        return space->room == space->limit ? fail_at_limit(space, error)
                                           : resize(space, MAX(2 * space->room, FIRST_ROOM), error) &&
                                                 fill_from_zstd(packed, space, error);
    if (ZSTD_isError(result))
        return fail(error, "cannot be unpacked: the data is damaged or cut short (%s)",
                    ZSTD_getErrorName(result));
    space->size = result;
    release_padding(space);
    return true;
}

static bool fill_from_reader(archive *reader, reservation *space, GError **error)
{
    for (;;) {
        const void *block = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        const int status = archive_read_data_block(reader, &block, &size, &offset);
        if (status != ARCHIVE_OK)
            return status == ARCHIVE_EOF || inflate_fail(reader, error);
        if (size > space->limit || (uint64_t)offset > space->limit - size)
            return fail_at_limit(space, error);
        const size_t end = (size_t)offset + size;
        if (end > space->room && !resize(space, end + end / 4, error))
            return false;
        if (!is_blank(block, size)) /* a third of a kernel is padding */
            memcpy(space->bytes + offset, block, size);
        space->size = end;
    }
}

GBytes *inflate_member(archive *reader, size_t expected, size_t limit, GError **error)
{
    g_autoptr(reservation) space = reservation_new(limit);
    return reserve(space, expected, error) && fill_from_reader(reader, space, error)
               ? contents(g_steal_pointer(&space))
               : NULL;
}

static GBytes *inflate_zstd(GBytes *file, size_t expected, size_t limit, GError **error)
{
    const size_t stated = ZSTD_getFrameContentSize(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    g_autoptr(reservation) space = reservation_new(limit);
    return reserve(space, stated <= limit ? stated : expected, error) && fill_from_zstd(file, space, error)
               ? contents(g_steal_pointer(&space))
               : NULL;
}

GBytes *inflate_file(GBytes *file, size_t expected, size_t limit, GError **error)
{
    if (has_magic(file, 0, "\x28\xb5\x2f\xfd"))
        return inflate_zstd(file, expected, limit, error);
    g_autoptr(archive) reader = inflate_new_reader();
    archive_read_support_format_raw(reader);
    struct archive_entry *entry = NULL;
    if (archive_read_open_memory(reader, g_bytes_get_data(file, NULL), g_bytes_get_size(file)) !=
            ARCHIVE_OK ||
        archive_read_next_header(reader, &entry) != ARCHIVE_OK) {
        inflate_fail(reader, error);
        return NULL;
    }
    return archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE
               ? g_bytes_ref(file)
               : inflate_member(reader, expected, limit, error);
}
