#include "image/symbols/map.h"

#include "image/format/section.h"
#include "image/symbols/symbol.h"

#include <stdio.h>

static bool parse_line(image *kernel, const char *line, GArray *symbols)
{
    char *rest = NULL;
    const uint64_t address = g_ascii_strtoull(line, &rest, 16);
    char type = 0;
    int start = 0, end = 0;
    if (rest == line)
        return strchr("Uvw", *line) && line[1] == ' '; /* undefined: nm prints no address */
    if (sscanf(rest, " %c %n%*s%n", &type, &start, &end) != 1 || end == 0 || rest[end] != '\0' ||
        !g_ascii_isspace(rest[start - 1]))
        return false;
    const image_symbol symbol = symbol_of(arena_printf(kernel->pool, "%s", rest + start), address, type);
    g_array_append_val(symbols, symbol);
    return true;
}

static bool parse(image *kernel, const char *path, GArray *symbols, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "the map %s is missing, or is no regular file", path);
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    if (strstr(text, "The real System.map is in"))
        return fail(error, "%s is Debian's placeholder; the real map is in the kernel's -dbg package", path);
    char *rest = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
    for (unsigned number = 1; rest; number++) {
        const char *line = g_strstrip(strsep(&rest, "\n"));
        if (*line && !parse_line(kernel, line, symbols))
            return fail(error, "%s:%u: expected an address, a type letter and a name", path, number);
    }
    return symbols->len > 0 || fail(error, "the map %s holds no symbols", path);
}

/* Where the image says that this symbol must be, whether or not it has symbols of its own. */
static bool fits(const image *kernel, const image_reader *const *readers, const image_symbol *symbol)
{
    const image_symbol *own = image_symbol_named(kernel, symbol->name);
    if (own && g_ascii_isupper(own->type) && g_ascii_isupper(symbol->type))
        return own->address == symbol->address;
    for (; *readers; readers++)
        if ((*readers)->symbol_fits && !(*readers)->symbol_fits(kernel, symbol))
            return false;
    return true;
}

bool map_read(image *kernel, const char *path, const image_reader *const *readers, GError **error)
{
    g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(image_symbol));
    if (!parse(kernel, path, symbols, error))
        return false;
    guint added = 0, in_code = 0, astray = 0;
    for (guint i = 0; i < symbols->len; i++) {
        const image_symbol symbol = g_array_index(symbols, image_symbol, i);
        if (!fits(kernel, readers, &symbol))
            return fail(error, "%s is the map of another build: %s is not at %#lx", path, symbol.name,
                        symbol.address);
        if (!symbol.is_data)
            ++*(image_holds_code(kernel, symbol.address, 1) ? &in_code : &astray);
        if (!image_symbol_named(kernel, symbol.name))
            g_array_index(symbols, image_symbol, added++) = symbol;
    }
    /* A few always stray: the marks at the ends of sections. */
    if (in_code <= astray)
        return fail(error, "%s is the map of another build: its functions are not in this image's code",
                    path);
    g_array_append_vals(kernel->symbols, symbols->data, added);
    symbols_index(kernel);
    return true;
}
