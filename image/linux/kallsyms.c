/* The arrays, each aligned to 8 bytes or, from 7.0, to 4:
 *
 *   to 4.5     addresses  count  names  markers  tokens  token index
 *   to 6.3     offsets  base  count  names  markers  [order]  tokens  token index
 *   from 6.4   count  names  markers  tokens  token index  offsets  [base]  order
 *
 * A name is a length and that many token numbers; marker n is where name 256 n starts. A marker has 8 bytes
 * before 4.20, and then 4. Each array is accepted only if the others bear it out. */
#include "image/linux/kallsyms.h"

#include "image/symbols/symbol.h"

enum {
    TOKEN_COUNT = 256,
    NAMES_PER_MARKER = 256,
    NAME_LIMIT = 512,
    SYMBOL_LIMIT = 1 << 21,
    TRIAL_LIMIT = 1000
};

typedef struct {
    const image_section *data;
    unsigned trials; /* bounds the time that a damaged image can take */
    size_t alignment, marker_size;
    size_t count;
    size_t count_at, names_at, tokens_at, index_at; /* offsets into the data */
} layout;

typedef enum {
    WHOLE_ADDRESS,
    ABSOLUTE_PER_CPU, /* SMP before 6.15: a per-CPU offset as it is, anything else as base - 1 - address */
    FROM_BASE,
    FROM_ITSELF, /* from 7.0, which has no base */
} encoding;

static size_t align_up(size_t offset, size_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* Reads 0 outside the data, which no check below takes for a table. */
static inline uint64_t number_at(const layout *table, size_t offset, size_t size)
{
    const bool inside = offset < table->data->size && size <= table->data->size - offset;
    return inside ? load_unsigned(table->data->bytes + offset, size) : 0;
}

static size_t skip_token(const layout *table, size_t offset)
{
    for (unsigned length = 0; length < NAME_LIMIT && number_at(table, offset, 1); length++)
        offset++;
    return offset + 1;
}

static bool find_tokens(layout *table, size_t digits_at)
{
    size_t end = digits_at;
    for (unsigned token = '0'; token < TOKEN_COUNT; token++)
        end = skip_token(table, end);
    table->index_at = align_up(end, table->alignment);
    table->tokens_at = digits_at - number_at(table, table->index_at + sizeof(uint16_t) * '0', 2);
    if (table->tokens_at > digits_at || table->index_at + sizeof(uint16_t) * TOKEN_COUNT > table->data->size)
        return false;
    size_t at = table->tokens_at;
    for (size_t token = 0; token < TOKEN_COUNT; token++, at = skip_token(table, at))
        if (number_at(table, table->index_at + 2 * token, 2) != at - table->tokens_at)
            return false;
    return at == end;
}

/* Steps over a name's length, which takes a second byte from 128 on. */
static size_t read_length(const layout *table, size_t *at)
{
    const size_t first = number_at(table, (*at)++, 1);
    return first < 0x80 ? first : (first & 0x7f) | number_at(table, (*at)++, 1) << 7;
}

static bool names_match_markers(const layout *table, size_t markers_at)
{
    size_t at = table->names_at;
    for (size_t i = 0; i < table->count; i++) {
        if (i % NAMES_PER_MARKER == 0 &&
            number_at(table, markers_at + i / NAMES_PER_MARKER * table->marker_size, table->marker_size) !=
                at - table->names_at)
            return false;
        const size_t length = read_length(table, &at);
        at += length;
        if (length == 0 || at > markers_at)
            return false;
    }
    return align_up(at, table->alignment) == markers_at;
}

/* The count says how far before the tokens the markers are, given the sizes of their entries and of
 * `order`'s. */
static bool count_fits(layout *table, size_t marker_size, size_t order_entry_size)
{
    table->marker_size = marker_size;
    const size_t markers = align_up(table->count, NAMES_PER_MARKER) / NAMES_PER_MARKER;
    const size_t between = align_up(markers * table->marker_size, table->alignment) +
                           align_up(table->count * order_entry_size, table->alignment);
    if (table->names_at + table->count * 2 + between > table->tokens_at)
        return false;
    const size_t markers_at = table->tokens_at - between;
    const size_t last_name =
        table->names_at + number_at(table, markers_at + (markers - 1) * marker_size, marker_size);
    if (number_at(table, markers_at, marker_size) != 0 ||
        markers_at - last_name > (size_t)NAMES_PER_MARKER * NAME_LIMIT)
        return false;
    return table->trials++ < TRIAL_LIMIT && names_match_markers(table, markers_at);
}

static bool find_names(layout *table)
{
    for (table->names_at = table->tokens_at; table->names_at >= table->alignment;
         table->names_at -= table->alignment) {
        table->count_at = table->names_at - table->alignment;
        table->count = number_at(table, table->count_at, 4);
        if (table->count > 0 && table->count <= SYMBOL_LIMIT &&
            table->count == number_at(table, table->count_at, table->alignment) &&
            (count_fits(table, 4, 0) || count_fits(table, 4, 3) || count_fits(table, 4, 4) ||
             count_fits(table, 8, 0)))
            return true;
    }
    return false;
}

typedef struct {
    const char *text;
    size_t length;
} token_text;

/* The first letter of what the tokens spell is the symbol's type. */
static bool expand_names(arena *pool, const layout *table, image_symbol *symbols)
{
    /* A copy of a fixed size is several times faster. The index follows the tokens. */
    enum { SHORT_TOKEN = 16, NAMES_BLOCK = 64 << 10 };
    const uint8_t *bytes = table->data->bytes;
    token_text tokens[TOKEN_COUNT];
    for (size_t i = 0; i < TOKEN_COUNT; i++) {
        const size_t start = table->tokens_at + number_at(table, table->index_at + sizeof(uint16_t) * i, 2);
        tokens[i] = (token_text){(const char *)bytes + start, skip_token(table, start) - 1 - start};
    }
    size_t at = table->names_at, room = 0;
    char *name = NULL;
    for (size_t i = 0; i < table->count; i++) {
        if (room < NAME_LIMIT + 2 + SHORT_TOKEN)
            name = arena_adopt(pool, g_malloc(room = NAMES_BLOCK), g_free);
        size_t size = 0;
        for (size_t left = read_length(table, &at); left > 0; left--) {
            const token_text *next = &tokens[bytes[at++]];
            if (size + next->length > NAME_LIMIT + 1)
                return false;
            memcpy(name + size, next->text, SHORT_TOKEN);
            if (next->length > SHORT_TOKEN)
                memcpy(name + size, next->text, next->length);
            size += next->length;
        }
        if (size < 2)
            return false;
        if (name[0] == 'A') /* per-CPU variables are the only absolute symbols kept */
            name[0] = 'D';
        symbols[i] = symbol_of(name + 1, 0, name[0]);
        name[size] = '\0';
        name += size + 1;
        room -= size + 1;
    }
    return true;
}

static uint64_t address_at(const layout *table, size_t at, encoding form, uint64_t base)
{
    const uint64_t offset = load_signed(table->data->bytes + at, 4);
    switch (form) {
    case WHOLE_ADDRESS:
        return load_unsigned(table->data->bytes + at, 8);
    case ABSOLUTE_PER_CPU:
        return (int64_t)offset >= 0 ? offset : base - 1 - offset;
    case FROM_BASE:
        return base + (uint32_t)offset;
    default:
        return table->data->address + at + offset;
    }
}

/* The right reading puts the symbols in order, and _stext in the code. */
static bool assign_addresses(const layout *table, size_t offsets_at, encoding form, const image_section *text,
                             image_symbol *symbols)
{
    const size_t size = form == WHOLE_ADDRESS ? 8 : 4;
    if (offsets_at > table->data->size || table->count * size > table->data->size - offsets_at)
        return false;
    const uint64_t base = number_at(table, align_up(offsets_at + table->count * 4, 8), 8);
    bool anchored = false;
    for (size_t i = 0; i < table->count; i++) {
        symbols[i].address = address_at(table, offsets_at + i * size, form, base);
        if (i > 0 && symbols[i].address < symbols[i - 1].address)
            return false;
        anchored = anchored || (symbols[i].address - text->address < text->size &&
                                g_str_equal(symbols[i].name, "_stext"));
    }
    return anchored;
}

static bool find_addresses(const layout *table, const image_section *text, image_symbol *symbols)
{
    const size_t before = table->count_at - sizeof(uint64_t) - align_up(table->count * 4, 8);
    const size_t after = table->index_at + sizeof(uint16_t) * TOKEN_COUNT;
    return assign_addresses(table, after, ABSOLUTE_PER_CPU, text, symbols) ||
           assign_addresses(table, after, FROM_BASE, text, symbols) ||
           assign_addresses(table, after, FROM_ITSELF, text, symbols) ||
           assign_addresses(table, before, ABSOLUTE_PER_CPU, text, symbols) ||
           assign_addresses(table, before, FROM_BASE, text, symbols) ||
           assign_addresses(table, table->count_at - table->count * 8, WHOLE_ADDRESS, text, symbols);
}

static bool read_symbols(arena *pool, layout *table, const image_section *text, GArray *symbols)
{
    if (!find_names(table))
        return false;
    const guint known = symbols->len;
    g_array_set_size(symbols, known + (guint)table->count);
    image_symbol *added = &g_array_index(symbols, image_symbol, known);
    if (expand_names(pool, table, added) && find_addresses(table, text, added))
        return true;
    g_array_set_size(symbols, known);
    return false;
}

bool kallsyms_read(arena *pool, const image_section *data, const image_section *text, GArray *symbols,
                   GError **error)
{
    /* A character that occurs in any name is its own token, so the digits stand in a row. */
    static const char digits[] = {'0', 0, '1', 0, '2', 0, '3', 0, '4', 0,
                                  '5', 0, '6', 0, '7', 0, '8', 0, '9', 0};
    layout table = {.data = data};
    for (size_t from = 0; data->bytes && table.trials++ < TRIAL_LIMIT;) {
        const uint8_t *found = memmem(data->bytes + from, data->size - from, digits, sizeof digits);
        if (!found)
            break;
        const size_t digits_at = (size_t)(found - data->bytes);
        bool has_tokens = false;
        for (table.alignment = 8; table.alignment >= 4; table.alignment /= 2) {
            if (!find_tokens(&table, digits_at))
                continue;
            has_tokens = true;
            if (read_symbols(pool, &table, text, symbols))
                return true;
        }
        if (has_tokens)
            return fail(error, "its kallsyms are in a layout that is not understood");
        from = digits_at + 1;
    }
    return fail(error, "no kallsyms");
}
