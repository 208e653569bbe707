/* The radix sort, and the search that starts from its last answer, against plain ones. */
#include "base/list.h"
#include "base/sorted.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef struct {
    uint64_t serial, address;
} element;

static int by_address(const void *left, const void *right)
{
    return address_order(&((const element *)left)->address, &((const element *)right)->address);
}

static void try_addresses(GRand *random, unsigned count, uint64_t varying)
{
    g_autoptr(GArray) ours = g_array_new(FALSE, FALSE, sizeof(element));
    for (unsigned i = 0; i < count; i++) {
        const element added = {i, ~(((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) & varying)};
        g_array_append_val(ours, added);
    }
    g_autoptr(GArray) plain = g_array_copy(ours);
    g_array_sort(plain, by_address);
    array_sort_by_address(ours, element);
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(g_array_index(ours, element, i).serial, g_array_index(plain, element, i).serial);

    for (unsigned round = 0; round < 3 * count; round++) {
        const unsigned near = round % 2 ? round / 3 : g_rand_int(random) % count;
        const uint64_t wanted = g_array_index(ours, element, near).address + round % 3 - 1;
        size_t expected = 0;
        while (expected < count && g_array_index(ours, element, expected).address <= wanted)
            expected++;
        assert_int_equal(array_count_up_to(ours, element, wanted), expected);
    }
}

static void sorts_stably_and_finds(void **state G_GNUC_UNUSED)
{
    static const uint64_t VARYING[] = {UINT64_MAX, 0, 7, 0x1ffffff, 0x8000000000400001};
    static const unsigned COUNTS[] = {1000, 0, 1, 2, 50};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(VARYING) * G_N_ELEMENTS(COUNTS); i++)
        try_addresses(random, COUNTS[i % G_N_ELEMENTS(COUNTS)], VARYING[i / G_N_ELEMENTS(COUNTS)]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorts_stably_and_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
