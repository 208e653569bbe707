#include "image/format/unpack.h"

#include "image/private.h"

#include <archive.h>
#include <errno.h>
#include <sys/mman.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Fields of the x86 boot protocol's setup header. */
enum {
    SETUP_SECTORS = 0x1f1,
    SETUP_MAGIC = 0x202,
    SETUP_PROTOCOL = 0x206,
    PAYLOAD_OFFSET = 0x248,
    PAYLOAD_LENGTH = 0x24c,
    SETUP_HEADER_END = 0x250,
};
enum { SECTOR_SIZE = 512, FIRST_PROTOCOL_WITH_PAYLOAD = 0x208, SIZE_TRAILER = 4 };

typedef struct archive archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive, archive_read_free)

typedef struct {
    const uint8_t *bytes;
    size_t size;
} span;

/* Address space for the largest file allowed, so that growing never copies. Pages cost only once written. */
typedef struct {
    uint8_t *bytes;
    size_t size, limit;
} reservation;

static void reservation_free(void *data)
{
    reservation *space = data;
    munmap(space->bytes, space->limit);
    g_free(space);
}

static bool has_magic(span file, size_t offset, const char *magic)
{
    return file.size >= offset + strlen(magic) && memcmp(file.bytes + offset, magic, strlen(magic)) == 0;
}

static bool find_payload(span file, span *payload, GError **error)
{
    if (file.size < SETUP_HEADER_END)
        return fail(error, "the bzImage is cut short in its header");
    if (load_unsigned(file.bytes + SETUP_PROTOCOL, 2) < FIRST_PROTOCOL_WITH_PAYLOAD)
        return fail(error, "the bzImage's boot protocol is older than 2.08, and does not locate the kernel");
    const size_t sectors = file.bytes[SETUP_SECTORS] ? file.bytes[SETUP_SECTORS] : 4;
    const size_t start = (sectors + 1) * SECTOR_SIZE + load_unsigned(file.bytes + PAYLOAD_OFFSET, 4);
    const size_t size = load_unsigned(file.bytes + PAYLOAD_LENGTH, 4);
    if (start + size > file.size)
        return fail(error, "the bzImage is cut short: it has %zu bytes, and its kernel ends at %zu",
                    file.size, start + size);
    if (size <= SIZE_TRAILER)
        return fail(error, "the bzImage holds no kernel");
    *payload = (span){file.bytes + start, size};
    /* The build appends the unpacked size to every format but gzip, which ends with it anyway. */
    if (!has_magic(*payload, 0, "\x1f\x8b"))
        payload->size -= SIZE_TRAILER;
    return true;
}

static archive *new_reader(void)
{
    archive *reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_lzma(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_lzop(reader);
    archive_read_support_filter_lz4(reader);
    archive_read_support_format_raw(reader);
    return reader;
}

static bool fail_to_unpack(archive *reader, GError **error)
{
    const char *cause = archive_error_string(reader);
    return fail(error, "cannot be unpacked: %s", cause ? cause : "the data is damaged or cut short");
}

static bool fail_at_limit(const reservation *space, GError **error)
{
    return fail(error, "unpacks to more than the limit of %zu MiB", space->limit >> 20);
}

/* A kernel's zstd window spans the whole file, so a streaming reader such as libarchive holds it all twice.
 */
static bool decompress_zstd(span packed, reservation *space, GError **error)
{
    const size_t result = ZSTD_decompress(space->bytes, space->limit, packed.bytes, packed.size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall)
        return fail_at_limit(space, error);
    if (ZSTD_isError(result))
        return fail(error, "cannot be unpacked: the data is damaged or cut short (%s)",
                    ZSTD_getErrorName(result));
    space->size = result;
    return true;
}

static bool decompress(span packed, reservation *space, GError **error)
{
    if (has_magic(packed, 0, "\x28\xb5\x2f\xfd"))
        return decompress_zstd(packed, space, error);
    g_autoptr(archive) reader = new_reader();
    struct archive_entry *entry = NULL;
    if (archive_read_open_memory(reader, packed.bytes, packed.size) != ARCHIVE_OK ||
        archive_read_next_header(reader, &entry) != ARCHIVE_OK)
        return fail_to_unpack(reader, error);
    if (archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE)
        return fail(error, "not an x86-64 kernel image: expected ELF, compressed ELF or a bzImage");
    for (;;) {
        const void *block = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        const int status = archive_read_data_block(reader, &block, &size, &offset);
        if (status != ARCHIVE_OK)
            return status == ARCHIVE_EOF || fail_to_unpack(reader, error);
        if (size > space->limit - space->size)
            return fail_at_limit(space, error);
        if (!is_blank(block, size)) /* a third of a kernel is padding */
            memcpy(space->bytes + space->size, block, size);
        space->size += size;
    }
}

static GBytes *decompress_elf(span packed, size_t limit, GError **error)
{
    void *bytes =
        mmap(NULL, limit, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED) {
        fail(error, "no room to unpack it: %s", g_strerror(errno));
        return NULL;
    }
    madvise(bytes, limit, MADV_HUGEPAGE); /* small pages' faults would take as long as zstd does */
    reservation *space = g_new(reservation, 1);
    *space = (reservation){.bytes = bytes, .limit = limit};
    if (decompress(packed, space, error)) {
        if (has_magic((span){bytes, space->size}, 0, ELFMAG))
            return g_bytes_new_with_free_func(bytes, space->size, reservation_free, space);
        fail(error, "not an x86-64 kernel image: what it unpacks to is not ELF");
    }
    reservation_free(space);
    return NULL;
}

GBytes *unpack(GBytes *file, size_t limit, GError **error)
{
    const span whole = {g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
    if (has_magic(whole, 0, ELFMAG))
        return g_bytes_ref(file);
    span packed = whole;
    if (has_magic(whole, SETUP_MAGIC, "HdrS") && !find_payload(whole, &packed, error))
        return NULL;
    return decompress_elf(packed, limit, error);
}
