#include "exec/flow/store_index.h"

#include "exec/flow/lanes.h"
#include "exec/flow/scan.h"
#include "image/patch/thunk_set.h"

#include <string.h>

/* In bytes. An immediate after a displacement moves a RIP-relative address up by its own length. */
enum { LONGEST_IMMEDIATE = 4, WIDEST_STORE = 16 };

/* Bytes that look like an operand. They are decoded only if a question is asked about their address. */
typedef struct {
    uint64_t address, modrm;
} candidate;

struct store_index {
    const image *kernel;
    LIST(candidate) candidates; /* by address */
};

/* The last opcode byte of every integer instruction that can write its memory operand, and of the vector
 * moves. */
static const char WRITERS[] =
    "\x00\x01\x08\x09\x10\x11\x18\x19\x20\x21\x28\x29\x30\x31\x7e\x7f\x80\x81\x83\x86\x87\x88\x89\x8c\x8f"
    "\x90\x91\x92\x93\x94\x95\x96\x97\x98\x99\x9a\x9b\x9c\x9d\x9e\x9f\xa4\xa5\xab\xac\xad\xb0\xb1\xb3\xba\xbb"
    "\xc0\xc1\xc3\xc6\xc7\xd0\xd1\xd2\xd3\xd6\xf6\xf7\xfe\xff";

static void consider(store_index *index, arena *pool, uint64_t modrm, const uint8_t *bytes)
{
    const bool is_absolute = (bytes[0] & 7) == 4;
    int32_t displacement;
    memcpy(&displacement, bytes + 1 + is_absolute, sizeof displacement);
    const uint64_t address = (is_absolute ? 0 : modrm + 1 + sizeof displacement) + (uint64_t)displacement;
    const image_section *section = image_section_at(index->kernel, address);
    section = section ? section : image_section_at(index->kernel, address + LONGEST_IMMEDIATE);
    const uint64_t to_choice = patch_thunks(index->kernel)->return_choice - address;
    if (section &&
        (section->constant || section->executable || to_choice + WIDEST_STORE < UINT64_C(2) * WIDEST_STORE))
        list_add(pool, &index->candidates, {address, modrm});
}

static int by_address(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* RIP-relative, or absolute by way of a SIB byte. */
static bool is_fixed_operand(const uint8_t *modrm)
{
    return (*modrm & 0xc7) == 5 || ((*modrm & 0xc7) == 4 && modrm[1] == 0x25);
}

/* Which bytes of a block may be such. */
static byte_lanes modrms_from(const image_section *section, size_t from)
{
    const uint8_t *bytes = section->bytes + from;
    if (from + LANE_COUNT >= section->size)
        return LANES_ALL;
    return lanes_matching(bytes, 0xc7, 5) |
           (lanes_matching(bytes, 0xc7, 4) & lanes_matching(bytes + 1, 0xff, 0x25));
}

const store_index *store_index_new(arena *pool, const image *kernel)
{
    store_index *index = ARENA_NEW(pool, store_index, 1);
    index->kernel = kernel;
    bool writes[UINT8_MAX + 1] = {false};
    for (size_t i = 0; i + 1 < sizeof WRITERS; i++)
        writes[(uint8_t)WRITERS[i]] = true;
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    for (const image_section *each = sections; each < sections + count; each++) {
        for (size_t from = 1; each->executable && each->bytes && from < each->size; from += LANE_COUNT) {
            for (byte_lanes wanted = modrms_from(each, from); wanted;) {
                const size_t at = from + lanes_take(&wanted);
                const uint8_t *modrm = each->bytes + at;
                if (at + 6 <= each->size && is_fixed_operand(modrm) && writes[modrm[-1]])
                    consider(index, pool, each->address + at, modrm);
            }
        }
    }
    list_sort(index->candidates, by_address);
    return index;
}

static bool stores_to(const instruction *decoded, uint64_t address, unsigned size)
{
    for (unsigned i = 0; i < decoded->operand_count_visible; i++) {
        const instruction_operand *operand = &decoded->operands[i];
        uint64_t start;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && operand->mem.segment != ZYDIS_REGISTER_GS &&
            operand->mem.segment != ZYDIS_REGISTER_FS && instruction_fixed_address(decoded, i, &start) &&
            start < address + size && address < start + operand->size / 8)
            return true;
    }
    return false;
}

static unsigned first_candidate(const store_index *index, uint64_t address)
{
    unsigned low = 0, high = index ? index->candidates.count : 0;
    while (low < high) {
        const unsigned middle = (low + high) / 2;
        if (index->candidates.at[middle].address + LONGEST_IMMEDIATE + WIDEST_STORE <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Goes on from the candidate `*next`. */
static uint64_t next_store(const store_index *index, unsigned *next, uint64_t address, unsigned size)
{
    while (index && *next < index->candidates.count && index->candidates.at[*next].address < address + size) {
        instruction holder;
        if (scan_instruction_over(index->kernel, index->candidates.at[(*next)++].modrm, &holder) !=
                SWEEP_DATA &&
            stores_to(&holder, address, size))
            return holder.address;
    }
    return 0;
}

uint64_t store_index_find(const store_index *index, uint64_t address, unsigned size)
{
    unsigned next = first_candidate(index, address);
    return next_store(index, &next, address, size);
}

address_list store_index_list(arena *pool, const store_index *index, uint64_t address, unsigned size)
{
    address_list found = {0};
    unsigned next = first_candidate(index, address);
    for (uint64_t store; (store = next_store(index, &next, address, size));)
        list_add(pool, &found, store);
    return found;
}
