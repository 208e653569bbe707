/* Random encodings and states, steered so that the instruction can run. */
#include "tests/support/test_case.h"
#include "tests/support/test_case_steer.h"

static unsigned below(GRand *random, unsigned limit)
{
    return g_rand_int(random) % limit;
}

uint64_t test_case_value(GRand *random)
{
    const uint64_t high = g_rand_int(random);
    const uint64_t noise = high << 32 | g_rand_int(random);
    const unsigned width = 8U << below(random, 4);
    const uint64_t nearby = (uint64_t)below(random, 3) - 1;
    const uint64_t above = below(random, 2) ? noise & ~term_mask(width) : 0;
    switch (below(random, 6)) {
    case 0:
        return above | (nearby & term_mask(width));
    case 1:
        return above | ((UINT64_C(1) << (width - 1)) + nearby);
    case 2:
        return (UINT64_C(1) << below(random, 64)) + nearby;
    case 3:
        return above | below(random, 66);
    default:
        return noise;
    }
}

static void insert_byte(uint8_t *code, unsigned at, unsigned value)
{
    memmove(code + at + 1, code + at, 15 - at);
    code[at] = (uint8_t)value;
}

static void vary_registers(uint8_t *code, const ZydisDecodedInstruction *decoded, GRand *random)
{
    if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) {
        const bool is_short = decoded->raw.vex.size == 2;
        code[decoded->raw.vex.offset + 1] ^= (uint8_t)(below(random, 8) << 5 & (is_short ? 0x80U : 0xe0U));
        if (below(random, 2)) /* Forms with no use for this register must leave it alone. */
            code[decoded->raw.vex.offset + decoded->raw.vex.size - 1] ^= (uint8_t)(below(random, 16) << 3);
    } else if (decoded->attributes & ZYDIS_ATTRIB_HAS_REX) {
        code[decoded->raw.rex.offset] ^= (uint8_t)below(random, 8);
    } else if (below(random, 2)) {
        insert_byte(code, decoded->raw.prefix_count, 0x40 | below(random, 8));
    }
}

static bool decode(test_case *made)
{
    return instruction_decode(&made->decoded, made->before.code, sizeof made->before.code, TEST_CASE_CODE) &&
           made->decoded.row;
}

static bool vary_encoding(test_case *made, const uint8_t *encoding, GRand *random)
{
    static const uint8_t prefixes[] = {0x65, 0x65, 0x64, 0x67, 0x67, 0x2e, 0x3e, 0x66, 0xf0, 0xf2, 0xf3};
    uint8_t *code = made->before.code;
    memcpy(code, encoding, 16);
    decode(made);
    const instruction_details details = instruction_details_of(&made->decoded);
    const ZydisDecodedInstruction *decoded = &details.whole;
    const isa_oracle oracle = made->decoded.row->oracle;
    if ((decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) && decoded->raw.modrm.mod != 3) {
        uint8_t *modrm = code + decoded->raw.modrm.offset;
        *modrm =
            (uint8_t)(below(random, 3) << 6 | (*modrm & 0x38U) | (below(random, 4) ? below(random, 8) : 4));
        for (uint8_t *rest = modrm + 1; rest < code + 16; rest++)
            *rest = (uint8_t)g_rand_int(random);
    }
    vary_registers(code, decoded, random);
    while (below(random, 3) == 0)
        insert_byte(code, 0, prefixes[below(random, sizeof prefixes)]);
    if (!decode(made) || made->decoded.row->oracle != oracle)
        return false;
    test_case_set_immediate(made, test_case_value(random));
    made->before.length = made->decoded.length;
    memset(code + made->decoded.length, 0xcc, 16U - made->decoded.length);
    return true;
}

/* Equal operands are a boundary too, so values repeat. */
static void fill_state(test_case *made, GRand *random)
{
    uint64_t *word = made->before.word;
    const uint64_t repeated = test_case_value(random);
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        word[i] = below(random, 4) ? test_case_value(random) : repeated;
    const uint64_t few[] = {repeated, word[FIELD_RAX], word[FIELD_RDX], test_case_value(random),
                            test_case_value(random)};
    for (unsigned at = 0; at < TEST_CASE_WINDOW_SIZE; at += 8)
        memcpy(made->before.window + at, &few[below(random, G_N_ELEMENTS(few))], 8);
    for (unsigned i = 0; i < G_N_ELEMENTS(made->before.lanes); i++)
        made->before.lanes[i] = test_case_value(random);

    enum { USER_FLAGS = 0xcd5, KERNEL_FLAGS = 0x3c7ed5 };
    const bool on_host = made->decoded.row->oracle == ORACLE_HOST;
    word[WORD_RIP] = TEST_CASE_CODE;
    word[WORD_RFLAGS] = 2 | (on_host ? FLAG_MASK(FLAG_IF) | (g_rand_int(random) & USER_FLAGS)
                                     : g_rand_int(random) & KERNEL_FLAGS);
    for (unsigned base = WORD_FS_BASE; base <= WORD_OTHER_GS_BASE; base++)
        word[base] = test_case_value(random) & term_mask(below(random, 2) ? 46 : 20);
    if (on_host)
        word[WORD_FS_BASE] = test_case_host_fs_base();
    word[WORD_CR3] = TEST_CASE_ROOT_A | below(random, 4096);
}

bool test_case_generate(test_case *made, const uint8_t *encoding, GRand *random)
{
    *made = (test_case){0};
    if (!vary_encoding(made, encoding, random))
        return false;
    fill_state(made, random);
    return test_case_steer(made, random) && test_case_is_runnable(made);
}
