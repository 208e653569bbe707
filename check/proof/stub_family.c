#include "check/proof/stub_family.h"

enum { STUB_LIMIT = 12 };

typedef struct {
    instruction at[STUB_LIMIT];
    unsigned count; /* the last is the jump */
} stub;

/* The operand, if the instruction stores a constant on the stack; or NULL. */
static const instruction_operand *stored_constant(const instruction *each)
{
    const instruction_operand *to = &each->operands[0];
    const bool moves = each->mnemonic == ZYDIS_MNEMONIC_MOV && to->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                       to->mem.base == ZYDIS_REGISTER_RSP && !to->mem.index &&
                       to->mem.segment == ZYDIS_REGISTER_SS;
    const instruction_operand *value = moves                                   ? &each->operands[1]
                                       : each->mnemonic == ZYDIS_MNEMONIC_PUSH ? to
                                                                               : NULL;
    return value && value->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? value : NULL;
}

static bool is_plain(const instruction *each)
{
    const ZydisMnemonic name = each->mnemonic;
    return name == ZYDIS_MNEMONIC_NOP || name == ZYDIS_MNEMONIC_ENDBR64 || name == ZYDIS_MNEMONIC_CLI ||
           name == ZYDIS_MNEMONIC_CLD || name == ZYDIS_MNEMONIC_CLAC;
}

static bool read_stub(const image *kernel, uint64_t address, stub *read)
{
    for (read->count = 0; read->count < STUB_LIMIT;) {
        size_t available = 0;
        const uint8_t *bytes = image_bytes(kernel, address, &available);
        const image_section *section = image_section_at(kernel, address);
        instruction *each = &read->at[read->count++];
        if (!bytes || !section || !section->executable || patch_site_at(kernel, address) ||
            !instruction_decode(each, bytes, available, address))
            return false;
        if (!is_plain(each) && !stored_constant(each))
            return each->flow == FLOW_JUMP && each->is_direct;
        address = instruction_end(each);
    }
    return false;
}

uint64_t stub_target(const image *kernel, uint64_t address)
{
    g_autofree stub *read = g_new(stub, 1);
    return read_stub(kernel, address, read) ? read->at[read->count - 1].target : 0;
}

static bool has_same_form(const instruction *a, const instruction *b)
{
    return a->mnemonic == b->mnemonic && a->target == b->target && a->operand_width == b->operand_width &&
           (a->mnemonic != ZYDIS_MNEMONIC_MOV ||
            a->operands[0].mem.displacement == b->operands[0].mem.displacement);
}

static uint64_t constant_of(const instruction *each)
{
    return stored_constant(each) ? stored_constant(each)->immediate & term_mask(each->operand_width) : 0;
}

bool stub_family_join(arena *pool, const image *kernel, stub_family *family, uint64_t first, uint64_t other)
{
    g_autofree stub *a = g_new(stub, 1), *b = g_new(stub, 1);
    if (!read_stub(kernel, first, a) || !read_stub(kernel, other, b) || a->count != b->count)
        return false;
    uint64_t store = family->store;
    for (unsigned i = 0; i < a->count; i++) {
        const bool varies = constant_of(&a->at[i]) != constant_of(&b->at[i]);
        if (!has_same_form(&a->at[i], &b->at[i]) || (varies && store && store != a->at[i].address))
            return false;
        store = varies ? a->at[i].address : store;
    }
    family->store = store;
    for (unsigned i = 0; i < a->count; i++) {
        list_add(pool, &family->code, b->at[i].address);
        if (a->at[i].address == store) {
            list_include(pool, &family->constants, constant_of(&a->at[i]));
            list_include(pool, &family->constants, constant_of(&b->at[i]));
        }
    }
    list_sort(family->constants, address_order);
    return true;
}
