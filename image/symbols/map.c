#include "image/symbols/map.h"

#include "image/format/section.h"
#include "image/symbols/map_text.h"
#include "image/symbols/symbol.h"

/* KASLR moves Linux by a multiple of this. */
enum { SLIDE_UNIT = 2 << 20 };

static const image_symbol *symbol_in(const GArray *symbols, const char *name)
{
    for (guint i = 0; i < symbols->len; i++)
        if (g_str_equal(g_array_index(symbols, image_symbol, i).name, name))
            return &g_array_index(symbols, image_symbol, i);
    return NULL;
}

static uint64_t code_start(const image *kernel)
{
    size_t count = 0;
    const image_section *section = image_sections(kernel, &count);
    while (!section->executable) /* elf_load has seen that there is code */
        section++;
    return section->address;
}

/* Moves a running kernel's addresses back. What lies below the kernel is a per-CPU offset, which has not
 * moved. */
static void undo_slide(const image *kernel, GArray *symbols)
{
    const image_symbol *start = symbol_in(symbols, "_stext");
    const uint64_t linked =
        symbol_address(kernel, "_stext") ? symbol_address(kernel, "_stext") : code_start(kernel);
    if (!start || (start->address - linked) % SLIDE_UNIT)
        return;
    const uint64_t slide = start->address - linked, lowest = start->address & -(uint64_t)SLIDE_UNIT;
    for (guint i = 0; i < symbols->len; i++) {
        image_symbol *symbol = &g_array_index(symbols, image_symbol, i);
        symbol->address -= symbol->address >= lowest ? slide : 0;
    }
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
    if (!map_text_read(kernel->pool, path, symbols, error))
        return false;
    undo_slide(kernel, symbols);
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
