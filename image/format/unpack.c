/* The layers, each of which may be absent: a package, compression, a unified kernel image, a bzImage. */
#include "image/format/unpack.h"

#include "image/format/inflate.h"
#include "image/format/magic.h"
#include "image/format/package.h"
#include "image/format/pe.h"
#include "image/private.h"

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

static bool is_elf(GBytes *file)
{
    return has_magic(file, 0, ELFMAG);
}

static bool is_bzimage(GBytes *file)
{
    return !is_elf(file) && has_magic(file, SETUP_MAGIC, "HdrS");
}

/* A bzImage with an EFI stub, and kernels of other architectures, have the headers of one too. */
static bool is_efi_program(GBytes *file)
{
    return is_pe(file) && !is_bzimage(file) && !has_magic(file, 4, "zimg");
}

/* Takes the next layer over, which is NULL after an error. */
static bool peel(GBytes **file, GBytes *inner)
{
    g_bytes_unref(*file);
    *file = inner;
    return inner;
}

static bool peel_bzimage(GBytes **file, size_t limit, GError **error)
{
    size_t total = 0;
    const uint8_t *bytes = g_bytes_get_data(*file, &total);
    if (total < SETUP_HEADER_END)
        return fail(error, "the bzImage is cut short in its header");
    if (load_unsigned(bytes + SETUP_PROTOCOL, 2) < FIRST_PROTOCOL_WITH_PAYLOAD)
        return fail(error, "the bzImage's boot protocol is older than 2.08, and does not locate the kernel");
    const size_t sectors = bytes[SETUP_SECTORS] ? bytes[SETUP_SECTORS] : 4;
    const size_t start = (sectors + 1) * SECTOR_SIZE + load_unsigned(bytes + PAYLOAD_OFFSET, 4);
    const size_t size = load_unsigned(bytes + PAYLOAD_LENGTH, 4);
    if (start + size > total)
        return fail(error, "the bzImage is cut short: it has %zu bytes, and its kernel ends at %zu", total,
                    start + size);
    if (size <= SIZE_TRAILER)
        return fail(error, "the bzImage holds no kernel");
    /* The build appends the unpacked size to every format but gzip, which ends with it anyway. */
    const size_t trailer = has_magic(*file, start, "\x1f\x8b") ? 0 : SIZE_TRAILER;
    g_autoptr(GBytes) payload = g_bytes_new_from_bytes(*file, start, size - trailer);
    const size_t expected = load_unsigned(bytes + start + size - SIZE_TRAILER, SIZE_TRAILER);
    return peel(file, inflate_file(payload, expected, limit, error));
}

/* A PE file without the section is left as it is. */
static bool peel_unified(GBytes **file, GError **error)
{
    g_auto(pe_file) pe = {0};
    if (!pe_read(*file, &pe, error))
        return false;
    const pe_section *found = NULL;
    for (guint i = 0; i < pe.sections->len; i++) {
        const pe_section *each = &g_array_index(pe.sections, pe_section, i);
        if (!g_str_equal(each->name, ".linux"))
            continue;
        if (found)
            return fail(error, "the unified kernel image holds more than one kernel; give each vmlinuz");
        found = each;
    }
    return !found || peel(file, g_bytes_new_from_bytes(*file, found->offset, found->size_in_file));
}

static bool check_linked(GBytes *file, bool was_packed, GError **error)
{
    if (is_elf(file) || is_efi_program(file))
        return true;
    const char *refusal = magic_refusal(file);
    if (refusal)
        return fail(error, "%s %s", was_packed ? "holds" : "is", refusal);
    return fail(error, "not an x86-64 kernel image: %s",
                was_packed ? "what it unpacks to is not ELF"
                           : "expected ELF, a bzImage, a unified kernel image, xen.efi, a .deb or an .rpm");
}

GBytes *unpack(GBytes *file, size_t limit, char **member, GError **error)
{
    g_autoptr(GBytes) now = g_bytes_ref(file);
    const bool is_unpacked =
        (!is_package(now) || peel(&now, package_kernel(now, limit, member, error))) &&
        (is_elf(now) || is_bzimage(now) || is_pe(now) || peel(&now, inflate_file(now, 0, limit, error))) &&
        (!is_efi_program(now) || peel_unified(&now, error)) &&
        (!is_bzimage(now) || peel_bzimage(&now, limit, error));
    return is_unpacked && check_linked(now, now != file, error) ? g_steal_pointer(&now) : NULL;
}
