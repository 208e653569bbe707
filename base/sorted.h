/* Arrays that are sorted by an address. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A stable sort of a GArray of a type that has an `address`. */
#define array_sort_by_address(array, type) sorted_arrange(array, offsetof(type, address))
void sorted_arrange(GArray *array, size_t key_offset);

/* How many of the elements, which are `size` bytes apart, have a key of at most `wanted`. Code is read in
 * order, so the last answer is tried first: `*last` keeps it, and may hold anything. */
static inline size_t sorted_count_up_to(const uint64_t *first_key, size_t size, size_t count, uint64_t wanted,
                                        size_t *last)
{
    const size_t stride = size / sizeof *first_key;
    size_t low = 0, high = count;
    if (*last - 1 < count - 1 && first_key[(*last - 1) * stride] <= wanted &&
        wanted < first_key[*last * stride])
        return *last;
    for (size_t tried = *last > 2 ? *last - 3 : 0; tried <= *last + 1 && tried < high; tried++) {
        if (first_key[tried * stride] <= wanted)
            low = tried + 1;
        else
            high = tried;
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (first_key[middle * stride] <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return *last = low;
}

/* The same for a GArray of a type that has an `address`. Each use of this keeps a last answer for each
 * thread. */
#define array_count_up_to(array, type, wanted)                                                  \
    ({                                                                                          \
        static _Thread_local size_t last_;                                                      \
        (array)->len ? sorted_count_up_to(&g_array_index(array, type, 0).address, sizeof(type), \
                                          (array)->len, wanted, &last_)                         \
                     : 0;                                                                       \
    })
