#include "harness/guest/guest.h"
#include "harness/guest/x86.h"

enum { ENTRIES = 512, TABLE_COUNT = 256, PAGE_LARGE = 0x80, LARGE_SIZE = 0x200000 };

static uint64_t tables[TABLE_COUNT][ENTRIES] __attribute__((aligned(GUEST_PAGE)));
static size_t tables_used;

static uint64_t cleared(uint64_t *table)
{
    for (size_t i = 0; i < ENTRIES; i++)
        table[i] = 0;
    return (uint64_t)table;
}

/* Level 1 maps 4 KiB and level 2 maps 2 MiB. */
static bool install(uint64_t *table, uint64_t address, unsigned leaf_level, uint64_t leaf)
{
    for (unsigned level = read_cr4() & CR4_LA57 ? 5 : 4;; level--) {
        uint64_t *const entry = &table[(address >> (3 + 9 * level)) % ENTRIES];
        if (level == leaf_level) {
            if (*entry)
                return false;
            *entry = leaf | PAGE_PRESENT;
            return true;
        }
        if (*entry & PAGE_LARGE || (!*entry && tables_used == TABLE_COUNT))
            return false;
        if (!*entry)
            *entry = cleared(tables[tables_used++]) | PAGE_PRESENT | PAGE_WRITABLE | PAGE_USER;
        table = memory_at(*entry & -(uint64_t)GUEST_PAGE);
    }
}

bool guest_map(uint64_t *root, uint64_t address, const void *page, uint64_t rights)
{
    return install(root, address, 1, (uint64_t)page | rights);
}

uint64_t *guest_page_entry(uint64_t *root, uint64_t address)
{
    for (unsigned level = read_cr4() & CR4_LA57 ? 5 : 4; level > 1; level--)
        root = memory_at(root[(address >> (3 + 9 * level)) % ENTRIES] & -(uint64_t)GUEST_PAGE);
    return &root[address / GUEST_PAGE % ENTRIES];
}

void guest_tables_reset(uint64_t *root)
{
    tables_used = 0;
    cleared(root);
    for (uint64_t address = GUEST_BSS; address < GUEST_END; address += LARGE_SIZE)
        install(root, address, 2, address | PAGE_LARGE | PAGE_WRITABLE);
    guest_map(root, APIC_BASE, memory_at(APIC_BASE), PAGE_WRITABLE);
}
