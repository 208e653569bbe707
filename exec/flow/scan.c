#include "exec/flow/scan.h"

#include "base/task.h"
#include "exec/flow/lanes.h"

#include <string.h>

/* x86 code falls back into step within a few instructions of a false start. */
enum { DOUBT_BYTES = 48, PAGE_FILTER = 1 << 16 };
/* Without symbols, a sweep for each of many addresses would take quadratic time. */
enum { LONGEST_SWEEP = 1 << 16, SHORTENED_SWEEP = 1 << 12 };

void scan_bytes(const image *kernel, const char *bytes, void (*found)(void *context, uint64_t address),
                void *context)
{
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    const size_t length = strlen(bytes);
    for (const image_section *each = sections; each < sections + count; each++) {
        for (size_t from = 0; each->executable && each->bytes && from < each->size; from += LANE_COUNT) {
            const uint8_t *block = each->bytes + from;
            byte_lanes wanted =
                from + LANE_COUNT + length > each->size
                    ? LANES_ALL
                    : lanes_matching(block, 0xff, (uint8_t)bytes[0]) &
                          lanes_matching(block + length - 1, 0xff, (uint8_t)bytes[length - 1]);
            while (wanted) {
                const size_t at = from + lanes_take(&wanted);
                if (at + length <= each->size && memcmp(each->bytes + at, bytes, length) == 0)
                    found(context, each->address + at);
            }
        }
    }
}

uint64_t scan_start_before(const image *kernel, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(kernel, address);
    const image_section *section = image_section_at(kernel, address);
    /* A sweep through data would come out of it out of step. */
    const bool is_past_data = symbol && symbol->is_data && address - symbol->address >= symbol->size;
    const uint64_t start = symbol    ? symbol->address + (is_past_data ? symbol->size : 0)
                           : section ? section->address
                                     : address;
    return address - start > LONGEST_SWEEP ? address - SHORTENED_SWEEP : start;
}

sweep_result scan_instruction_over(const image *kernel, uint64_t address, instruction *holder)
{
    return scan_on_to(kernel, &(sweep_cursor){0}, address, holder);
}

sweep_result scan_on_to(const image *kernel, sweep_cursor *last, uint64_t address, instruction *holder)
{
    const image_symbol *symbol = image_symbol_before(kernel, address);
    const uint64_t start = scan_start_before(kernel, address);
    size_t available = 0;
    const uint8_t *bytes = image_bytes(kernel, start, &available);
    if (!bytes || last->start != start || last->at > address)
        *last = (sweep_cursor){start, start, 0};
    uint64_t at = last->at, sure_from = last->sure_from;
    bytes = bytes ? bytes + (at - start) : NULL;
    available -= at - start;
    *holder = (instruction){.address = address};
    while (bytes && available && at <= address) {
        *last = (sweep_cursor){start, at, sure_from};
        const unsigned length = instruction_length(bytes, available), step = MAX(length, 1);
        if (!length)
            sure_from = at + DOUBT_BYTES;
        else if (at + length > address)
            instruction_decode(holder, bytes, available, at);
        at += step;
        bytes += step;
        available -= step;
    }
    if (symbol && symbol->is_data && (!symbol->size || address - symbol->address < symbol->size))
        return SWEEP_DATA;
    return holder->length && address >= sure_from ? SWEEP_SURE : SWEEP_DOUBTFUL;
}

bool scan_instruction_before(const image *kernel, uint64_t address, instruction *previous)
{
    const image_section *section = image_section_at(kernel, address - 1);
    return section && section->executable &&
           scan_instruction_over(kernel, address - 1, previous) != SWEEP_DATA && previous->length &&
           instruction_end(previous) == address;
}

typedef struct {
    const image *kernel;
    GHashTable *targets;
    const uint8_t *near; /* by hash of the page: may it hold a target? */
    const image_section *section;
    size_t from, to;
    arena *pool;
    jump_list found;
} jump_search;

static bool may_be_target(const jump_search *search, uint64_t address)
{
    return search->near[(address >> 8) % PAGE_FILTER];
}

/* The bytes only suggest a jump; decoding tells whether they are one. */
static void confirm(jump_search *search, uint64_t opcode, uint64_t target)
{
    instruction holder;
    if (!may_be_target(search, target) || !g_hash_table_contains(search->targets, GSIZE_TO_POINTER(target)))
        return;
    const sweep_result sweep = scan_instruction_over(search->kernel, opcode, &holder);
    const bool is_jump = holder.is_direct && holder.target == target;
    const direct_jump added = {is_jump ? holder.address : opcode, target};
    if (is_jump || sweep == SWEEP_DOUBTFUL)
        list_add(search->pool, &search->found, added);
}

static void consider_jump(jump_search *search, const image_section *section, size_t offset)
{
    const uint8_t *bytes = section->bytes + offset, opcode = *bytes;
    const uint64_t at = section->address + offset, left = section->size - offset;
    int32_t far;
    const uint8_t before = offset ? bytes[-1] : 0;
    if ((opcode & 0xfe) == 0xe8 || (before == 0x0f && (opcode & 0xf0) == 0x80) ||
        (before == 0xc7 && opcode == 0xf8)) {
        if (left > sizeof far && memcpy(&far, bytes + 1, sizeof far))
            confirm(search, at, at + 1 + sizeof far + (uint64_t)far);
    } else if (left >= 2 && (opcode == 0xeb || (opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0)) {
        confirm(search, at, at + 2 + (uint64_t)(int8_t)bytes[1]);
    }
}

/* The bytes of a block that may be opcodes with a 32-bit displacement to a target: of CALL, JMP, Jcc or
 * XBEGIN. */
static byte_lanes far_jumps_in(const jump_search *search, const uint8_t *bytes, uint64_t address)
{
    byte_lanes opcodes = lanes_matching(bytes, 0xfe, 0xe8) |
                         (lanes_matching(bytes, 0xf0, 0x80) & lanes_matching(bytes - 1, 0xff, 0x0f)) |
                         (lanes_matching(bytes, 0xff, 0xf8) & lanes_matching(bytes - 1, 0xff, 0xc7)),
               found = 0;
    while (opcodes) {
        const unsigned lane = lanes_take(&opcodes);
        int32_t far;
        memcpy(&far, bytes + lane + 1, sizeof far);
        found |= (byte_lanes)may_be_target(search, address + lane + 1 + sizeof far + (uint64_t)far) << lane;
    }
    return found;
}

/* Away from the targets, only an opcode with a 32-bit displacement is worth a look. */
static void search_stretch(void *context)
{
    enum { SHORT_REACH = LANE_COUNT + 130 };
    jump_search *search = context;
    const image_section *section = search->section;
    for (size_t from = search->from; from < search->to; from += LANE_COUNT) {
        const uint64_t at = section->address + from;
        const uint8_t *bytes = section->bytes + from;
        byte_lanes wanted = LANES_ALL;
        if (from && from + LANE_COUNT + sizeof(int32_t) <= section->size && !may_be_target(search, at) &&
            !may_be_target(search, at - SHORT_REACH) && !may_be_target(search, at + SHORT_REACH))
            wanted = far_jumps_in(search, bytes, at);
        while (wanted) {
            const size_t offset = from + lanes_take(&wanted);
            if (offset < section->size)
                consider_jump(search, section, offset);
        }
    }
}

/* Another thread takes the second half of a large one. */
static void search_section(jump_search *search, const image_section *section)
{
    enum { LARGE_SECTION = 4 << 20 };
    search->section = section;
    search->to = section->size < LARGE_SECTION ? section->size : section->size / 2 / LANE_COUNT * LANE_COUNT;
    g_autoptr(arena) theirs = arena_new();
    jump_search rest = {search->kernel, search->targets, search->near,  section,
                        search->to,     section->size,   .pool = theirs};
    task *other = rest.from < rest.to ? task_start(search->pool, "jumps", search_stretch, &rest) : NULL;
    search_stretch(search);
    task_wait(other);
    EACH(each, rest.found)
        list_add(search->pool, &search->found, *each);
}

jump_list scan_jumps_to(arena *pool, const image *kernel, GHashTable *targets)
{
    g_autofree uint8_t *near = g_new0(uint8_t, PAGE_FILTER);
    GHashTableIter each;
    g_hash_table_iter_init(&each, targets);
    for (void *target; g_hash_table_iter_next(&each, &target, NULL);)
        near[(GPOINTER_TO_SIZE(target) >> 8) % PAGE_FILTER] = true;

    jump_search search = {kernel, targets, near, .pool = pool};
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].executable && sections[i].bytes)
            search_section(&search, &sections[i]);
    }
    return search.found;
}

typedef struct {
    arena *pool;
    const image *kernel;
    ZydisMnemonic mnemonic;
    address_list found;
    sweep_cursor swept;
} instruction_search;

static void note_instruction(void *context, uint64_t address)
{
    instruction_search *search = context;
    instruction holder;
    if (scan_on_to(search->kernel, &search->swept, address, &holder) != SWEEP_DATA &&
        holder.mnemonic == search->mnemonic)
        list_add(search->pool, &search->found, holder.address);
}

address_list scan_instructions(arena *pool, const image *kernel, const char *opcode, ZydisMnemonic mnemonic)
{
    instruction_search search = {.pool = pool, .kernel = kernel, .mnemonic = mnemonic};
    scan_bytes(kernel, opcode, note_instruction, &search);
    return search.found;
}

jump_list scan_jumps_to_address(arena *pool, const image *kernel, uint64_t target)
{
    g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
    g_hash_table_add(targets, GSIZE_TO_POINTER(target));
    return scan_jumps_to(pool, kernel, targets);
}
