#include "base/list.h"

#include <string.h>

void *list_grow(arena *pool, void *elements, unsigned count, unsigned *capacity, unsigned needed, size_t size)
{
    *capacity = MAX(MAX(count * 2, 4), needed);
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

void addresses_unite(arena *pool, address_list *into, address_list more)
{
    const address_list own = *into;
    g_autofree uint64_t *all = g_new(uint64_t, own.count + more.count);
    unsigned count = 0;
    for (unsigned i = 0, j = 0; i < own.count || j < more.count; count++) {
        all[count] = j == more.count || (i < own.count && own.at[i] < more.at[j]) ? own.at[i] : more.at[j];
        i += i < own.count && own.at[i] == all[count];
        j += j < more.count && more.at[j] == all[count];
    }
    if (count > own.count)
        *into =
            (address_list){memcpy(ARENA_NEW(pool, uint64_t, count), all, count * sizeof *all), count, count};
}
