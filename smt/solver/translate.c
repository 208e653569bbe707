#include "smt/solver/translate.h"

struct translation {
    Z3_context z3;
    GHashTable *by_term;
    arena *pool;
    bool exact;
    LIST(Z3_ast) held;
    term_list variables;
    term_list freed; /* the costly terms that stand as variables, unless it is exact */
};

typedef Z3_ast (*binary_maker)(Z3_context, Z3_ast, Z3_ast);

static const binary_maker MAKERS[] = {
    [OP_EQUAL] = Z3_mk_eq,    [OP_BELOW] = Z3_mk_bvult, [OP_LESS] = Z3_mk_bvslt,  [OP_CONCAT] = Z3_mk_concat,
    [OP_ADD] = Z3_mk_bvadd,   [OP_SUB] = Z3_mk_bvsub,   [OP_MUL] = Z3_mk_bvmul,   [OP_AND] = Z3_mk_bvand,
    [OP_OR] = Z3_mk_bvor,     [OP_XOR] = Z3_mk_bvxor,   [OP_SHL] = Z3_mk_bvshl,   [OP_SHR] = Z3_mk_bvlshr,
    [OP_SAR] = Z3_mk_bvashr,  [OP_UDIV] = Z3_mk_bvudiv, [OP_UREM] = Z3_mk_bvurem, [OP_SDIV] = Z3_mk_bvsdiv,
    [OP_SREM] = Z3_mk_bvsrem,
};

translation *translation_new(Z3_context z3, bool exact)
{
    arena *pool = arena_new();
    translation *known = ARENA_NEW(pool, translation, 1);
    *known = (translation){z3, arena_table(pool, NULL, NULL), pool, .exact = exact};
    return known;
}

void translation_free(translation *known)
{
    EACH(made, known->held)
        Z3_dec_ref(known->z3, *made);
    arena_free(known->pool);
}

static Z3_ast hold(translation *known, Z3_ast made)
{
    Z3_inc_ref(known->z3, made);
    list_add(known->pool, &known->held, made);
    return made;
}

static Z3_ast leaf(translation *known, term a)
{
    Z3_context z3 = known->z3;
    if (a->op == OP_CONSTANT && a->width == 0)
        return a->value ? Z3_mk_true(z3) : Z3_mk_false(z3);
    Z3_sort sort = a->width ? Z3_mk_bv_sort(z3, a->width) : Z3_mk_bool_sort(z3);
    hold(known, Z3_sort_to_ast(z3, sort));
    if (a->op == OP_CONSTANT)
        return Z3_mk_unsigned_int64(z3, a->value, sort);
    list_add(known->pool, &known->variables, a);
    return Z3_mk_const(z3, Z3_mk_int_symbol(z3, (int)known->variables.count), sort);
}

static Z3_ast upper_product(translation *known, term a, Z3_ast left, Z3_ast right)
{
    Z3_context z3 = known->z3;
    Z3_ast (*widen)(Z3_context, unsigned, Z3_ast) = a->op == OP_UMULH ? Z3_mk_zero_ext : Z3_mk_sign_ext;
    left = hold(known, widen(z3, a->width, left));
    right = hold(known, widen(z3, a->width, right));
    return Z3_mk_extract(z3, 2 * a->width - 1, a->width, hold(known, Z3_mk_bvmul(z3, left, right)));
}

static bool is_costly(term a)
{
    g_assert(a->op != OP_MUL || a->operand[1]);
    return a->op >= OP_UDIV || (a->op == OP_MUL && !term_is_constant(a->operand[1]));
}

static Z3_ast set_free(translation *known, term a)
{
    Z3_sort sort = Z3_mk_bv_sort(known->z3, a->width);
    hold(known, Z3_sort_to_ast(known->z3, sort));
    list_add(known->pool, &known->freed, a);
    return Z3_mk_fresh_const(known->z3, "costly", sort);
}

static Z3_ast make(translation *known, term a)
{
    Z3_ast part[3] = {NULL};
    for (unsigned i = 0; i < 3 && a->operand[i]; i++)
        part[i] = translate(known, a->operand[i]);
    if (!known->exact && is_costly(a))
        return set_free(known, a);
    switch (a->op) {
    case OP_CONSTANT:
    case OP_VARIABLE:
        return leaf(known, a);
    case OP_DECISION:
    case OP_ITE:
        return Z3_mk_ite(known->z3, part[0], part[1], part[2]);
    case OP_EXTRACT:
        return Z3_mk_extract(known->z3, (unsigned)a->value + a->width - 1, (unsigned)a->value, part[0]);
    case OP_SIGN_EXTEND:
        g_assert(a->operand[0]);
        return Z3_mk_sign_ext(known->z3, a->width - a->operand[0]->width, part[0]);
    case OP_UMULH:
    case OP_SMULH:
        return upper_product(known, a, part[0], part[1]);
    default:
        return MAKERS[a->op](known->z3, part[0], part[1]);
    }
}

Z3_ast translate(translation *known, term a)
{
    Z3_ast made = g_hash_table_lookup(known->by_term, a);
    if (!made) {
        made = hold(known, make(known, a));
        g_hash_table_insert(known->by_term, (void *)a, made);
    }
    return made;
}

term_list translation_freed(const translation *known)
{
    return known->freed;
}

model *translate_model(const translation *known, Z3_model theirs)
{
    model *ours = model_new();
    for (unsigned i = 0; i < known->variables.count; i++) {
        term variable = known->variables.at[i];
        Z3_app application = Z3_to_app(known->z3, g_hash_table_lookup(known->by_term, variable));
        Z3_ast given = Z3_model_get_const_interp(known->z3, theirs, Z3_get_app_decl(known->z3, application));
        uint64_t value = 0;
        if (given && variable->width)
            Z3_get_numeral_uint64(known->z3, given, &value);
        else if (given)
            value = Z3_get_bool_value(known->z3, given) == Z3_L_TRUE;
        model_set(ours, variable, value);
    }
    return ours;
}
