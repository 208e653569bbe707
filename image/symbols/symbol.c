#include "image/symbols/symbol.h"

#include "base/sorted.h"

image_symbol symbol_of(const char *name, uint64_t address, char type)
{
    return (image_symbol){.name = name,
                          .address = address,
                          .is_data = (type | 0x20) != 't' && (type | 0x20) != 'w',
                          .type = type};
}

static bool is_sorted(const image_symbol *symbols, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (symbols[i - 1].address > symbols[i].address)
            return false;
    return true;
}

/* Eight bytes at a time. Its top bit tells that the name is not all ASCII. */
static uint64_t hash_name(const char *name)
{
    const size_t length = strlen(name);
    uint64_t hash = length, word = 0, bits = 0;
    for (size_t i = 0; i < length && length < sizeof word; i++)
        word = word << 8 | (uint8_t)name[i];
    for (size_t i = 0; i < length; i += sizeof word) {
        if (length >= sizeof word)
            memcpy(&word, name + MIN(i, length - sizeof word), sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        bits |= word;
    }
    return hash >> 32 | (bits & UINT64_C(0x8080808080808080) ? UINT64_C(1) << 63 : 0);
}

/* Where the name is, or would go. Unlike a GHashTable, the table is sized once. A slot has 1 + the symbol's
 * index in its low bits, and in the others some of the hash, so that a search seldom visits another symbol.
 */
static guint *name_slot(const image *kernel, const char *name, guint hash)
{
    const image_symbol *symbols = (const image_symbol *)kernel->symbols->data;
    const guint low = kernel->names->len - 1;
    for (guint i = hash;; i++) {
        guint *slot = &g_array_index(kernel->names, guint, i & low);
        if (!*slot || ((*slot ^ hash) <= low && strcmp(symbols[(*slot & low) - 1].name, name) == 0))
            return slot;
    }
}

/* A name in a file is any bytes, but patterns and reports need text. */
static guint hash_as_text(image *kernel, image_symbol *symbol)
{
    const uint64_t hash = hash_name(symbol->name);
    if (hash >> 63)
        symbol->name = arena_adopt(kernel->pool, g_utf8_make_valid(symbol->name, -1), g_free);
    return (guint)(hash >> 63 ? hash_name(symbol->name) : hash);
}

/* Of several with one name, the global one wins, or else the first. */
static void index_name(image *kernel, guint index, guint hash)
{
    const image_symbol *symbols = (const image_symbol *)kernel->symbols->data, *added = &symbols[index];
    const guint low = kernel->names->len - 1;
    guint *slot = name_slot(kernel, added->name, hash);
    if (!*slot || (g_ascii_isupper(added->type) && !g_ascii_isupper(symbols[(*slot & low) - 1].type)))
        *slot = (hash & ~low) | (index + 1);
}

void symbols_index(image *kernel)
{
    enum { AHEAD = 16 }; /* Each slot is a miss of the cache. */
    size_t count = 0;
    const image_symbol *symbols = image_symbols(kernel, &count);
    if (!is_sorted(symbols, count))
        array_sort_by_address(kernel->symbols, image_symbol);
    g_array_set_size(kernel->names, 0);
    g_array_set_size(kernel->names, 2U << g_bit_storage(count));
    g_autofree guint *hashes = g_new0(guint, count + AHEAD);
    for (guint i = 0; i < count; i++)
        hashes[i] = hash_as_text(kernel, &g_array_index(kernel->symbols, image_symbol, i));
    for (guint i = 0; i < count; i++) {
        __builtin_prefetch(
            &g_array_index(kernel->names, guint, hashes[i + AHEAD] & (kernel->names->len - 1)));
        index_name(kernel, i, hashes[i]);
    }
}

void symbols_mark_code(image *kernel)
{
    for (guint i = 0; i < kernel->symbols->len; i++) {
        image_symbol *symbol = &g_array_index(kernel->symbols, image_symbol, i);
        const image_section *section = image_section_at(kernel, symbol->address);
        if (section && section->executable && !section->is_text)
            symbol->is_data = symbol->is_object;
    }
}

const image_symbol *image_symbols(const image *kernel, size_t *count)
{
    *count = kernel->symbols->len;
    return (const image_symbol *)kernel->symbols->data;
}

const image_symbol *image_symbol_named(const image *kernel, const char *name)
{
    const guint found =
        kernel->names->len ? *name_slot(kernel, name, (guint)hash_name(name)) & (kernel->names->len - 1) : 0;
    return found ? &g_array_index(kernel->symbols, image_symbol, found - 1) : NULL;
}

uint64_t symbol_address(const image *kernel, const char *name)
{
    const image_symbol *symbol = image_symbol_named(kernel, name);
    return symbol ? symbol->address : 0;
}

/* How many symbols lie at or before the address. */
static size_t count_up_to(const image *kernel, uint64_t address)
{
    return array_count_up_to(kernel->symbols, image_symbol, address);
}

uint64_t symbol_extent(const image *kernel, const image_symbol *symbol)
{
    const size_t next = count_up_to(kernel, symbol->address);
    if (symbol->size || next == kernel->symbols->len)
        return symbol->size;
    return g_array_index(kernel->symbols, image_symbol, next).address - symbol->address;
}

/* A linker script's mark says where something else begins or ends, not what is here. */
static bool is_boundary(const char *name)
{
    static const struct {
        const char *prefix, *suffix;
    } FORMS[] = {{"_", "_start"}, {"", "_end"},   {"_", "_begin"}, {"__start_", ""},
                 {"__stop_", ""}, {"__end_", ""}, {"_", "text"},   {"_", "data"},
                 {"__pfx_", ""},  {"__cfi_", ""}, {"__pi_", ""},   {"", "_array"}};
    const size_t length = strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++) {
        if (g_str_has_prefix(name, FORMS[i].prefix) &&
            g_str_has_suffix(name + strlen(FORMS[i].prefix), FORMS[i].suffix))
            return true;
    }
    return length > strlen("_stext") && name[0] == '_' && g_str_has_prefix(name + 2, "text");
}

/* Only what kallsyms knows too counts here, so that stripping an image does not rename its places. */
static bool reads_better(const image_symbol *a, const image_symbol *b)
{
    if (is_boundary(a->name) != is_boundary(b->name))
        return is_boundary(b->name);
    if (g_ascii_isupper(a->type) != g_ascii_isupper(b->type))
        return g_ascii_isupper(a->type);
    if (strspn(a->name, "_") != strspn(b->name, "_"))
        return strspn(a->name, "_") < strspn(b->name, "_");
    return strcmp(a->name, b->name) < 0;
}

static const image_symbol *nearest_from(const image *kernel, uint64_t start, uint64_t address)
{
    const image_symbol *best = NULL;
    for (size_t i = count_up_to(kernel, address); i-- > 0;) {
        const image_symbol *symbol = &g_array_index(kernel->symbols, image_symbol, i);
        if (symbol->address < (best ? best->address : start))
            break;
        const bool is_plain_number = g_ascii_tolower(symbol->type) == 'a';
        if (!is_plain_number && (!best || reads_better(symbol, best)))
            best = symbol;
    }
    return best;
}

const image_symbol *image_symbol_before(const image *kernel, uint64_t address)
{
    const image_section *section = image_section_at(kernel, address);
    return section ? nearest_from(kernel, section->address, address) : NULL;
}

static char *describe(const image_symbol *symbol, uint64_t address)
{
    if (!symbol)
        return g_strdup_printf("0x%lx", address);
    if (symbol->address == address)
        return g_strdup(symbol->name);
    return g_strdup_printf("%s+0x%lx", symbol->name, address - symbol->address);
}

char *image_locate(const image *kernel, uint64_t address)
{
    return describe(image_symbol_before(kernel, address), address);
}

char *image_locate_per_cpu(const image *kernel, uint64_t offset)
{
    if (offset < kernel->per_cpu.size)
        return describe(nearest_from(kernel, 0, offset), offset);
    return image_locate(kernel, offset);
}
