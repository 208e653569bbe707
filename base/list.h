/* Typed lists that grow in an arena. A zeroed list is empty. Adding to one may move its elements. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

#define LIST(type)                \
    struct {                      \
        type *at;                 \
        unsigned count, capacity; \
    }

/* Points `each` at one element after another. The body must not add to the list. */
#define EACH(each, list) \
    for (typeof(*(list).at) *(each) = (list).at; (each) && (each) < (list).at + (list).count; (each)++)

/* Makes room for this many elements in all. New room holds zeros. */
#define list_reserve(pool, list, needed)                                                        \
    ((void)((needed) > (list)->capacity &&                                                      \
            ((list)->at = list_grow(pool, (list)->at, (list)->count, &(list)->capacity, needed, \
                                    sizeof(typeof(*(list)->at))))))

/* Appends the value, and gives its address. */
#define list_add(pool, list, ...)                    \
    ({                                               \
        typeof(*(list)->at) added_ = __VA_ARGS__;    \
        list_reserve(pool, list, (list)->count + 1); \
        (list)->at[(list)->count] = added_;          \
        &(list)->at[(list)->count++];                \
    })

/* These two are for lists of numbers or pointers. */
#define list_has(list, value)                       \
    ({                                              \
        bool found_ = false;                        \
        EACH(member_, list)                         \
            found_ = found_ || *member_ == (value); \
        found_;                                     \
    })
#define list_include(pool, list, value) ((void)(list_has(*(list), value) || list_add(pool, list, value)))

/* A stable sort, by a GCompareFunc. */
#define list_sort(list, compare) list_sort_by((list).at, (list).count, sizeof(typeof(*(list).at)), compare)

typedef LIST(uint64_t) address_list;
int address_order(const void *left, const void *right);
/* Both are sorted and have no repeats, and `into` stays so. */
void addresses_unite(arena *pool, address_list *into, address_list more);

/* The elements, in a new place that has the room. */
void *list_grow(arena *pool, void *elements, unsigned count, unsigned *capacity, unsigned needed,
                size_t size);
void list_sort_by(void *elements, unsigned count, size_t size, GCompareFunc compare);
