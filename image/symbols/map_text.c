#include "image/symbols/map_text.h"

#include "base/input.h"
#include "image/format/inflate.h"
#include "image/symbols/symbol.h"

#include <stdio.h>
#include <unistd.h>

/* A pipe may have no end, and a small file may unpack to anything. */
enum { LONGEST_LINE = 1 << 16, LINE_LIMIT = 1 << 24, PIPE_LIMIT = 256 << 20 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool parse_line(arena *pool, const char *line, GArray *symbols)
{
    char *rest = NULL;
    const uint64_t address = g_ascii_strtoull(line, &rest, 16);
    char type = 0;
    int start = 0, end = 0;
    if (rest == line)
        return strchr("Uvw", *line) && line[1] == ' '; /* undefined: nm prints no address */
    if (sscanf(rest, " %c %n%*s%n", &type, &start, &end) != 1 || end == 0 ||
        !g_ascii_isspace(rest[start - 1]))
        return false;
    if (rest[end] != '\0') /* a symbol of a module, which is not in the image */
        return rest[end + (int)strspn(rest + end, " \t")] == '[' && g_str_has_suffix(rest, "]");
    const char *after_file = strchr(rest + start, '#'); /* Xen's form of a static symbol */
    const image_symbol symbol =
        symbol_of(arena_printf(pool, "%s", after_file ? after_file + 1 : rest + start), address, type);
    g_array_append_val(symbols, symbol);
    return true;
}

static bool parse_lines(arena *pool, FILE *file, const char *path, GArray *symbols, GError **error)
{
    g_autofree char *text = g_malloc(LONGEST_LINE);
    for (unsigned number = 1; fgets(text, LONGEST_LINE, file); number++) {
        const bool is_whole = strchr(text, '\n') || feof(file);
        char *line = text + (number == 1 && g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
        g_strstrip(line);
        if (strstr(line, "The real System.map is in"))
            return fail(error, "%s is Debian's placeholder; the real map is in the kernel's -dbg package",
                        path);
        if (!is_whole || (*line && !parse_line(pool, line, symbols)))
            return fail(error, "%s:%u: expected an address, a type letter and a name", path, number);
        if (number == LINE_LIMIT)
            return fail(error, "the map %s has more lines than any kernel has symbols", path);
    }
    return true;
}

static bool has_addresses(const GArray *symbols)
{
    for (guint i = 0; i < symbols->len; i++)
        if (g_array_index(symbols, image_symbol, i).address)
            return true;
    return false;
}

static ssize_t read_unpacked(void *reader, char *into, size_t size)
{
    const ssize_t count = archive_read_data(reader, into, size);
    return count < 0 ? -1 : count;
}

static bool read_map(arena *pool, int descriptor, const char *path, GArray *symbols, GError **error)
{
    g_autoptr(archive) reader = inflate_new_reader();
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (archive_read_open_fd(reader, descriptor, LONGEST_LINE) != ARCHIVE_OK)
        return fail(error, "the map %s cannot be read: %s", path,
                    archive_errno(reader) > 0 ? g_strerror(archive_errno(reader))
                                              : archive_error_string(reader));
    const bool is_empty = archive_read_next_header(reader, &(struct archive_entry *){NULL}) == ARCHIVE_EOF;
    g_autoptr(FILE) file = fopencookie(reader, "r", (cookie_io_functions_t){.read = read_unpacked});
    if (!is_empty && !parse_lines(pool, file, path, symbols, error))
        return false;
    if (ferror(file))
        return fail(error, "the map %s cannot be read: %s", path, archive_error_string(reader));
    if (!symbols->len)
        return fail(error, "the map %s holds no symbols", path);
    return has_addresses(symbols) ||
           fail(error,
                "every address in %s is zero, which is how /proc/kallsyms hides them; read it as root, with "
                "kernel.kptr_restrict below 2",
                path);
}

bool map_text_read(arena *pool, const char *path, GArray *symbols, GError **error)
{
    const int descriptor = input_open(path, PIPE_LIMIT, error);
    if (descriptor < 0) {
        g_prefix_error(error, "the map %s is missing, or cannot be read: ", path);
        return false;
    }
    const bool is_read = read_map(pool, descriptor, path, symbols, error);
    close(descriptor);
    return is_read;
}
