/* A condition is translated exactly or not at all. */
#include "frama/source/acsl.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const char *translate(arena *pool, const char *text, GError **error)
{
    const expression *tree = expression_parse(pool, text, NAMES_OF_FRAME, NULL);
    assert_non_null(tree);
    return acsl_predicate(pool, tree, error);
}

#define RIP "EXITPROOF_FIELD(rip, ip)"

static void translates_what_cannot_wrap(void **state G_GNUC_UNUSED)
{
    static const char *const CASES[][2] = {
        {"!TF", "!((EXITPROOF_FIELD(rflags, flags) & 0x100) != 0)"},
        {"cs == r11", "((uint16_t)EXITPROOF_FIELD(cs, cs) == EXITPROOF_FIELD(r11, r11))"},
        {"rip & ~0xfff", "((" RIP " & 0xfffffffffffff000) != 0)"},
        {"rip < 0 - 1", "(" RIP " < 0xffffffffffffffff)"},
        {"(rip < 1) < 2", "(((" RIP " < 0x1) ? 1 : 0) < 0x2)"}, /* ACSL would chain the comparisons */
        {"rip >> (VA_BITS - 1)", "(EXITPROOF_LA57 ? ((" RIP " >> 0x38) != 0) : ((" RIP " >> 0x2f) != 0))"},
        {"canonical(rip)",
         "(EXITPROOF_LA57 ? (" RIP " < 0x100000000000000 || " RIP " >= 0xff00000000000000) : (" RIP
         " < 0x800000000000 || " RIP " >= 0xffff800000000000))"},
    };
    g_autoptr(arena) pool = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_string_equal(translate(pool, CASES[i][0], NULL), CASES[i][1]);
}

static void refuses_what_can(void **state G_GNUC_UNUSED)
{
    static const char *const CASES[] = {
        "rip + 1", "rip - 1",    "rip * 2",   "rip << 1",  "~rip",
        "-rip",    "rip >> rcx", "rip / rcx", "rip % rcx", "TF && canonical(rip + 2)"};
    g_autoptr(arena) pool = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(translate(pool, CASES[i], &error));
        assert_non_null(strstr(error->message, "no exact translation"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(translates_what_cannot_wrap),
                                       cmocka_unit_test(refuses_what_can)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
