/* Short instructions that have been decoded before. Most of a kernel is the same few thousand, but for the
 * distances of its jumps and calls, and a copy is much cheaper than the decoder. */
#include "exec/isa/instruction.h"

#include <stdatomic.h>
#include <string.h>

enum { SLOT_BITS = 14, LONGEST_KEY = 5, DISTANCE_SIZE = sizeof(int32_t) };

/* Each is filled once and kept for the life of the process, so threads need no lock. */
static const instruction *_Atomic slots[1 << SLOT_BITS];

static bool ends_in_distance(const uint8_t *bytes, unsigned length)
{
    return length == 1 + DISTANCE_SIZE
               ? (bytes[0] & 0xfe) == 0xe8
               : length == 2 + DISTANCE_SIZE && bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80;
}

static void place(instruction *copy, const uint8_t *bytes, uint64_t address, bool has_distance)
{
    const unsigned length = copy->length;
    if (has_distance) {
        int32_t distance;
        memcpy(&distance, bytes + length - DISTANCE_SIZE, DISTANCE_SIZE);
        memcpy(copy->bytes + length - DISTANCE_SIZE, &distance, DISTANCE_SIZE);
        copy->immediate_byte = (uint8_t)distance;
        copy->operands[0].immediate = (uint64_t)distance;
    }
    copy->address = address;
    copy->target = copy->is_direct ? instruction_end(copy) + copy->operands[0].immediate : 0;
}

static void keep(const instruction *_Atomic *slot, const instruction *decoded)
{
    instruction *kept = g_memdup2(decoded, instruction_size(decoded));
    if (!atomic_compare_exchange_strong(slot, &(const instruction *){NULL}, kept))
        g_free(kept);
}

bool instruction_recall(instruction *decoded, const uint8_t *bytes, size_t available, uint64_t address)
{
    const unsigned length = instruction_length(bytes, available);
    const bool has_distance = ends_in_distance(bytes, length);
    const unsigned key_size = has_distance ? length - DISTANCE_SIZE : length;
    if (!length || key_size > LONGEST_KEY)
        return instruction_decode(decoded, bytes, available, address);
    uint64_t key = 0;
    for (unsigned i = 0; i < key_size; i++)
        key = key << 8 | bytes[i];
    const instruction *_Atomic *slot = &slots[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
    const instruction *known = *slot;
    if (known && known->length == length && memcmp(known->bytes, bytes, key_size) == 0) {
        place(memcpy(decoded, known, instruction_size(known)), bytes, address, has_distance);
        return true;
    }
    const bool is_decoded = instruction_decode(decoded, bytes, available, address);
    if (is_decoded && !known)
        keep(slot, decoded);
    return is_decoded;
}
