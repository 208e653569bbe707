/* The fast ways through an image's bytes must agree with the plain ones. */
#include "exec/flow/lanes.h"
#include "exec/isa/instruction.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { SIZE = 1 << 20 };

/* Prefixes, escapes and the bytes of FRED's instructions come often, so that heads repeat. */
static uint8_t *likely_code(uint32_t seed)
{
    static const char OFTEN[] = "\x0f\x0f\x0f\x01\x01\x66\x67\xf2\xf3\x48\x38\x3a\xc4\xc5\x62\x8f\xca\xc6\x04"
                                "\x05\xf7\xa1\xe8\xe9\x84";
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    uint8_t *bytes = g_malloc(SIZE);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = g_rand_boolean(dice) ? (uint8_t)OFTEN[g_rand_int_range(dice, 0, sizeof OFTEN - 1)]
                                        : (uint8_t)g_rand_int(dice);
    return bytes;
}

static void cached_lengths_are_the_decoders(void **unused G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 3; seed++) {
        g_autofree uint8_t *bytes = likely_code(seed);
        for (size_t i = 0; i < SIZE; i++)
            assert_int_equal(instruction_length(bytes + i, SIZE - i),
                             instruction_measure(bytes + i, SIZE - i, &(unsigned){0}));
    }
}

static void recalled_instructions_are_the_decoders(void **unused G_GNUC_UNUSED)
{
    g_autofree uint8_t *bytes = likely_code(0);
    for (size_t i = 0; i < SIZE; i++) {
        instruction fresh, recalled;
        const bool is_valid = instruction_decode(&fresh, bytes + i, SIZE - i, i);
        assert_int_equal(instruction_recall(&recalled, bytes + i, SIZE - i, i), is_valid);
        if (is_valid)
            assert_memory_equal(&fresh, &recalled, instruction_size(&fresh));
    }
}

static void prefixes_are_the_first_bytes(void **unused G_GNUC_UNUSED)
{
    g_autofree uint8_t *bytes = likely_code(1);
    for (size_t i = 0; i < SIZE; i++) {
        instruction decoded;
        if (!instruction_decode(&decoded, bytes + i, SIZE - i, i))
            continue;
        const instruction_details details = instruction_details_of(&decoded);
        assert_int_equal(details.whole.length, decoded.length);
        for (unsigned j = 0; j < decoded.prefix_count; j++)
            assert_int_equal(details.whole.raw.prefixes[j].value, decoded.bytes[j]);
    }
}

static void lanes_match_as_bytes_do(void **unused G_GNUC_UNUSED)
{
    g_autofree uint8_t *bytes = likely_code(0);
    for (size_t from = 0; from + LANE_COUNT + 2 <= SIZE; from += LANE_COUNT - 1) {
        const uint8_t mask = bytes[from + LANE_COUNT], value = bytes[from + LANE_COUNT + 1] & mask;
        byte_lanes found = lanes_matching(bytes + from, mask, value);
        for (unsigned i = 0; i < LANE_COUNT; i++) {
            if ((bytes[from + i] & mask) == value)
                assert_int_equal(found ? lanes_take(&found) : LANE_COUNT, i);
        }
        assert_int_equal(found, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cached_lengths_are_the_decoders),
                                       cmocka_unit_test(recalled_instructions_are_the_decoders),
                                       cmocka_unit_test(prefixes_are_the_first_bytes),
                                       cmocka_unit_test(lanes_match_as_bytes_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
