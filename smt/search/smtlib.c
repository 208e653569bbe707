/* Each shared part is defined once, by name, so a script is as long as its formula has parts. */
#include "smt/search/smtlib.h"

#include "base/arena.h"

typedef struct {
    arena *pool;
    GString *text;
    GHashTable *names; /* by term */
    unsigned count;
} script;

static const char *const SYMBOLS[] = {
    [OP_EQUAL] = "=",     [OP_BELOW] = "bvult", [OP_LESS] = "bvslt",  [OP_CONCAT] = "concat",
    [OP_ADD] = "bvadd",   [OP_SUB] = "bvsub",   [OP_MUL] = "bvmul",   [OP_AND] = "bvand",
    [OP_OR] = "bvor",     [OP_XOR] = "bvxor",   [OP_SHL] = "bvshl",   [OP_SHR] = "bvlshr",
    [OP_SAR] = "bvashr",  [OP_UDIV] = "bvudiv", [OP_UREM] = "bvurem", [OP_SDIV] = "bvsdiv",
    [OP_SREM] = "bvsrem",
};

static const char *sort_of(const script *out, term a)
{
    return a->width ? arena_printf(out->pool, "(_ BitVec %u)", a->width) : "Bool";
}

static const char *literal(const script *out, term a)
{
    if (a->width == 0)
        return a->value ? "true" : "false";
    if (a->width % 4 == 0)
        return arena_printf(out->pool, "#x%0*" G_GINT64_MODIFIER "x", (int)a->width / 4, a->value);
    return arena_printf(out->pool, "(_ bv%" G_GUINT64_FORMAT " %u)", a->value, a->width);
}

/* Names come from the input and may repeat, so each is made a plain symbol and numbered. */
static const char *declare(script *out, term variable)
{
    char *name = arena_printf(out->pool, "v%u_%s", ++out->count, variable->name);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.", '_');
    g_string_append_printf(out->text, "(declare-const %s %s)\n", name, sort_of(out, variable));
    return name;
}

static const char *upper_product(const script *out, term a, const char *left, const char *right)
{
    const char *widen =
        arena_printf(out->pool, "(_ %s_extend %u)", a->op == OP_UMULH ? "zero" : "sign", a->width);
    return arena_printf(out->pool, "((_ extract %u %u) (bvmul (%s %s) (%s %s)))", 2 * a->width - 1, a->width,
                        widen, left, widen, right);
}

static const char *application(const script *out, term a, const char *const part[3])
{
    switch (a->op) {
    case OP_EXTRACT:
        return arena_printf(out->pool, "((_ extract %u %u) %s)", (unsigned)a->value + a->width - 1,
                            (unsigned)a->value, part[0]);
    case OP_SIGN_EXTEND:
        g_assert(a->operand[0]);
        return arena_printf(out->pool, "((_ sign_extend %u) %s)", a->width - a->operand[0]->width, part[0]);
    case OP_UMULH:
    case OP_SMULH:
        return upper_product(out, a, part[0], part[1]);
    case OP_DECISION:
    case OP_ITE:
        return arena_printf(out->pool, "(ite %s %s %s)", part[0], part[1], part[2]);
    default:
        return arena_printf(out->pool, "(%s %s %s)", SYMBOLS[a->op], part[0], part[1]);
    }
}

static const char *name_of(script *out, term a);

static const char *define(script *out, term a)
{
    const char *part[3] = {NULL};
    for (unsigned i = 0; i < 3 && a->operand[i]; i++)
        part[i] = name_of(out, a->operand[i]);
    const char *name = arena_printf(out->pool, "t%u", ++out->count);
    g_string_append_printf(out->text, "(define-fun %s () %s %s)\n", name, sort_of(out, a),
                           application(out, a, part));
    return name;
}

static const char *name_of(script *out, term a)
{
    const char *name = g_hash_table_lookup(out->names, a);
    if (!name) {
        name = a->op == OP_CONSTANT   ? literal(out, a)
               : a->op == OP_VARIABLE ? declare(out, a)
                                      : define(out, a);
        g_hash_table_insert(out->names, (void *)a, (void *)name);
    }
    return name;
}

char *smtlib_script(term formula)
{
    g_autoptr(arena) pool = arena_new();
    script out = {pool, g_string_new("(set-logic QF_BV)\n"), arena_table(pool, NULL, NULL), 0};
    const char *whole = name_of(&out, formula);
    g_string_append_printf(out.text, "(assert %s)\n(check-sat)\n", whole);
    return g_string_free(out.text, FALSE);
}
