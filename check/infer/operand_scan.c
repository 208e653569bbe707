#include "check/infer/operand_scan.h"

#include "exec/flow/scan.h"

#include <string.h>

/* In bytes. An immediate after a displacement moves a RIP-relative address up by its own length. */
enum { OPERAND_SIZE = 4, LONGEST_IMMEDIATE = 4, BLOCK = 64 };

typedef int32_t lanes __attribute__((vector_size(16)));
typedef uint32_t unsigned_lanes __attribute__((vector_size(16)));

typedef struct {
    uint32_t lowest, range; /* of the low halves of the addresses that are worth decoding for */
} filter;

static bool may_name(filter wanted, const uint8_t *bytes, uint64_t address)
{
    uint32_t operand;
    memcpy(&operand, bytes, sizeof operand);
    return operand - wanted.lowest < wanted.range ||
           operand + (uint32_t)address + OPERAND_SIZE - wanted.lowest < wanted.range;
}

/* The same for each of BLOCK offsets, four at a time. The bias lets a signed comparison do. */
static bool block_may_name(filter wanted, const uint8_t *bytes, uint64_t address)
{
    const uint32_t bias = 0x80000000 - wanted.lowest;
    const int32_t limit = (int32_t)(0x80000000 + wanted.range);
    const unsigned_lanes ends = (unsigned_lanes){4, 8, 12, 16} + (uint32_t)address;
    lanes any = {0};
#pragma GCC unroll 16
    for (uint32_t i = 0; i < BLOCK / 4; i++) {
        const uint32_t offset = i / 4 * 16 + i % 4;
        unsigned_lanes operands;
        memcpy(&operands, bytes + offset, sizeof operands);
        operands += bias;
        any |= ((lanes)operands < limit) | ((lanes)(operands + ends + offset) < limit);
    }
    return any[0] | any[1] | any[2] | any[3];
}

static bool names(const instruction *decoded, extent bytes)
{
    for (unsigned i = 0; i < decoded->operand_count_visible; i++) {
        const instruction_operand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
            extent_holds(bytes, decoded->is_direct ? decoded->target : operand->immediate))
            return true;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            extent_holds(bytes, (uint64_t)operand->mem.displacement +
                                    (operand->mem.base == ZYDIS_REGISTER_RIP ? instruction_end(decoded) : 0)))
            return true;
    }
    return false;
}

address_list operand_scan(arena *pool, const image *kernel, const image_section *section, extent bytes)
{
    const filter wanted = {(uint32_t)bytes.start - LONGEST_IMMEDIATE,
                           (uint32_t)bytes.size + LONGEST_IMMEDIATE};
    address_list found = {0};
    for (size_t block = 0; section->bytes && block < section->size; block += BLOCK) {
        if (block + BLOCK + OPERAND_SIZE <= section->size &&
            !block_may_name(wanted, section->bytes + block, section->address + block))
            continue;
        for (size_t at = block; at < block + BLOCK && at + OPERAND_SIZE <= section->size; at++) {
            instruction holder;
            if (may_name(wanted, section->bytes + at, section->address + at) &&
                scan_instruction_over(kernel, section->address + at, &holder) != SWEEP_DATA &&
                names(&holder, bytes))
                list_include(pool, &found, holder.address);
        }
    }
    return found;
}
