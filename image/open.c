/* The steps from a file to an image. */
#include "base/input.h"
#include "image/format/elf.h"
#include "image/format/pe.h"
#include "image/format/pe_to_elf.h"
#include "image/format/unpack.h"
#include "image/patch/index.h"
#include "image/reader.h"
#include "image/symbols/debug.h"
#include "image/symbols/map.h"
#include "image/symbols/symbol.h"
#include "image/symbols/symtab.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    const image_reader *const *readers;
    digest_starter *start_digest;
} registered;

void image_register(const image_reader *const *readers, digest_starter *start_digest)
{
    registered.readers = readers;
    registered.start_digest = start_digest;
}

static GBytes *map_file(int descriptor, GError **error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        fail(error, "%s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        fail(error, "is %s, not a kernel image", S_ISDIR(status.st_mode) ? "a directory" : "a device");
    else if (status.st_size == 0)
        fail(error, "the file is empty");
    else {
        g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(descriptor, TRUE, error);
        return mapping ? g_mapped_file_get_bytes(mapping) : NULL;
    }
    return NULL;
}

static bool unpack_file(image *kernel, GBytes *file, GError **error)
{
    char *member = NULL;
    g_autoptr(GBytes) linked = unpack(file, UNPACK_LIMIT, &member, error);
    kernel->member = arena_adopt(kernel->pool, member, g_free);
    if (!linked)
        return false;
    kernel->was_pe = is_pe(linked);
    kernel->file = arena_adopt(kernel->pool, kernel->was_pe ? pe_to_elf(linked, error) : g_bytes_ref(linked),
                               (GDestroyNotify)g_bytes_unref);
    return kernel->file != NULL;
}

static bool read_file(image *kernel, GError **error)
{
    const int descriptor = input_open(kernel->path, UNPACK_LIMIT, error);
    if (descriptor < 0)
        return false;
    g_autoptr(GBytes) file = map_file(descriptor, error);
    if (!file) {
        close(descriptor);
        return false;
    }
    kernel->hash = registered.start_digest(kernel->pool, descriptor);
    return unpack_file(kernel, file, error);
}

static void choose_reader(image *kernel)
{
    const image_reader *const *reader = registered.readers;
    while (!(*reader)->recognises(kernel))
        reader++;
    kernel->reader = *reader;
}

static bool read_symbols(image *kernel, const char *map_path, GError **error)
{
    debug_read_ahead(kernel);
    if (!symtab_read(kernel, error))
        return false;
    symbols_index(kernel);
    choose_reader(kernel);
    /* With a map, recovered symbols serve only to check it. */
    const image_reader *reader = kernel->reader;
    if (reader->recover_symbols && !reader->recover_symbols(kernel, map_path ? NULL : error) && !map_path)
        return false;
    if (map_path && !map_read(kernel, map_path, registered.readers, error))
        return false;
    choose_reader(kernel);
    return true;
}

static bool find_code(image *kernel, GError **error)
{
    if (kernel->reader->maps_itself)
        return true;
    /* Firmware may let any of it run. */
    if (kernel->was_pe)
        return fail(error, "an EFI or Windows program that holds no Linux and has no symbols of Xen; give "
                           "the ELF file that it "
                           "was made from or, for a stripped xen.efi, its map with --map");
    if (!elf_map_code(kernel, error))
        return false;
    symbols_mark_code(kernel);
    return true;
}

static bool read_tables(image *kernel, GError **error)
{
    const image_reader *reader = kernel->reader;
    return (!reader->describe || reader->describe(kernel, error)) && patches_read(kernel, error) &&
           (!reader->read_warnings || reader->read_warnings(kernel, error)) &&
           (!reader->read_fixups || reader->read_fixups(kernel, error));
}

image *image_open(const char *path, const char *map_path, GError **error)
{
    g_assert(registered.readers);
    arena *pool = arena_new();
    g_autoptr(image) kernel = ARENA_NEW(pool, image, 1);
    *kernel = (image){
        .pool = pool,
        .path = arena_printf(pool, "%s", path),
        .assumptions = arena_pointers(pool),
        .sections = arena_array(pool, sizeof(image_section)),
        .symbols = arena_array(pool, sizeof(image_symbol)),
        .names = arena_array(pool, sizeof(guint)),
        .debug = debug_info_new(pool),
        .warnings = arena_array(pool, sizeof(uint64_t)),
    };
    if (read_file(kernel, error) && elf_load(kernel, error) && read_symbols(kernel, map_path, error) &&
        find_code(kernel, error) && read_tables(kernel, error)) {
        g_ptr_array_add(kernel->assumptions, NULL);
        g_array_sort(kernel->warnings, address_order);
        return g_steal_pointer(&kernel);
    }
    if (kernel->member)
        g_prefix_error(error, "%s: ", kernel->member);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

void image_free(image *kernel)
{
    if (kernel)
        arena_free(kernel->pool);
}
