/* Finds the modelled forms by decoding the opcode maps, so that no list of tests can fall behind the table.
 */
#include "tests/support/test_case.h"

typedef struct {
    GRand *random;
    isa_oracle oracle;
    GTree *forms;
} sweep;

char *test_case_form_name(const instruction *decoded)
{
    return g_strdup_printf("%s %s %u", ZydisMnemonicGetString(decoded->mnemonic), isa_form_of(decoded).kinds,
                           decoded->operand_width);
}

static uint8_t random_bits(const sweep *search, unsigned mask)
{
    return (uint8_t)(g_rand_int(search->random) & mask);
}

static void keep_if_modelled(const sweep *search, const uint8_t *bytes)
{
    instruction decoded;
    if (!instruction_decode(&decoded, bytes, 16, TEST_CASE_CODE) || !decoded.row ||
        decoded.row->oracle != search->oracle)
        return;
    g_autofree char *name = test_case_form_name(&decoded);
    GArray *encodings = g_tree_lookup(search->forms, name);
    if (!encodings) {
        encodings = g_array_new(FALSE, FALSE, 16);
        g_tree_insert(search->forms, g_steal_pointer(&name), encodings);
    }
    g_array_append_vals(encodings, bytes, 1);
}

/* Every opcode after the lead-in, with every ModRM byte that names registers and one for each that names
 * memory. */
static void sweep_map(const sweep *search, uint8_t *bytes, unsigned at)
{
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        bytes[at] = (uint8_t)opcode;
        for (unsigned each = 0; each < 64 + 8; each++) {
            const unsigned memory = (unsigned)g_rand_int_range(search->random, 0, 3) << 6 | (each & 7) << 3;
            bytes[at + 1] = (uint8_t)(each < 64 ? 0xc0 | each : memory | random_bits(search, 7));
            keep_if_modelled(search, bytes);
        }
    }
}

static void sweep_legacy(const sweep *search, uint8_t prefix, uint8_t rex)
{
    uint8_t bytes[16] = {0};
    unsigned at = 0;
    if (prefix)
        bytes[at++] = prefix;
    if (rex)
        bytes[at++] = rex;
    sweep_map(search, bytes, at);
    bytes[at++] = 0x0f;
    sweep_map(search, bytes, at);
    bytes[at] = 0x38;
    sweep_map(search, bytes, at + 1);
    bytes[at] = 0x3a;
    sweep_map(search, bytes, at + 1);
}

static void sweep_vex(const sweep *search, unsigned prefix)
{
    static const uint8_t WIDTHS_AND_LENGTHS[] = {0x78, 0xf8, 0x7c, 0xfc};
    for (size_t i = 0; i < G_N_ELEMENTS(WIDTHS_AND_LENGTHS); i++) {
        const uint8_t last = (uint8_t)(WIDTHS_AND_LENGTHS[i] | prefix);
        for (unsigned map = 1; map <= 3; map++)
            sweep_map(search, (uint8_t[16]){0xc4, (uint8_t)(0xe0 | map), last}, 3);
        sweep_map(search, (uint8_t[16]){0xc5, last | 0x80}, 2);
    }
}

static int by_name(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(left, right);
}

GTree *test_case_forms(GRand *random, isa_oracle oracle)
{
    const sweep search = {random, oracle,
                          g_tree_new_full(by_name, NULL, g_free, (GDestroyNotify)g_array_unref)};
    const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
    for (unsigned i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        sweep_legacy(&search, prefixes[i], 0);
        sweep_legacy(&search, prefixes[i], 0x48);
        sweep_vex(&search, i);
    }
    sweep_legacy(&search, 0x67, 0);
    return search.forms;
}
