#include "check/infer/boot_data.h"

#include "smt/term/rewrite.h"

typedef struct {
    term base;
    uint64_t offset;
    term value;
} first_word;

static guint hash_word(const void *key)
{
    const first_word *word = key;
    return (guint)(word->offset / 8) + (word->base ? word->base->id << 12 : 0);
}

static gboolean same_word(const void *left, const void *right)
{
    const first_word *a = left, *b = right;
    return a->base == b->base && a->offset == b->offset;
}

static gboolean is_from_file(void *key, void *value G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return !((const first_word *)key)->base;
}

static void free_terms(void *data)
{
    term_store_free(((boot_data *)data)->store);
}

boot_data *boot_data_new(arena *pool, const image *kernel)
{
    boot_data *data = ARENA_NEW(pool, boot_data, 1);
    *data = (boot_data){.pool = pool,
                        .store = term_store_new(),
                        .kernel = kernel,
                        .words = arena_table(pool, hash_word, same_word),
                        .wholes = arena_table(pool, NULL, NULL)};
    return arena_adopt(pool, data, free_terms);
}

void boot_data_drop_terms(boot_data *data)
{
    g_hash_table_remove_all(data->words);
    g_hash_table_remove_all(data->wholes);
    data->shared.count = 0;
    free_terms(data);
    data->store = term_store_new();
}

void boot_data_share(boot_data *data, term value)
{
    const term_list variables = value->tags & BOOT_ALLOCATED ? term_variables(value) : (term_list){0};
    EACH(each, variables) {
        if ((*each)->tags & BOOT_ALLOCATED)
            list_include(data->pool, &data->shared, *each);
    }
}

bool extent_holds(extent bytes, uint64_t address)
{
    return address - bytes.start < bytes.size;
}

extent extent_of_object(const image *kernel, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(kernel, address);
    const image_section *section = image_section_at(kernel, address);
    if (!symbol || !section || (symbol->size && address - symbol->address >= symbol->size))
        return (extent){address, 8};
    if (symbol->size)
        return (extent){symbol->address, symbol->size};
    size_t count;
    const image_symbol *all = image_symbols(kernel, &count), *next = symbol;
    while (next < all + count && next->address <= address)
        next++;
    const uint64_t end =
        MIN(next < all + count ? next->address : UINT64_MAX, section->address + section->size);
    return (extent){symbol->address, end - symbol->address};
}

watched_table *boot_data_table_at(const boot_data *data, uint64_t address)
{
    watched_table *found = NULL;
    EACH(table, data->watched) {
        if (extent_holds(table->bytes, address) && (!found || table->is_idt > found->is_idt))
            found = table;
    }
    return found;
}

static bool covers(extent outer, extent inner)
{
    return extent_holds(outer, inner.start) && extent_holds(outer, inner.start + inner.size - 1);
}

bool boot_data_distrust(boot_data *data, extent bytes)
{
    EACH(known, data->unknown) {
        if (covers(*known, bytes))
            return false;
    }
    list_add(data->pool, &data->unknown, bytes);
    g_hash_table_foreach_remove(data->words, is_from_file, NULL);
    return true;
}

void boot_data_trust_again(boot_data *data)
{
    data->unknown.count = data->spoilers.count = 0;
    g_hash_table_foreach_remove(data->words, is_from_file, NULL);
}

bool boot_data_watch(boot_data *data, extent bytes, bool is_idt)
{
    EACH(known, data->watched) {
        if (known->is_idt == is_idt && covers(known->bytes, bytes))
            return false;
    }
    list_add(data->pool, &data->watched, {bytes, is_idt, NULL});
    g_hash_table_foreach_remove(data->words, is_from_file, NULL);
    return true;
}

term boot_data_unknown(const boot_data *data, unsigned width)
{
    return term_variable(data->store, width, "", 0);
}

/* Only relocation writes these. */
static bool is_fixed(const image_section *section)
{
    return section->constant || g_str_has_prefix(section->name, ".got") ||
           g_str_has_prefix(section->name, ".data.rel.ro") || g_str_equal(section->name, ".init_array");
}

static bool file_byte(const boot_data *data, uint64_t address, uint64_t *value)
{
    const image_section *section = image_section_at(data->kernel, address);
    if (!section)
        return false;
    EACH(bytes, data->unknown) {
        if (extent_holds(*bytes, address) && !is_fixed(section) && !boot_data_table_at(data, address))
            return false;
    }
    *value = section->bytes ? section->bytes[address - section->address] : 0;
    return true;
}

static term file_word(const boot_data *data, uint64_t address)
{
    uint64_t value = 0, unknown = 0;
    for (unsigned i = 0; i < 8; i++) {
        uint64_t byte = 0;
        if (!file_byte(data, address + i, &byte))
            unknown |= UINT64_C(0xff) << 8 * i;
        value |= byte << 8 * i;
    }
    return unknown ? term_with(OP_OR, term_with(OP_AND, boot_data_unknown(data, 64), unknown), value)
                   : term_constant(data->store, 64, value);
}

term boot_data_word(boot_data *data, term base, uint64_t offset)
{
    first_word *word = g_hash_table_lookup(data->words, &(first_word){base, offset, NULL});
    if (!word) {
        word = ARENA_NEW(data->pool, first_word, 1);
        const uint32_t tags = base ? base->tags & BOOT_ARGUMENT : 0;
        *word = (first_word){base, offset,
                             base ? term_variable(data->store, 64, "", tags) : file_word(data, offset)};
        g_hash_table_add(data->words, word);
    }
    return word->value;
}
