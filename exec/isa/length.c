/* Instructions' lengths, for sweeps of millions. A length follows from the bytes before the first
 * displacement or immediate, and compilers use few such heads, so the decoder sees each only once. */
#include "exec/isa/instruction.h"

#include <stdatomic.h>

/* A node has a word for each next byte: 0 if that is new, a length, or the index of a node. */
enum { ROOT = ZYDIS_MAX_INSTRUCTION_LENGTH + 1, NODE_LIMIT = 4096, USUAL_HEAD = 4 };

/* A trie of the heads. Threads read it without the lock, since no word is given two values. */
static _Atomic uint16_t nodes[NODE_LIMIT][UINT8_MAX + 1];

static unsigned learn(const uint8_t *bytes, size_t available)
{
    static GMutex lock;
    static uint16_t last_node = ROOT;
    unsigned head;
    const unsigned length = instruction_measure(bytes, available, &head);
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!length || last_node + head >= NODE_LIMIT)
        return length;
    _Atomic uint16_t *next = &nodes[ROOT][bytes[0]];
    for (unsigned i = 1; i < head; i++) {
        if (!*next) {
            nodes[++last_node][0] = 0; /* A page that is read first faults twice. */
            *next = last_node;
        }
        next = &nodes[*next][bytes[i]];
    }
    if (!*next)
        *next = (uint16_t)length;
    return length;
}

static unsigned follow(unsigned node, uint8_t byte)
{
    return atomic_load_explicit(&nodes[node][byte], memory_order_relaxed);
}

unsigned instruction_length(const uint8_t *bytes, size_t available)
{
    if (available < ZYDIS_MAX_INSTRUCTION_LENGTH)
        return instruction_measure(bytes, available, &(unsigned){0});
    /* The first steps take no branch, which would often be mispredicted. The nodes below ROOT hold zeros. */
    unsigned next = ROOT;
#pragma GCC unroll 4
    for (unsigned i = 0; i < USUAL_HEAD; i++)
        next = follow(next, bytes[i]) | (next & -(unsigned)(next < ROOT));
    for (const uint8_t *each = bytes + USUAL_HEAD; next >= ROOT; each++)
        next = follow(next, *each);
    return next ? next : learn(bytes, available);
}
