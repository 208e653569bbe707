#include "result/address_text.h"

static const image_symbol *nameable_symbol(const check_target *target, uint64_t address, const char *pattern)
{
    const image_symbol *symbol = image_symbol_before(target->kernel, address);
    const image_symbol *named = symbol ? image_symbol_named(target->kernel, symbol->name) : NULL;
    return named && named->address == symbol->address &&
                   g_regex_match_simple(pattern, symbol->name, G_REGEX_RAW, 0)
               ? symbol
               : NULL;
}

static const char *plus(arena *pool, const char *text, uint64_t offset)
{
    const bool is_negative = offset >> 63;
    return offset ? arena_printf(pool, "%s %c 0x%" PRIx64, text, is_negative ? '-' : '+',
                                 is_negative ? -offset : offset)
                  : text;
}

const char *address_name(const check_target *target, uint64_t address)
{
    const image_symbol *symbol = nameable_symbol(target, address, "^[A-Za-z0-9_.$/]+\\z");
    return symbol && symbol->address == address ? symbol->name
                                                : arena_printf(target->pool, "0x%" PRIx64, address);
}

const char *address_formula(const check_target *target, uint64_t address)
{
    const image_symbol *symbol = nameable_symbol(target, address, "^[A-Za-z_][A-Za-z0-9_]*\\z");
    return symbol && (symbol->address == address || address - symbol->address < symbol->size)
               ? plus(target->pool, symbol->name, address - symbol->address)
               : arena_printf(target->pool, "0x%" PRIx64, address);
}

const char *resumption_formula(const check_target *target, const resumption *taken)
{
    const char *text = taken->root == CPU_COUNT
                           ? address_formula(target, taken->offsets[0])
                           : plus(target->pool, taken->root == CPU_GS_BASE ? "gs" : field_name(taken->root),
                                  taken->offsets[0]);
    for (unsigned i = 1; i <= taken->loads; i++)
        text = plus(target->pool, arena_printf(target->pool, "*(%s)", text), taken->offsets[i]);
    return text;
}
