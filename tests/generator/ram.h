/* Byte memory. What was never written is noise that depends on a key. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GHashTable *pages;
    uint64_t key;
} ram;

ram ram_new(uint64_t key);
void ram_clear(ram *memory);
uint64_t ram_read(ram *memory, uint64_t address, unsigned size);
void ram_write(ram *memory, uint64_t address, unsigned size, uint64_t value);

/* SplitMix64: the next number of the sequence that `state` is in. */
uint64_t noise(uint64_t *state);
