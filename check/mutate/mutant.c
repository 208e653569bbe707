#include "check/mutate/mutant.h"

#include "exec/isa/table.h"
#include "exec/text/instruction_text.h"

#include <string.h>

enum { OPCODE_NOP = 0x90, OPCODE_JMP_SHORT = 0xeb, OPCODE_JMP_NEAR = 0xe9, REX_EMPTY = 0x40, REX_W = 8 };
enum { MOST_MASK_BITS = 3 };

typedef struct {
    const instruction *original;
    const ZydisDecodedInstruction *details;
    alteration_list *alterations;
    arena *pool;
} brood;

static void add(const brood *all, const uint8_t *bytes)
{
    const instruction *original = all->original;
    alteration change = {.original = *original};
    if (instruction_decode(&change.altered, bytes, original->length, original->address) &&
        change.altered.length == original->length)
        list_add(all->pool, all->alterations, change);
}

static void flip(const brood *all, unsigned offset, unsigned bits)
{
    instruction copy = *all->original;
    copy.bytes[offset] ^= (uint8_t)bits;
    add(all, copy.bytes);
}

/* One NOP, padded with prefixes. An exit stays: without it there is nothing to judge. */
static void remove_it(const brood *all)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    memset(bytes, PREFIX_OPERAND_SIZE, sizeof bytes);
    bytes[all->original->length - 1] = OPCODE_NOP;
    if (all->original->flow != FLOW_EXIT)
        add(all, bytes);
}

/* The lowest bit of the opcode of a Jcc, SETcc or CMOVcc negates its condition. */
static void alter_condition(const brood *all)
{
    const ZydisDecodedInstruction *decoded = all->details;
    if (decoded->meta.category == ZYDIS_CATEGORY_SETCC || decoded->meta.category == ZYDIS_CATEGORY_CMOV)
        flip(all, decoded->raw.modrm.offset - 1U, 1);
    if (all->original->flow != FLOW_BRANCH || decoded->opcode >> 4 == 0xe) /* JRCXZ and LOOP have none */
        return;
    const unsigned opcode = decoded->raw.imm[0].offset - 1U;
    flip(all, opcode, 1);

    instruction always = *all->original;
    const bool is_near = decoded->opcode_map == ZYDIS_OPCODE_MAP_0F;
    always.bytes[opcode] = is_near ? OPCODE_JMP_NEAR : OPCODE_JMP_SHORT;
    if (is_near)
        always.bytes[opcode - 1] = REX_EMPTY;
    add(all, always.bytes);
}

/* A mask of a few bits loses each in turn; any other constant is off by one. */
static void alter_immediate(const brood *all)
{
    const ZydisDecodedInstruction *decoded = all->details;
    const unsigned offset = decoded->raw.imm[0].offset, size = decoded->raw.imm[0].size;
    if (!size || decoded->raw.imm[0].is_relative)
        return;
    const uint64_t value = decoded->raw.imm[0].value.u & term_mask(size);
    const bool is_mask = decoded->meta.category == ZYDIS_CATEGORY_LOGICAL && value &&
                         __builtin_popcountll(value) <= MOST_MASK_BITS;
    for (unsigned bit = 0; bit < size; bit++) {
        if (is_mask ? value >> bit & 1 : bit == 0)
            flip(all, offset + bit / 8, 1U << bit % 8);
    }
}

/* The neighbouring slot of a frame or a structure. */
static void alter_displacement(const brood *all)
{
    const ZydisDecodedInstruction *decoded = all->details;
    if (decoded->raw.disp.size && decoded->raw.modrm.mod != 0)
        flip(all, decoded->raw.disp.offset, 8);
}

static void alter_register(const brood *all)
{
    const ZydisDecodedInstruction *decoded = all->details;
    if (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && decoded->opcode >> 4 == 5) /* PUSH and POP */
        flip(all, decoded->length - 1U, 1);
}

static void narrow(const brood *all)
{
    const ZydisDecodedInstruction *decoded = all->details;
    if (decoded->attributes & ZYDIS_ATTRIB_HAS_REX && decoded->raw.rex.W)
        flip(all, decoded->raw.rex.offset, REX_W);
}

void mutants_of(arena *pool, const instruction *original, alteration_list *alterations)
{
    const instruction_details details = instruction_details_of(original);
    const brood all = {original, &details.whole, alterations, pool};
    if (original->mnemonic == ZYDIS_MNEMONIC_NOP)
        return;
    remove_it(&all);
    alter_condition(&all);
    alter_immediate(&all);
    alter_displacement(&all);
    alter_register(&all);
    narrow(&all);
}

char *mutant_describe(const alteration *change)
{
    return change->altered.mnemonic == ZYDIS_MNEMONIC_NOP ? g_strdup("removed")
                                                          : instruction_text(&change->altered);
}
