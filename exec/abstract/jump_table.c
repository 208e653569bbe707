#include "exec/abstract/jump_table.h"

#include <string.h>

enum { TABLE_LIMIT = 256 };

address_list jump_table_cases(arena *pool, const image *kernel, term target, GHashTable *loaded)
{
    address_list cases = {0};
    const bool is_relative = target->op == OP_ADD && target->operand[0]->op == OP_SIGN_EXTEND;
    term address = g_hash_table_lookup(loaded, is_relative ? target->operand[0]->operand[0] : target);
    if (!address || address->op != OP_ADD || !term_is_constant(address->operand[1]))
        return cases;
    size_t available = 0;
    const uint8_t *table = image_bytes(kernel, address->operand[1]->value, &available);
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
