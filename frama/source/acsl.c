#include "frama/source/acsl.h"

#include "check/explain/expression_print.h"
#include "spec/language/expression_tree.h"

#include <inttypes.h>
#include <string.h>

/* Each address width is translated by itself, which makes VA_BITS a constant. */
typedef struct {
    arena *pool;
    machine cpu;
    unsigned width;
    const expression *inexact;
} translation;

static const char *predicate(translation *to, const expression *tree);

static bool reads_frame(const expression *tree)
{
    if (!tree)
        return false;
    return tree->kind == EXPRESSION_FIELD || tree->kind == EXPRESSION_FLAG || tree->kind == EXPRESSION_NAME ||
           tree->kind == EXPRESSION_LOAD || reads_frame(tree->operand[0]) || reads_frame(tree->operand[1]) ||
           reads_frame(tree->operand[2]);
}

static uint64_t constant(const translation *to, const expression *tree)
{
    const term folded = expression_value(tree, &(expression_scope){.cpu = &to->cpu}, NULL);
    g_assert(term_is_constant(folded));
    return folded->value;
}

static const char *field_value(arena *pool, field which)
{
    const char *name = field_name(which);
    if (which == FIELD_CS || which == FIELD_SS)
        return arena_printf(pool, "(uint16_t)EXITPROOF_FIELD(%s, %s)", name, name);
    return arena_printf(pool, "EXITPROOF_FIELD(%s, %s)", name, g_ascii_isdigit(name[1]) ? name : name + 1);
}

/* Every operation here keeps operands of 64 bits within 64 bits. */
static bool stays_in_range(const translation *to, const expression *tree)
{
    const expression *right = tree->operand[1];
    switch (tree->kind) {
    case EXPRESSION_BIT_AND:
    case EXPRESSION_BIT_XOR:
    case EXPRESSION_BIT_OR:
        return true;
    case EXPRESSION_SHIFT_RIGHT:
        return !reads_frame(right) && constant(to, right) < 64;
    case EXPRESSION_DIVIDE:
    case EXPRESSION_REMAINDER:
        return !reads_frame(right) && constant(to, right) != 0;
    default:
        return false;
    }
}

static const char *number(translation *to, const expression *tree)
{
    const expression *const *operand = tree->operand;
    if (!reads_frame(tree))
        return arena_printf(to->pool, "0x%" PRIx64, constant(to, tree));
    if (tree->kind == EXPRESSION_FIELD)
        return field_value(to->pool, (field)tree->value);
    if (tree->kind == EXPRESSION_CONDITIONAL)
        return arena_printf(to->pool, "(%s ? %s : %s)", predicate(to, operand[0]), number(to, operand[1]),
                            number(to, operand[2]));
    if (stays_in_range(to, tree))
        return arena_printf(to->pool, "(%s %s %s)", number(to, operand[0]), expression_symbol(tree->kind),
                            number(to, operand[1]));
    if (expression_is_truth(tree))
        return arena_printf(to->pool, "(%s ? 1 : 0)", predicate(to, tree));
    to->inexact = tree;
    return "";
}

static const char *canonical(translation *to, const char *address)
{
    const uint64_t half = UINT64_C(1) << (to->width - 1);
    return arena_printf(to->pool, "(%s < 0x%" PRIx64 " || %s >= 0x%" PRIx64 ")", address, half, address,
                        -half);
}

static const char *predicate(translation *to, const expression *tree)
{
    const expression *const *operand = tree->operand;
    switch (tree->kind) {
    case EXPRESSION_FLAG:
        return arena_printf(to->pool, "((%s & 0x%" PRIx64 ") != 0)", field_value(to->pool, FIELD_RFLAGS),
                            FLAG_MASK(tree->value));
    case EXPRESSION_CANONICAL:
        return canonical(to, number(to, operand[0]));
    case EXPRESSION_NOT:
        return arena_printf(to->pool, "!%s", predicate(to, operand[0]));
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        return arena_printf(to->pool, "(%s %s %s)", predicate(to, operand[0]), expression_symbol(tree->kind),
                            predicate(to, operand[1]));
    case EXPRESSION_LESS ... EXPRESSION_NOT_EQUAL:
        return arena_printf(to->pool, "(%s %s %s)", number(to, operand[0]), expression_symbol(tree->kind),
                            number(to, operand[1]));
    default:
        return arena_printf(to->pool, "(%s != 0)", number(to, tree));
    }
}

static const char *at_width(arena *pool, const expression *condition, bool la57, GError **error)
{
    g_autoptr(term_store) store = term_store_new();
    machine_facts facts = machine_defaults();
    facts.widths = la57 ? VA_BITS_57 : VA_BITS_48;
    translation to = {.pool = pool, .cpu = machine_new(store, &facts, NULL), .width = la57 ? 57 : 48};
    const char *text = predicate(&to, condition);
    if (!to.inexact)
        return text;
    fail(error, "`%s` has no exact translation into ACSL, whose integers do not wrap",
         expression_print(pool, to.inexact));
    return NULL;
}

const char *acsl_predicate(arena *pool, const expression *condition, GError **error)
{
    const char *narrow = at_width(pool, condition, false, error);
    const char *wide = narrow ? at_width(pool, condition, true, error) : NULL;
    if (!wide || g_str_equal(narrow, wide))
        return wide;
    return arena_printf(pool, "(EXITPROOF_LA57 ? %s : %s)", wide, narrow);
}

const char *acsl_clause_label(arena *pool, const clause *each)
{
    return g_strcanon(arena_printf(pool, "sound_%s", each->name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS,
                      '_');
}

const char *acsl_policy(arena *pool, const policy *rules, GError **error)
{
    if (rules->facts.widths != (VA_BITS_48 | VA_BITS_57) || rules->assumptions->len > 0) {
        fail(error, "policy %s: a contract needs a policy for both address widths, with no assumptions",
             rules->name);
        return NULL;
    }
    g_autoptr(GString) admits = g_string_new("\\true");
    g_autoptr(GString) sound = g_string_new(NULL);
    for (unsigned i = 0; i < rules->clauses->len; i++) {
        const clause *each = rules->clauses->pdata[i];
        const char *holds = acsl_predicate(pool, each->condition, error);
        if (!holds) {
            g_prefix_error(error, "policy %s, clause %s: ", rules->name, each->name);
            return NULL;
        }
        g_string_append_printf(admits, " && %s", holds);
        g_string_append_printf(sound,
                               " \\\n    ensures %s: \"SYSRET is chosen only if %s\": (chosen) ==> %s;",
                               acsl_clause_label(pool, each), expression_print(pool, each->condition), holds);
    }
    return arena_printf(pool, "#define EXITPROOF_ADMITS (%s)\n#define EXITPROOF_SOUND(chosen)%s\n",
                        admits->str, sound->str);
}
