#include "tests/generator/ram.h"

enum { PAGE_BYTES = 256 };

uint64_t noise(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

ram ram_new(uint64_t key)
{
    return (ram){g_hash_table_new_full(NULL, NULL, NULL, g_free), key};
}

void ram_clear(ram *memory)
{
    g_hash_table_unref(memory->pages);
}

static uint8_t *byte_at(ram *memory, uint64_t address)
{
    const uint64_t number = address / PAGE_BYTES;
    uint64_t *page = g_hash_table_lookup(memory->pages, GSIZE_TO_POINTER(number));
    if (!page) {
        page = g_malloc(PAGE_BYTES);
        uint64_t state = memory->key ^ number;
        for (unsigned i = 0; i < PAGE_BYTES / 8; i++)
            page[i] = noise(&state);
        g_hash_table_insert(memory->pages, GSIZE_TO_POINTER(number), page);
    }
    return (uint8_t *)page + address % PAGE_BYTES;
}

uint64_t ram_read(ram *memory, uint64_t address, unsigned size)
{
    uint64_t value = 0;
    const uint8_t *byte = NULL;
    for (unsigned i = 0; i < size; i++) {
        byte = byte && (address + i) % PAGE_BYTES ? byte + 1 : byte_at(memory, address + i);
        value |= (uint64_t)*byte << 8 * i;
    }
    return value;
}

void ram_write(ram *memory, uint64_t address, unsigned size, uint64_t value)
{
    uint8_t *byte = NULL;
    for (unsigned i = 0; i < size; i++) {
        byte = byte && (address + i) % PAGE_BYTES ? byte + 1 : byte_at(memory, address + i);
        *byte = (uint8_t)(value >> 8 * i);
    }
}
