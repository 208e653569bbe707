#include "exec/abstract/no_return.h"

enum { MAY_RETURN = 1, NEVER_RETURNS, BEING_READ };
enum { THUNK_SIZE = 6, GLANCE = 1000 };
enum { ESCAPE = 0x0f, RET = 0xc3, JMP = 0xe9, SHORT_JMP = 0xeb };

/* A compiler puts nothing after a call only if it does not return. Any other call is taken to, unasked. */
static bool ends_function(const image *kernel, const vertex *call)
{
    const vertex *at = call->successors[0];
    while (at->decoded && at->decoded->mnemonic == ZYDIS_MNEMONIC_NOP && at->successor_count)
        at = at->successors[0];
    return image_symbol_before(kernel, at->address) != image_symbol_before(kernel, call->address);
}

static bool is_before_trap(const vertex *call)
{
    const vertex *next = call->successors[0];
    return next->decoded && next->decoded->flow == FLOW_TRAP && !next->successor_count;
}

/* A few instructions and a way out. Anything longer is a function, and follows the ABI. */
static bool is_thunk(const image *kernel, uint64_t address)
{
    instruction each = {.flow = FLOW_NEXT};
    for (unsigned steps = 0; steps < THUNK_SIZE && each.flow == FLOW_NEXT;
         steps++, address = instruction_end(&each)) {
        size_t available = 0;
        const uint8_t *bytes = image_bytes(kernel, address, &available);
        if (!bytes || !instruction_decode(&each, bytes, available, address))
            return true;
    }
    return each.flow == FLOW_RETURN || each.flow == FLOW_JUMP;
}

bool is_call_over_trap(const image *kernel, const vertex *at)
{
    return at->decoded && at->decoded->flow == FLOW_CALL && !at->is_local_call && is_before_trap(at) &&
           (!at->decoded->is_direct || is_thunk(kernel, at->decoded->target));
}

static bool stops_in_callee(const image *kernel, const vertex *at, GHashTable *known)
{
    if (at->is_tail_call)
        return never_returns(kernel, at->address, known);
    return at->decoded && at->decoded->flow == FLOW_CALL && at->decoded->is_direct && !at->is_local_call &&
           !(at->site && at->site->retargeted) && (ends_function(kernel, at) || is_before_trap(at)) &&
           never_returns(kernel, at->decoded->target, known);
}

static bool may_leave(const image *kernel, const vertex *at)
{
    if (at->decoded && at->decoded->flow == FLOW_JUMP &&
        (!at->decoded->is_direct || (at->site && at->site->retargeted)))
        return true;
    return is_call_over_trap(kernel, at) ||
           (!at->successor_count && !(at->decoded && at->decoded->flow == FLOW_TRAP));
}

const bool *returning_vertices(arena *pool, const image *kernel, const cfg *graph, GHashTable *known)
{
    bool *returns = ARENA_NEW(pool, bool, graph->count);
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = graph->count; i-- > 0;) {
            const vertex *at = graph->order[i];
            bool goes_on = may_leave(kernel, at);
            for (unsigned j = 0; j < at->successor_count; j++)
                goes_on = goes_on || returns[at->successors[j]->position];
            if (!returns[i] && goes_on && !stops_in_callee(kernel, at, known))
                returns[i] = grew = true;
        }
    }
    return returns;
}

/* Where a JMP or Jcc leads; or 0. */
static uint64_t jump_target(const uint8_t *bytes, unsigned length, uint64_t address)
{
    int32_t distance = (bytes[length - 1] ^ 0x80) - 0x80;
    if (bytes[0] == JMP || (bytes[0] == ESCAPE && bytes[1] >> 4 == 8))
        memcpy(&distance, bytes + length - sizeof distance, sizeof distance);
    else if (bytes[0] != SHORT_JMP && bytes[0] >> 4 != 7)
        return 0;
    return address + length + (uint64_t)distance;
}

/* Nearly every function shows a way to a RET by its instructions' lengths and jumps, and then its graph is
 * not needed. `*steps` bounds the search. */
static bool shows_return(const image *kernel, const image_symbol *own, uint64_t address, unsigned *steps)
{
    size_t available = 0;
    const uint8_t *bytes = image_bytes(kernel, address, &available);
    for (unsigned length; *steps && (length = instruction_length(bytes, available));
         address += length, bytes += length, available -= length) {
        --*steps;
        const patch_site *site = bytes[0] == JMP ? patch_site_at(kernel, address) : NULL;
        if (bytes[0] == RET || (site && !site->unsupported && site->variants->bytes[0] == RET))
            return image_symbol_before(kernel, address) == own;
        const uint64_t target = jump_target(bytes, length, address);
        if (bytes[0] == JMP || bytes[0] == SHORT_JMP) {
            const image_symbol *there = image_symbol_before(kernel, target);
            return image_symbol_before(kernel, address) == own &&
                   (there == own ? target > address : there && there->address == target) &&
                   shows_return(kernel, there, target, steps);
        }
        if (target > address && image_symbol_before(kernel, target) == own &&
            shows_return(kernel, own, target, steps))
            return true;
    }
    return false;
}

static unsigned read_graph(const image *kernel, uint64_t start, GHashTable *known)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(code) text = code_new(kernel);
    return returning_vertices(pool, kernel, code_cfg(text, start, true), known)[0] ? MAY_RETURN
                                                                                   : NEVER_RETURNS;
}

/* A function that is being read is taken to return, and an answer that may rest on that is not kept. The key
 * 0 counts how often that has happened. */
bool never_returns(const image *kernel, uint64_t start, GHashTable *known)
{
    void *key = GSIZE_TO_POINTER(start), *guesses = g_hash_table_lookup(known, NULL);
    unsigned found = start ? GPOINTER_TO_UINT(g_hash_table_lookup(known, key)) : MAY_RETURN;
    if (found == BEING_READ)
        g_hash_table_insert(known, NULL, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(guesses) + 1));
    if (found)
        return found == NEVER_RETURNS;
    g_hash_table_insert(known, key, GUINT_TO_POINTER(BEING_READ));
    const image_symbol *own = image_symbol_before(kernel, start);
    found = own && shows_return(kernel, own, start, &(unsigned){GLANCE}) ? MAY_RETURN
                                                                         : read_graph(kernel, start, known);
    const bool is_sure = found == NEVER_RETURNS || guesses == g_hash_table_lookup(known, NULL);
    g_hash_table_insert(known, key, GUINT_TO_POINTER(is_sure ? found : 0));
    return found == NEVER_RETURNS;
}
