#include "exec/flow/short_returns.h"

#include "exec/flow/lanes.h"

/* Each length waits for the one before it, so several stretches are swept in turn. */
enum { STRETCHES_AT_ONCE = 4 };

/* What is left to sweep between two symbols, as offsets into their section. */
typedef struct {
    size_t from, to;
} stretch;

typedef struct {
    const image *kernel;
    const image_section *section;
    size_t untaken; /* Stretches are taken from the section's end, and this much is left. */
    void (*found)(void *context, const instruction *decoded);
    void *context;
} sweep;

static bool is_short_return(uint8_t opcode)
{
    return opcode == 0xca || opcode == 0xcb || opcode == 0xcf;
}

static uint8_t opcode_of(const uint8_t *bytes, unsigned length)
{
    static const bool IS_PREFIX[UINT8_MAX + 1] = {
        [0x26] = true,          [0x2e] = true, [0x36] = true, [0x3e] = true, [0x40 ... 0x4f] = true,
        [0x64 ... 0x67] = true, [0xf0] = true, [0xf2] = true, [0xf3] = true};
    for (; length > 1 && IS_PREFIX[*bytes]; length--)
        bytes++;
    return *bytes;
}

static stretch up_to_last_candidate(const image_section *section, size_t from, size_t to)
{
    for (; to > from && to >= LANE_COUNT; to -= LANE_COUNT) {
        const uint8_t *block = section->bytes + to - LANE_COUNT;
        const byte_lanes candidates = lanes_matching(block, 0xfe, 0xca) | lanes_matching(block, 0xff, 0xcf);
        if (candidates)
            return (stretch){from, to - (size_t)__builtin_clzll(candidates)};
    }
    return (stretch){from, to};
}

/* An empty one if none is left. */
static stretch take_stretch(sweep *all)
{
    const image_section *section = all->section;
    stretch taken = {0};
    while (all->untaken && taken.from >= taken.to) {
        const size_t to = all->untaken;
        const image_symbol *symbol = image_symbol_before(all->kernel, section->address + to - 1);
        all->untaken = symbol ? symbol->address - section->address : 0;
        if ((symbol && !symbol->is_data) || section->is_text)
            taken = up_to_last_candidate(section, all->untaken, to);
    }
    return taken;
}

static void offer(const sweep *all, size_t offset, unsigned length)
{
    const uint8_t *bytes = all->section->bytes + offset;
    instruction decoded;
    if (is_short_return(opcode_of(bytes, length)) &&
        instruction_decode(&decoded, bytes, length, all->section->address + offset))
        all->found(all->context, &decoded);
}

/* Bytes that are no instruction end the stretch. */
static inline void step_over(const sweep *all, stretch *left)
{
    const uint8_t *bytes = all->section->bytes + left->from;
    const unsigned length = instruction_length(bytes, all->section->size - left->from);
    /* The opcode is the last byte, or comes before a word. */
    if (length && (is_short_return(bytes[length - 1]) || is_short_return(bytes[MAX(length, 3) - 3])))
        offer(all, left->from, length);
    left->from = length ? left->from + length : left->to;
}

static void sweep_section(sweep *all)
{
    stretch running[STRETCHES_AT_ONCE] = {0};
    for (bool is_any_left = true; is_any_left;) {
        is_any_left = false;
#pragma GCC unroll 4
        for (stretch *each = running; each < running + STRETCHES_AT_ONCE; each++) {
            if (each->from >= each->to)
                *each = take_stretch(all);
            if (each->from < each->to) {
                step_over(all, each);
                is_any_left = true;
            }
        }
    }
}

void short_returns_find(const image *kernel, void (*found)(void *context, const instruction *decoded),
                        void *context)
{
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    for (const image_section *each = sections; each < sections + count; each++) {
        if (each->executable && each->bytes)
            sweep_section(&(sweep){kernel, each, each->size, found, context});
    }
}

static void note_found(void *missed, const instruction *decoded)
{
    *(uint64_t *)missed = *(uint64_t *)missed == decoded->address ? 0 : *(uint64_t *)missed;
}

bool short_return_is_missed(const image *kernel, const instruction *decoded)
{
    const image_section *section = image_section_at(kernel, decoded->address);
    const image_symbol *symbol = image_symbol_before(kernel, decoded->address);
    if (!section || !is_short_return(opcode_of(decoded->bytes, decoded->length)))
        return false;
    uint64_t missed = decoded->address;
    const sweep all = {kernel, section, .found = note_found, .context = &missed};
    stretch left = {symbol ? symbol->address - section->address : 0,
                    MIN(instruction_end(decoded) - section->address, section->size)};
    while (left.from < left.to)
        step_over(&all, &left);
    return missed;
}
