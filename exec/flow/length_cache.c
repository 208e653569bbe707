#include "exec/flow/length_cache.h"

#include "exec/isa/instruction.h"

/* A node has a word for each next byte: 0 if that is new, a length, or FIRST_NODE + the index of a node. */
enum { FIRST_NODE = ZYDIS_MAX_INSTRUCTION_LENGTH + 1, NODE_LIMIT = 4096 };

static uint16_t add_node(length_cache *known)
{
    list_add(known->pool, &known->nodes, ARENA_NEW(known->pool, uint16_t, UINT8_MAX + 1));
    return (uint16_t)(FIRST_NODE + known->nodes.count - 1);
}

static unsigned learn(length_cache *known, const uint8_t *bytes, size_t available)
{
    unsigned head;
    const unsigned length = instruction_measure(bytes, available, &head);
    if (!length || known->nodes.count > NODE_LIMIT)
        return length;
    uint16_t *next = &known->nodes.at[0][bytes[0]];
    for (unsigned i = 1; i < head; i++) {
        *next = *next ? *next : add_node(known);
        next = &known->nodes.at[*next - FIRST_NODE][bytes[i]];
    }
    if (!*next)
        *next = (uint16_t)length;
    return length;
}

unsigned length_cache_ask(length_cache *known, const uint8_t *bytes, size_t available)
{
    if (available < ZYDIS_MAX_INSTRUCTION_LENGTH)
        return instruction_length(bytes, available);
    unsigned next = known->nodes.count ? FIRST_NODE : add_node(known);
    for (const uint8_t *each = bytes; next >= FIRST_NODE; each++)
        next = known->nodes.at[next - FIRST_NODE][*each];
    return next ? next : learn(known, bytes, available);
}
