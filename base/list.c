#include "base/list.h"

#include <string.h>

void *list_grow(arena *pool, void *elements, unsigned count, unsigned *capacity, size_t size)
{
    if (count < *capacity)
        return elements;
    *capacity = MAX(count * 2, 4);
    void *moved = arena_alloc(pool, *capacity * size);
    return count ? memcpy(moved, elements, count * size) : moved;
}

static int compare_by(const void *left, const void *right, void *compare)
{
    return (*(GCompareFunc *)compare)(left, right);
}

void list_sort_by(void *elements, unsigned count, size_t size, GCompareFunc compare)
{
    if (count)
        g_qsort_with_data(elements, (int)count, size, compare_by, (void *)&compare);
}

int address_order(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}
