#include "image/details/details.h"
#include "image/kallsyms.h"
#include "image/private.h"
#include "image/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static GBytes *map_file(int descriptor, GError **error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        fail(error, "%s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        fail(error, "is %s, not a kernel image",
             S_ISDIR(status.st_mode) ? "a directory" : "a pipe or device");
    else if (status.st_size == 0)
        fail(error, "the file is empty");
    else {
        g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(descriptor, TRUE, error);
        return mapping ? g_mapped_file_get_bytes(mapping) : NULL;
    }
    return NULL;
}

static bool read_file(image *kernel, GError **error)
{
    const int descriptor = open(kernel->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail(error, "%s", g_strerror(errno));
    g_autoptr(GBytes) file = map_file(descriptor, error);
    if (!file) {
        close(descriptor);
        return false;
    }
    kernel->hash = arena_adopt(kernel->pool, digest_start(descriptor), (GDestroyNotify)digest_free);
    kernel->file =
        arena_adopt(kernel->pool, unpack(file, UNPACK_LIMIT, error), (GDestroyNotify)g_bytes_unref);
    return kernel->file != NULL;
}

static bool recover_kallsyms(image *kernel, GError **error)
{
    size_t count = 0;
    const image_section *text = image_sections(kernel, &count), *data = section_named(kernel, ".rodata");
    while (!text->executable) /* elf_load has seen that there is code */
        text++;
    g_autoptr(GError) cause = NULL;
    kallsyms_read(kernel->pool, data ? data : text, text, kernel->symbols, &cause);
    symbols_index(kernel);
    return !cause || fail(error, "this Linux has no symbol table, and %s; give its System.map with --map",
                          cause->message);
}

static bool read_symbols(image *kernel, const char *map_path, GError **error)
{
    if (!symtab_read(kernel, error))
        return false;
    symbols_index(kernel);
    family_recognise(kernel);
    /* With a map, kallsyms serve only to check it. */
    if (kernel->family == FAMILY_LINUX && !image_symbol_named(kernel, "_stext") &&
        !recover_kallsyms(kernel, map_path ? NULL : error) && !map_path)
        return false;
    if (map_path && !map_read(kernel, map_path, error))
        return false;
    family_recognise(kernel);
    if (kernel->family == FAMILY_LINUX && !image_symbol_named(kernel, "gdt_page"))
        debug_add_per_cpu_symbols(kernel);
    return true;
}

image *image_open(const char *path, const char *map_path, GError **error)
{
    arena *pool = arena_new();
    g_autoptr(image) kernel = ARENA_NEW(pool, image, 1);
    *kernel = (image){
        .pool = pool,
        .path = arena_printf(pool, "%s", path),
        .assumptions = arena_pointers(pool),
        .sections = arena_array(pool, sizeof(image_section)),
        .symbols = arena_array(pool, sizeof(image_symbol)),
        .names = arena_table(pool, g_str_hash, g_str_equal),
        .warnings = arena_array(pool, sizeof(uint64_t)),
    };
    if (read_file(kernel, error) && elf_load(kernel, error)) {
        kernel->debug = debug_info_new(pool);
        if (read_symbols(kernel, map_path, error) && family_describe(kernel, error) &&
            patches_read(kernel, error) && traps_read(kernel, error)) {
            g_ptr_array_add(kernel->assumptions, NULL);
            return g_steal_pointer(&kernel);
        }
    }
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

void image_free(image *kernel)
{
    if (kernel)
        arena_free(kernel->pool);
}

const char *image_path(const image *kernel)
{
    return kernel->path;
}

const char *image_sha256(const image *kernel)
{
    return digest_text(kernel->hash);
}

const char *image_version(const image *kernel)
{
    return kernel->version;
}

const uint8_t *image_elf(const image *kernel, size_t *size)
{
    return g_bytes_get_data(kernel->file, size);
}

void image_assume(image *kernel, const char *id, const char *text)
{
    if (g_ptr_array_find_with_equal_func(kernel->assumptions, id, g_str_equal, NULL))
        return;
    g_ptr_array_add(kernel->assumptions, (void *)id);
    g_ptr_array_add(kernel->assumptions, (void *)text);
}

const char *const *image_assumptions(const image *kernel)
{
    return (const char *const *)kernel->assumptions->pdata;
}
