#include "check/infer/references.h"

#include "check/infer/code_start.h"
#include "image/patch/patch.h"

#include <string.h>

enum { WIDEST_ACCESS = 64 };

typedef struct {
    uint64_t address, target; /* `target` is 0 unless it is a direct jump, branch or call */
    ZydisMnemonic mnemonic;
    bool falls; /* into the next one of the list */
    bool is_padding;
    bool ends_symbol; /* a call, after which another symbol begins */
} swept;

struct references {
    arena *pool;
    const image *kernel;
    LIST(swept) code;   /* by address */
    reference_list all; /* by `to` */
    address_list gs_users;
    GHashTable *function_starts; /* of the addresses that have been asked about */
    uint64_t got; /* what position-independent code of the large model adds its offsets to; or 0 */
    uint64_t held[REGISTER_COUNT]; /* during the sweep, the address that each register derives from; or 0 */
    uint64_t label;                /* the last address that code took of itself */
};

static void add(references *index, reference found)
{
    if (found.to >= UINT16_MAX || image_section_at(index->kernel, found.to))
        list_add(index->pool, &index->all, found);
}

/* A load from the GOT takes the address that the slot holds. */
static void note_got_slot(references *index, uint64_t slot, uint64_t from)
{
    const image_section *section = image_section_at(index->kernel, slot);
    uint64_t held;
    if (!section || !section->bytes || !g_str_has_prefix(section->name, ".got") ||
        slot - section->address + sizeof held > section->size)
        return;
    memcpy(&held, section->bytes + (slot - section->address), sizeof held);
    add(index, (reference){held, from, 1, REFERENCE_ADDRESS});
}

static bool is_data(const references *index, uint64_t address)
{
    const image_section *section = image_section_at(index->kernel, address);
    return section && !section->is_text;
}

/* Position-independent code of the large model begins by adding a MOVABS to its own address, which gives the
 * GOT's. Each later MOVABS may be an offset from there. */
static void note_offset(references *index, const instruction *decoded)
{
    enum { LONGEST_PROLOGUE = 32 };
    const uint64_t offset = decoded->operands[1].immediate;
    if (!index->got && decoded->address - index->label < LONGEST_PROLOGUE &&
        (is_data(index, index->label + offset) || is_data(index, index->label + offset - 1)))
        index->got = index->label + offset;
    if (!index->got || !image_section_at(index->kernel, index->got + offset))
        return;
    add(index, (reference){index->got + offset, decoded->address, 1, REFERENCE_ADDRESS});
    note_got_slot(index, index->got + offset, decoded->address);
}

static void note_operand(references *index, const instruction *decoded, const instruction_operand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        add(index, decoded->is_direct
                       ? (reference){decoded->target, decoded->address, 1, REFERENCE_JUMP}
                       : (reference){operand->immediate, decoded->address, 1, REFERENCE_ADDRESS});
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || decoded->mnemonic == ZYDIS_MNEMONIC_NOP)
        return;
    const bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
    const bool is_fixed = is_relative || (!operand->mem.base && !operand->mem.index);
    const bool stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    const reference_kind kind = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? REFERENCE_ADDRESS
                                : is_fixed ? (stores ? REFERENCE_STORE : REFERENCE_LOAD)
                                           : (stores ? REFERENCE_INDEXED_STORE : REFERENCE_INDEXED_LOAD);
    const uint64_t to = (uint64_t)operand->mem.displacement + (is_relative ? instruction_end(decoded) : 0);
    const unsigned size = kind == REFERENCE_ADDRESS ? 1 : CLAMP(operand->size / 8U, 1, WIDEST_ACCESS);
    add(index, (reference){to, decoded->address, size, kind});
    if (kind == REFERENCE_LOAD)
        note_got_slot(index, to, decoded->address);
    if (kind == REFERENCE_ADDRESS && to == decoded->address)
        index->label = to;
}

static bool is_general(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15;
}

static uint64_t held_by(const references *index, ZydisRegister name)
{
    return is_general(name) ? index->held[instruction_register(name)] : 0;
}

static uint64_t held_within(const references *index, const instruction_operand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return held_by(index, operand->reg);
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return 0;
    const uint64_t base = held_by(index, operand->mem.base);
    return base ? base : held_by(index, operand->mem.index);
}

/* Position-independent code takes an array's address before it stores into it. `taken` is the address that
 * this instruction takes, or 0. */
static void follow_addresses(references *index, const instruction *decoded, uint64_t taken)
{
    const ZydisMnemonic name = decoded->mnemonic;
    const instruction_operand *to = &decoded->operands[0], *from = &decoded->operands[1];
    if (decoded->flow != FLOW_NEXT && decoded->flow != FLOW_BRANCH)
        memset(index->held, 0, sizeof index->held);
    if (!decoded->operand_count_visible || !(to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    if (to->type == ZYDIS_OPERAND_TYPE_MEMORY && held_within(index, to))
        add(index, (reference){held_within(index, to), decoded->address, 1, REFERENCE_INDEXED_STORE});
    if (to->type != ZYDIS_OPERAND_TYPE_REGISTER || !is_general(to->reg))
        return;
    const bool adds = name == ZYDIS_MNEMONIC_ADD;
    const bool derives = name == ZYDIS_MNEMONIC_LEA ||
                         ((adds || name == ZYDIS_MNEMONIC_MOV) && from->type == ZYDIS_OPERAND_TYPE_REGISTER);
    uint64_t *held = &index->held[instruction_register(to->reg)];
    const uint64_t source = taken ? taken : derives ? held_within(index, from) : 0;
    *held = adds && *held ? *held : source;
}

static void note_instruction(references *index, const instruction *decoded)
{
    const ZydisMnemonic name = decoded->mnemonic;
    const bool falls = decoded->flow == FLOW_NEXT || decoded->flow == FLOW_BRANCH ||
                       decoded->flow == FLOW_CALL || name == ZYDIS_MNEMONIC_INT ||
                       name == ZYDIS_MNEMONIC_INT1;
    const bool is_padding = name == ZYDIS_MNEMONIC_NOP || (!decoded->bytes[0] && !decoded->bytes[1]);
    list_add(index->pool, &index->code, {decoded->address, decoded->target, name, falls, is_padding, false});
    if (decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS || name == ZYDIS_MNEMONIC_RDGSBASE)
        list_add(index->pool, &index->gs_users, decoded->address);
    const unsigned known = index->all.count;
    for (unsigned i = 0; i < decoded->operand_count_visible; i++)
        note_operand(index, decoded, &decoded->operands[i]);
    if (name == ZYDIS_MNEMONIC_MOV && decoded->immediate_size == 64)
        note_offset(index, decoded);
    const reference *last = index->all.count > known ? &index->all.at[index->all.count - 1] : NULL;
    follow_addresses(index, decoded,
                     last && last->kind == REFERENCE_ADDRESS && is_data(index, last->to) ? last->to : 0);
}

static void stop_falling(references *index)
{
    if (index->code.count)
        index->code.at[index->code.count - 1].falls = false;
}

/* From one symbol to the next. Neither padding nor a call that never returns runs into a function. */
static void sweep_code(references *index, const image_section *section, extent bytes, bool is_function)
{
    swept *last = index->code.count ? &index->code.at[index->code.count - 1] : NULL;
    if (is_function && last && (last->is_padding || last->mnemonic == ZYDIS_MNEMONIC_CALL))
        stop_falling(index);
    while (last && last > index->code.at && last->is_padding)
        last--;
    if (last && last->mnemonic == ZYDIS_MNEMONIC_CALL)
        last->ends_symbol = true;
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

/* The 32 bits there, with their sign; 0 if the file has none. */
static uint64_t offset_at(const references *index, uint64_t address)
{
    size_t available = 0;
    const uint8_t *bytes = image_bytes(index->kernel, address, &available);
    int32_t offset = 0;
    if (bytes && available >= sizeof offset)
        memcpy(&offset, bytes, sizeof offset);
    return (uint64_t)offset;
}

/* An offset from `base` counts as a pointer only if it gives the start of a function. One that is followed by
 * the function's size is unwind information, which a linker script may have put among the data. */
static bool note_relative_pointer(references *index, uint64_t at, uint64_t base)
{
    const uint64_t to = base + offset_at(index, at);
    const image_section *section = to == base ? NULL : image_section_at(index->kernel, to);
    const image_symbol *symbol =
        section && section->executable ? image_symbol_before(index->kernel, to) : NULL;
    if (!symbol || symbol->address != to || symbol->is_data || !symbol->size ||
        offset_at(index, at + 4) == symbol->size)
        return false;
    list_add(index->pool, &index->all, {to, at, 1, REFERENCE_DATA});
    return true;
}

/* Tables of offsets from their own start, which code must name. The upper half of a 64-bit offset is 0 or -1.
 */
static void sweep_offset_tables(references *index)
{
    for (unsigned i = 0, count = index->all.count; i < count; i++) {
        const uint64_t table = index->all.at[i].to;
        if (table % 4 || (i && index->all.at[i - 1].to == table) || !is_data(index, table))
            continue;
        for (uint64_t at = table; note_relative_pointer(index, at, table);)
            at += offset_at(index, at + 4) + 1 <= 1 ? 8 : 4;
    }
}

/* Pointers need not be aligned: the one in LIDT's operand is not. */
static void sweep_data(references *index, const image_section *section, extent bytes)
{
    stop_falling(index);
    for (uint64_t at = bytes.start + -bytes.start % 4;
         !image_family(index->kernel) && extent_holds(bytes, at); at += 4)
        note_relative_pointer(index, at, at);
    for (uint64_t at = bytes.start, word; at + sizeof word <= bytes.start + bytes.size; at += 2 - at % 2) {
        memcpy(&word, section->bytes + (at - section->address), sizeof word);
        if (word && image_section_at(index->kernel, word))
            list_add(index->pool, &index->all, {word, at, 1, REFERENCE_DATA});
    }
}

/* As the linker and objcopy name one. */
static bool is_embedded_file(const image_symbol *symbol)
{
    return g_str_has_prefix(symbol->name, "_binary_") && g_str_has_suffix(symbol->name, "_start");
}

/* These hold the addresses of functions, but no code calls through them. */
static bool is_for_loader(const image_section *section)
{
    return g_str_equal(section->name, ".dynsym") || g_str_has_prefix(section->name, ".rela.") ||
           g_str_has_prefix(section->name, ".eh_frame");
}

static void sweep_section(references *index, const image_section *section)
{
    const extent whole = {section->address, section->size};
    if (is_for_loader(section))
        return;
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
        if (symbol ? !symbol->is_data && !is_embedded_file(symbol) : section->is_text)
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

static const swept *swept_at(const references *index, uint64_t address)
{
    return index->code.count
               ? bsearch(&address, index->code.at, index->code.count, sizeof(swept), address_order)
               : NULL;
}

static bool may_return(const references *index, uint64_t function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    address_list pending = {0};
    list_add(index->pool, &pending, function);
    while (pending.count) {
        const swept *at = swept_at(index, pending.at[--pending.count]);
        if (!at || at->mnemonic == ZYDIS_MNEMONIC_RET || (at->mnemonic == ZYDIS_MNEMONIC_JMP && !at->target))
            return true;
        if (!g_hash_table_add(seen, (void *)at))
            continue;
        const bool follows_target = at->target && (at->mnemonic != ZYDIS_MNEMONIC_CALL || at->ends_symbol);
        if (follows_target)
            list_add(index->pool, &pending, at->target);
        if (at->falls && !(follows_target && at->ends_symbol))
            list_add(index->pool, &pending, at[1].address);
    }
    return false;
}

/* Symbols of assembly often have no size, and then only the callee tells that its call is a function's end.
 */
static void cut_last_calls(references *index)
{
    EACH(each, index->code) {
        if (each->ends_symbol && each->falls && each->target && !may_return(index, each->target))
            each->falls = false;
    }
}

static references *references_new(arena *pool, const image *kernel)
{
    references *index = ARENA_NEW(pool, references, 1);
    *index = (references){.pool = pool, .kernel = kernel, .function_starts = arena_table(pool, NULL, NULL)};
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].bytes)
            sweep_section(index, &sections[i]);
    }
    list_sort(index->all, by_target);
    const unsigned count_before = index->all.count;
    if (!image_family(kernel))
        sweep_offset_tables(index);
    if (index->all.count > count_before)
        list_sort(index->all, by_target);
    cut_last_calls(index);
    cut_padding(index);
    return index;
}

const references *references_of(check_worker *worker)
{
    if (!worker->references)
        worker->references = references_new(worker->pool, code_image(worker->text));
    return worker->references;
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

address_list references_gs_users(const references *index)
{
    return index->gs_users;
}

unsigned references_instruction_count(const references *index)
{
    return index->code.count;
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

static void add_referrers(const references *index, address_list *to, extent bytes, unsigned kinds)
{
    const reference_list found = references_to(index, bytes, kinds);
    EACH(each, found)
        list_add(index->pool, to, each->from);
}

static void add_users(const references *index, address_list *to, extent bytes, unsigned kinds)
{
    const extent object = extent_of_object(index->kernel, bytes.start);
    add_referrers(index, to, bytes, kinds);
    add_referrers(index, to, (extent){object.start, bytes.start - object.start},
                  kinds & (REFERENCE_ADDRESS | REFERENCE_INDEXED_LOAD | REFERENCE_INDEXED_STORE));
}

address_list references_users(const references *index, extent bytes, unsigned kinds)
{
    address_list found = {0};
    add_users(index, &found, bytes, kinds);
    return found;
}

address_list references_takers(const references *index, uint64_t function)
{
    address_list found = {0};
    const image_symbol *symbol = image_symbol_before(index->kernel, function);
    if (function < UINT16_MAX && !(symbol && symbol->size))
        return found; /* it is real-mode code, and what looks like its address is a mere number */
    add_referrers(index, &found, (extent){function, 1}, REFERENCE_ADDRESS);
    const reference_list words = references_to(index, (extent){function, 1}, REFERENCE_DATA);
    EACH(word, words)
        add_users(index, &found, (extent){word->from, sizeof(uint64_t)},
                  REFERENCE_LOAD | REFERENCE_INDEXED_LOAD | REFERENCE_ADDRESS);
    return found;
}

bool references_are_relative(const references *index)
{
    return index->got;
}

bool references_is_function(const references *index, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(index->kernel, address);
    if (symbol && symbol->size && address - symbol->address < symbol->size)
        return symbol->address == address && !strstr(symbol->name, ".cold");
    const reference_list jumps = references_to(index, (extent){address, 1}, REFERENCE_JUMP);
    EACH(jump, jumps) {
        if (swept_at(index, jump->from)->mnemonic == ZYDIS_MNEMONIC_CALL)
            return true;
    }
    return false;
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

address_list references_climb(const references *index, address_list from, GHashTable *leading,
                              GHashTable *opened)
{
    g_autoptr(GHashTable) unreached = g_hash_table_new(NULL, NULL);
    address_list pending = {0}, met = {0}, tops = {0};
    EACH(each, from)
        list_add(index->pool, &pending, *each);
    while (pending.count) {
        const uint64_t address = pending.at[--pending.count];
        if (!g_hash_table_add(leading, GSIZE_TO_POINTER(address)))
            continue;
        const bool stops = opened && !g_hash_table_contains(opened, GSIZE_TO_POINTER(address)) &&
                           references_is_function(index, address);
        const address_list before = stops ? (address_list){0} : references_before(index, address);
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
    list_sort(met, address_order);
    EACH(each, met) {
        if (g_hash_table_contains(unreached, GSIZE_TO_POINTER(*each)))
            descend(index, *list_add(index->pool, &tops, *each), unreached);
    }
    list_sort(tops, address_order);
    return tops;
}

void references_lead_to(const references *index, uint64_t address, GHashTable *leading)
{
    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);
    references_climb(index, (address_list){&address, 1, 1}, leading, opened);
}

uint64_t references_block_start(const references *index, uint64_t address)
{
    enum { LONGEST_BLOCK = 32 };
    for (unsigned count = 0; count < LONGEST_BLOCK; count++) {
        const address_list before = references_before(index, address);
        const swept *last = before.count == 1 ? swept_at(index, before.at[0]) : NULL;
        if (!last || last->mnemonic == ZYDIS_MNEMONIC_CALL ||
            references_to(index, (extent){address, 1}, REFERENCE_ADDRESS | REFERENCE_DATA).count)
            break;
        address = last->address;
    }
    return address;
}

uint64_t references_function_start(const references *index, uint64_t address)
{
    void *key = GSIZE_TO_POINTER(address);
    if (!g_hash_table_contains(index->function_starts, key))
        g_hash_table_insert(index->function_starts, key,
                            GSIZE_TO_POINTER(code_function_start(index->kernel, address)));
    return GPOINTER_TO_SIZE(g_hash_table_lookup(index->function_starts, key));
}
