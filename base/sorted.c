#include "base/sorted.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    uint64_t key;
    size_t index;
} ranked;

static void sort_by_digit(const ranked *from, ranked *to, size_t count, unsigned shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, which skips the digits that all addresses share. */
void sorted_arrange(GArray *array, size_t key_offset)
{
    const size_t count = array->len, size = g_array_get_element_size(array);
    g_autofree ranked *both = g_new(ranked, 2 * count);
    g_autofree char *unsorted = g_memdup2(array->data, count * size);
    ranked *now = both;
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        now[i] = (ranked){*(const uint64_t *)(unsorted + i * size + key_offset), i};
        differing |= now[i].key ^ now[0].key;
    }
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0)
            continue;
        ranked *next = now == both ? both + count : both;
        sort_by_digit(now, next, count, shift);
        now = next;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(array->data + i * size, unsorted + now[i].index * size, size);
}
