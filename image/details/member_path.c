#include "image/details/member_path.h"

#include "image/symbols/btf.h"
#include "image/symbols/debug.h"
#include "image/symbols/symbol.h"

#include <bpf/btf.h>

/* Of a union's members, the first. */
static const struct btf_member *member_at(const struct btf *types, const struct btf_type *type,
                                          uint64_t *offset)
{
    for (uint16_t i = 0; i < btf_vlen(type); i++) {
        const uint64_t start = btf_member_bit_offset(type, i) / 8;
        const int64_t size = btf__resolve_size(types, btf_members(type)[i].type);
        if (size > 0 && *offset - start < (uint64_t)size) {
            *offset -= start;
            return &btf_members(type)[i];
        }
    }
    return NULL;
}

/* Appends the members down to the scalar at this offset, and gives its type; NULL if none begins there. */
static const struct btf_type *descend(const struct btf *types, uint32_t id, uint64_t offset,
                                      const char *separator, GString *path)
{
    const struct btf_type *type = btf_resolve(types, id);
    for (unsigned depth = 0; type && btf_is_composite(type); depth++) {
        const struct btf_member *member = depth < NESTING_LIMIT ? member_at(types, type, &offset) : NULL;
        const char *name = member ? btf__name_by_offset(types, member->name_off) : NULL;
        if (!name)
            return NULL;
        if (*name)
            g_string_append_printf(path, "%s%s", separator, name);
        separator = *name ? "." : separator;
        type = btf_resolve(types, member->type);
    }
    return type && !offset && !btf_is_array(type) ? type : NULL;
}

/* By its address, since BTF knows only one of its names. The variables are the last of the types. */
static const struct btf_type *variable_at(const image *kernel, const struct btf *types, uint64_t address)
{
    for (uint32_t id = btf__type_cnt(types); --id > 0;) {
        const struct btf_type *type = btf__type_by_id(types, id);
        const char *name = btf_is_var(type) ? btf__name_by_offset(types, type->name_off) : NULL;
        const image_symbol *symbol = name ? image_symbol_named(kernel, name) : NULL;
        if (symbol && symbol->address == address)
            return type;
    }
    return NULL;
}

static bool follow(const struct btf *types, const struct btf_type *type, GString *path,
                   const uint64_t *offsets, unsigned count)
{
    g_string_append(path, btf__name_by_offset(types, type->name_off));
    for (unsigned i = 0; type && i < count; i++) {
        const gsize before = path->len;
        type = !i || btf_is_ptr(type) ? descend(types, type->type, offsets[i], i ? "->" : ".", path) : NULL;
        if (i && path->len == before)
            g_string_append(path, "[0]");
    }
    return type != NULL;
}

char *image_member_path(const image *kernel, const char *variable, const uint64_t *offsets, unsigned count)
{
    GString *path = g_string_new(NULL);
    const image_symbol *symbol = image_symbol_named(kernel, variable);
    const struct btf *types = debug_lock_btf(kernel);
    const struct btf_type *type = types && symbol ? variable_at(kernel, types, symbol->address) : NULL;
    const bool found = type && follow(types, type, path, offsets, count);
    debug_unlock(kernel);
    return g_string_free(path, !found);
}
