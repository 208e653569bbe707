#include "check/infer/references.h"

#include "image/patch/patch.h"

#include <string.h>

enum { WIDEST_ACCESS = 64 };

typedef struct {
    uint64_t address, target; /* `target` is 0 unless it is a direct jump, branch or call */
    ZydisMnemonic mnemonic;
    bool falls; /* into the next one of the list */
    bool is_padding;
} swept;

struct references {
    arena *pool;
    const image *kernel;
    LIST(swept) code;   /* by address */
    reference_list all; /* by `to` */
};

static void add(references *index, reference found)
{
    if (found.to >= UINT16_MAX || image_section_at(index->kernel, found.to))
        list_add(index->pool, &index->all, found);
}

static void note_operand(references *index, const instruction *decoded, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        add(index, decoded->is_direct
                       ? (reference){decoded->target, decoded->address, 1, REFERENCE_JUMP}
                       : (reference){operand->imm.value.u, decoded->address, 1, REFERENCE_ADDRESS});
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || decoded->decoded.mnemonic == ZYDIS_MNEMONIC_NOP)
        return;
    const bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
    const bool is_fixed = is_relative || (!operand->mem.base && !operand->mem.index);
    const bool stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    const reference_kind kind = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? REFERENCE_ADDRESS
                                : is_fixed ? (stores ? REFERENCE_STORE : REFERENCE_LOAD)
                                           : (stores ? REFERENCE_INDEXED_STORE : REFERENCE_INDEXED_LOAD);
    const uint64_t to = (uint64_t)operand->mem.disp.value + (is_relative ? instruction_end(decoded) : 0);
    const unsigned size = kind == REFERENCE_ADDRESS ? 1 : CLAMP(operand->size / 8U, 1, WIDEST_ACCESS);
    add(index, (reference){to, decoded->address, size, kind});
}

static void note_instruction(references *index, const instruction *decoded)
{
    const ZydisMnemonic name = decoded->decoded.mnemonic;
    const bool falls = decoded->flow == FLOW_NEXT || decoded->flow == FLOW_BRANCH ||
                       decoded->flow == FLOW_CALL || name == ZYDIS_MNEMONIC_INT ||
                       name == ZYDIS_MNEMONIC_INT1;
    const bool is_padding = name == ZYDIS_MNEMONIC_NOP || (!decoded->bytes[0] && !decoded->bytes[1]);
    list_add(index->pool, &index->code, {decoded->address, decoded->target, name, falls, is_padding});
    for (unsigned i = 0; i < decoded->decoded.operand_count_visible; i++)
        note_operand(index, decoded, &decoded->operands[i]);
}

static void stop_falling(references *index)
{
    if (index->code.count)
        index->code.at[index->code.count - 1].falls = false;
}

/* From one symbol to the next. Neither padding nor a call that never returns runs into a function. */
static void sweep_code(references *index, const image_section *section, extent bytes, bool is_function)
{
    const swept *last = index->code.count ? &index->code.at[index->code.count - 1] : NULL;
    if (is_function && last && (last->is_padding || last->mnemonic == ZYDIS_MNEMONIC_CALL))
        stop_falling(index);
    for (uint64_t at = bytes.start; extent_holds(bytes, at);) {
        instruction decoded;
        const uint64_t offset = at - section->address;
        if (instruction_decode(&decoded, section->bytes + offset, section->size - offset, at)) {
            note_instruction(index, &decoded);
            at = instruction_end(&decoded);
        } else {
            stop_falling(index);
            at++;
        }
    }
}

/* Pointers need not be aligned: the one in LIDT's operand is not. */
static void sweep_data(references *index, const image_section *section, extent bytes)
{
    stop_falling(index);
    for (uint64_t at = bytes.start, word; at + sizeof word <= bytes.start + bytes.size; at += 2 - at % 2) {
        memcpy(&word, section->bytes + (at - section->address), sizeof word);
        if (word && image_section_at(index->kernel, word))
            list_add(index->pool, &index->all, {word, at, 1, REFERENCE_DATA});
    }
}

static void sweep_section(references *index, const image_section *section)
{
    const extent whole = {section->address, section->size};
    if (!section->executable) {
        sweep_data(index, section, whole);
        return;
    }
    size_t count;
    const image_symbol *next = image_symbols(index->kernel, &count), *end = next + count;
    for (uint64_t at = whole.start, stop; extent_holds(whole, at); at = stop) {
        while (next < end && next->address <= at)
            next++;
        stop = MIN(next < end ? next->address : UINT64_MAX, whole.start + whole.size);
        const image_symbol *symbol = image_symbol_before(index->kernel, at);
        if (symbol ? !symbol->is_data : section->is_text)
            sweep_code(index, section, (extent){at, stop - at}, symbol && symbol->size);
        if (!section->is_text || (symbol && symbol->is_data))
            sweep_data(index, section, (extent){at, stop - at});
    }
    stop_falling(index);
}

static int by_target(const void *left, const void *right)
{
    const reference *a = left, *b = right;
    return (a->to > b->to) - (a->to < b->to);
}

/* Padding that nothing reaches leads nowhere. */
static void cut_padding(references *index)
{
    for (unsigned i = 1; i < index->code.count; i++) {
        swept *each = &index->code.at[i];
        if (!each->is_padding || each[-1].falls)
            continue;
        const image_symbol *symbol = image_symbol_before(index->kernel, each->address);
        if ((!symbol || symbol->address != each->address) &&
            !references_to(index, (extent){each->address, 1}, G_MAXUINT).count)
            each->falls = false;
    }
}

references *references_new(arena *pool, const image *kernel)
{
    references *index = ARENA_NEW(pool, references, 1);
    *index = (references){.pool = pool, .kernel = kernel};
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].bytes)
            sweep_section(index, &sections[i]);
    }
    list_sort(index->all, by_target);
    cut_padding(index);
    return index;
}

reference_list references_to(const references *index, extent bytes, unsigned kinds)
{
    const uint64_t lowest = bytes.start - MIN(bytes.start, WIDEST_ACCESS);
    unsigned low = 0, high = index->all.count;
    while (low < high) {
        const unsigned middle = (low + high) / 2;
        if (index->all.at[middle].to < lowest)
            low = middle + 1;
        else
            high = middle;
    }
    reference_list found = {0};
    for (; low < index->all.count && index->all.at[low].to < bytes.start + bytes.size; low++) {
        const reference *each = &index->all.at[low];
        if (each->kind & kinds && each->to + each->size > bytes.start)
            list_add(index->pool, &found, *each);
    }
    return found;
}

address_list references_with_mnemonic(const references *index, ZydisMnemonic mnemonic)
{
    address_list found = {0};
    EACH(each, index->code) {
        if (each->mnemonic == mnemonic)
            list_add(index->pool, &found, each->address);
    }
    return found;
}

static int by_address(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static const swept *swept_at(const references *index, uint64_t address)
{
    return index->code.count ? bsearch(&address, index->code.at, index->code.count, sizeof(swept), by_address)
                             : NULL;
}

address_list references_before(const references *index, uint64_t address)
{
    address_list found = {0};
    const image_section *section = image_section_at(index->kernel, address);
    if (section && section->replacement) {
        const patch_site_list sites = patch_sites_from(index->pool, index->kernel, address);
        EACH(site, sites)
            list_add(index->pool, &found, (*site)->address);
        return found;
    }
    const swept *at = swept_at(index, address);
    if (at && at > index->code.at && at[-1].falls)
        list_add(index->pool, &found, at[-1].address);
    const reference_list jumps = references_to(index, (extent){address, 1}, REFERENCE_JUMP);
    EACH(jump, jumps)
        list_add(index->pool, &found, jump->from);
    return found;
}

/* Takes out of the set what `start` leads to. */
static void descend(const references *index, uint64_t start, GHashTable *unreached)
{
    address_list pending = {0};
    list_add(index->pool, &pending, start);
    while (pending.count) {
        const uint64_t address = pending.at[--pending.count];
        const swept *at =
            g_hash_table_remove(unreached, GSIZE_TO_POINTER(address)) ? swept_at(index, address) : NULL;
        if (at && at->falls)
            list_add(index->pool, &pending, at[1].address);
        if (at && at->target)
            list_add(index->pool, &pending, at->target);
    }
}

static bool follows_earlier_climb(const references *index, uint64_t address, GHashTable *unreached)
{
    const address_list before = g_hash_table_contains(unreached, GSIZE_TO_POINTER(address))
                                    ? references_before(index, address)
                                    : (address_list){0};
    EACH(each, before) {
        if (!g_hash_table_contains(unreached, GSIZE_TO_POINTER(*each)))
            return true;
    }
    return false;
}

address_list references_climb(const references *index, address_list from, GHashTable *leading)
{
    g_autoptr(GHashTable) unreached = g_hash_table_new(NULL, NULL);
    address_list pending = {0}, met = {0}, tops = {0};
    EACH(each, from)
        list_add(index->pool, &pending, *each);
    while (pending.count) {
        const uint64_t address = pending.at[--pending.count];
        if (!g_hash_table_add(leading, GSIZE_TO_POINTER(address)))
            continue;
        const address_list before = references_before(index, address);
        EACH(each, before)
            list_add(index->pool, &pending, *each);
        if (image_section_at(index->kernel, address)->replacement)
            continue;
        g_hash_table_add(unreached, GSIZE_TO_POINTER(address));
        list_add(index->pool, before.count ? &met : &tops, address);
    }
    EACH(top, tops)
        descend(index, *top, unreached);
    EACH(each, met) {
        if (follows_earlier_climb(index, *each, unreached))
            descend(index, *each, unreached);
    }
    /* What is left begins with a loop, or calls itself. */
    list_sort(met, by_address);
    EACH(each, met) {
        if (g_hash_table_contains(unreached, GSIZE_TO_POINTER(*each)))
            descend(index, *list_add(index->pool, &tops, *each), unreached);
    }
    list_sort(tops, by_address);
    return tops;
}
