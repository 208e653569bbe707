#include "image/symbols/btf.h"

#include "image/symbols/symbol.h"

#include <bpf/btf.h>

const struct btf_type *btf_resolve(const struct btf *types, uint32_t id)
{
    const int resolved = btf__resolve_type(types, id);
    return resolved < 0 ? NULL : btf__type_by_id(types, (uint32_t)resolved);
}

/* Adds the member's offset and returns its type. Members of anonymous members count as the structure's own.
 */
static const struct btf_type *find_member(const struct btf *types, const struct btf_type *type,
                                          const char *name, uint64_t *offset, unsigned depth)
{
    if (!type || !btf_is_composite(type) || depth > NESTING_LIMIT)
        return NULL;
    for (uint16_t i = 0; i < btf_vlen(type); i++) {
        const struct btf_member *member = &btf_members(type)[i];
        const struct btf_type *found = btf_resolve(types, member->type);
        if (member->name_off == 0)
            found = find_member(types, found, name, offset, depth + 1);
        else if (g_strcmp0(btf__name_by_offset(types, member->name_off), name) != 0)
            continue;
        if (found) {
            *offset += btf_member_bit_offset(type, i) / 8;
            return found;
        }
    }
    return NULL;
}

bool btf_path_offset(const struct btf *types, char *const *path, uint64_t *offset)
{
    const int id = btf__find_by_name_kind(types, path[0], BTF_KIND_STRUCT);
    const struct btf_type *type = id < 0 ? NULL : btf_resolve(types, (uint32_t)id);
    *offset = 0;
    while (type && *++path)
        type = find_member(types, type, *path, offset, 0);
    return type != NULL;
}

void btf_section_symbols(const struct btf *types, const image_section *data, GArray *symbols)
{
    const int id = btf__find_by_name_kind(types, data->name, BTF_KIND_DATASEC);
    if (id < 0)
        return;
    const struct btf_type *section = btf__type_by_id(types, (uint32_t)id);
    for (uint16_t i = 0; i < btf_vlen(section); i++) {
        const struct btf_var_secinfo *place = &btf_var_secinfos(section)[i];
        const struct btf_type *variable = btf__type_by_id(types, place->type);
        const char *name = variable ? btf__name_by_offset(types, variable->name_off) : NULL;
        if (!name)
            continue;
        image_symbol symbol = symbol_of(name, data->address + place->offset, 'd');
        symbol.size = place->size;
        g_array_append_val(symbols, symbol);
    }
}
