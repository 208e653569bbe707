#include "exec/abstract/jump_table.h"

#include <string.h>

enum { TABLE_LIMIT = 256 };

static bool is_of_offsets(term target)
{
    return target->op == OP_ADD && target->operand[0]->op == OP_SIGN_EXTEND;
}

/* 0 if the target comes from no table. */
static uint64_t table_of(term target, GHashTable *loaded)
{
    term address =
        g_hash_table_lookup(loaded, is_of_offsets(target) ? target->operand[0]->operand[0] : target);
    return address ? term_offset(address) : 0;
}

address_list jump_table_cases(arena *pool, const image *kernel, term target, GHashTable *loaded)
{
    address_list cases = {0};
    const bool is_relative = is_of_offsets(target);
    if (!table_of(target, loaded) || (is_relative && !term_is_constant(target->operand[1])))
        return cases;
    size_t available = 0;
    const uint8_t *table = image_bytes(kernel, table_of(target, loaded), &available);
    const size_t size = is_relative ? 4 : 8;
    for (size_t i = 0; table && i < MIN(TABLE_LIMIT, available / size); i++) {
        uint64_t entry = 0;
        memcpy(&entry, table + i * size, size);
        entry = is_relative ? target->operand[1]->value + (uint64_t)(int32_t)entry : entry;
        const image_section *section = image_section_at(kernel, entry);
        if (!section || !section->executable)
            break;
        list_add(pool, &cases, entry);
    }
    return cases;
}

address_list jump_table_switch(arena *pool, const image *kernel, uint64_t jump, term target,
                               GHashTable *loaded)
{
    const address_list all = jump_table_cases(pool, kernel, target, loaded);
    const image_symbol *own = image_symbol_before(kernel, jump);
    const image_section *section = image_section_at(kernel, table_of(target, loaded));
    address_list cases = {0};
    bool is_switch = false;
    EACH(each, all) {
        const image_symbol *holder = image_symbol_before(kernel, *each);
        if (holder && holder != own && holder->size && holder->address != *each &&
            !strstr(holder->name, ".cold"))
            break; /* The next function's table begins here. */
        is_switch = is_switch || holder == own;
        list_add(pool, &cases, *each);
    }
    return is_switch && section->constant && cases.count < TABLE_LIMIT ? cases : (address_list){0};
}
