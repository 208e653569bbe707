#include "tests/support/twins.h"

#include "tests/support/test_case.h"

enum { STEPS = 30 };

static unsigned below(twins *family, unsigned limit)
{
    return g_rand_int(family->random) % limit;
}

static twin keep(twins *family, term ours, Z3_ast theirs)
{
    g_assert_cmpuint(family->count, <, MOST_TWINS);
    return family->all[family->count++] = (twin){ours, theirs};
}

static twin constant(twins *family, unsigned width, uint64_t value)
{
    return (twin){
        term_constant(family->store, width, value),
        Z3_mk_unsigned_int64(family->z3, value & term_mask(width), Z3_mk_bv_sort(family->z3, width))};
}

static twin any_constant(twins *family, unsigned width)
{
    const uint64_t run = term_mask(1 + below(family, width)) << below(family, width);
    const uint64_t values[] = {test_case_value(family->random), run, ~run, below(family, width + 2)};
    return constant(family, width, values[below(family, G_N_ELEMENTS(values))]);
}

/* Recent ones are likelier, so that expressions grow deep and share parts. */
static twin pick(twins *family, bool truth)
{
    for (;;) {
        const unsigned count = (unsigned)family->count;
        const twin found = family->all[count - 1 - below(family, below(family, 3) ? MIN(count, 5) : count)];
        if ((found.ours->width == 0) == truth)
            return found;
    }
}

static twin extract(twins *family, twin a, unsigned low, unsigned width)
{
    return keep(family, term_extract(a.ours, low, width),
                Z3_mk_extract(family->z3, low + width - 1, low, a.theirs));
}

static twin concat(twins *family, twin high, twin low)
{
    return keep(family, term_concat(high.ours, low.ours), Z3_mk_concat(family->z3, high.theirs, low.theirs));
}

static twin fit(twins *family, twin a, unsigned width)
{
    const unsigned has = a.ours->width;
    if (has == width)
        return a;
    if (has > width)
        return extract(family, a, below(family, 2) ? 0 : below(family, has - width + 1), width);
    if (below(family, 3))
        return keep(family, term_resize(a.ours, width), Z3_mk_zero_ext(family->z3, width - has, a.theirs));
    return keep(family, term_sign_extend(a.ours, width), Z3_mk_sign_ext(family->z3, width - has, a.theirs));
}

static twin operand(twins *family, unsigned width)
{
    return below(family, 5) < 2 ? any_constant(family, width) : fit(family, pick(family, false), width);
}

static void add_binary(twins *family, twin a)
{
    static const struct {
        term_op op;
        Z3_ast (*make)(Z3_context, Z3_ast, Z3_ast);
    } operators[] = {
        {OP_ADD, Z3_mk_bvadd},   {OP_SUB, Z3_mk_bvsub},   {OP_AND, Z3_mk_bvand},   {OP_OR, Z3_mk_bvor},
        {OP_XOR, Z3_mk_bvxor},   {OP_SHL, Z3_mk_bvshl},   {OP_SHR, Z3_mk_bvlshr},  {OP_SAR, Z3_mk_bvashr},
        {OP_MUL, Z3_mk_bvmul},   {OP_UDIV, Z3_mk_bvudiv}, {OP_UREM, Z3_mk_bvurem}, {OP_SDIV, Z3_mk_bvsdiv},
        {OP_SREM, Z3_mk_bvsrem},
    };
    const unsigned limits[] = {2, 5, 8, family->with_products ? G_N_ELEMENTS(operators) : 8};
    const unsigned which = below(family, limits[below(family, G_N_ELEMENTS(limits))]);
    const twin b = operand(family, a.ours->width);
    const bool swapped = below(family, 4) == 0;
    const twin left = swapped ? b : a, right = swapped ? a : b;
    keep(family, term_binary(operators[which].op, left.ours, right.ours),
         operators[which].make(family->z3, left.theirs, right.theirs));
}

static void add_upper_product(twins *family, twin a)
{
    if (!family->with_products)
        return;
    Z3_context z3 = family->z3;
    const unsigned width = a.ours->width;
    const twin b = operand(family, width);
    const bool is_signed = below(family, 2);
    Z3_ast (*widen)(Z3_context, unsigned, Z3_ast) = is_signed ? Z3_mk_sign_ext : Z3_mk_zero_ext;
    Z3_ast whole = Z3_mk_bvmul(z3, widen(z3, width, a.theirs), widen(z3, width, b.theirs));
    keep(family, term_binary(is_signed ? OP_SMULH : OP_UMULH, a.ours, b.ours),
         Z3_mk_extract(z3, 2 * width - 1, width, whole));
}

static void add_comparison(twins *family, twin a)
{
    static const struct {
        term (*ours)(term, term);
        Z3_ast (*theirs)(Z3_context, Z3_ast, Z3_ast);
    } comparisons[] = {{term_equal, Z3_mk_eq}, {term_below, Z3_mk_bvult}, {term_less, Z3_mk_bvslt}};
    const unsigned which = below(family, G_N_ELEMENTS(comparisons));
    const twin b = operand(family, a.ours->width);
    keep(family, comparisons[which].ours(a.ours, b.ours),
         comparisons[which].theirs(family->z3, a.theirs, b.theirs));
    keep(family, comparisons[which].ours(b.ours, a.ours),
         comparisons[which].theirs(family->z3, b.theirs, a.theirs));
}

static void add_connective(twins *family, twin unused G_GNUC_UNUSED)
{
    Z3_context z3 = family->z3;
    const twin p = pick(family, true), q = pick(family, true);
    const Z3_ast both[] = {p.theirs, q.theirs};
    const twin made[] = {
        {term_not(p.ours), Z3_mk_not(z3, p.theirs)},
        {term_and(p.ours, q.ours), Z3_mk_and(z3, 2, both)},
        {term_or(p.ours, q.ours), Z3_mk_or(z3, 2, both)},
        {term_implies(p.ours, q.ours), Z3_mk_implies(z3, p.theirs, q.theirs)},
        {term_equal(p.ours, q.ours), Z3_mk_eq(z3, p.theirs, q.theirs)},
    };
    const twin chosen = made[below(family, G_N_ELEMENTS(made))];
    keep(family, chosen.ours, chosen.theirs);
}

static void add_choice(twins *family, twin a)
{
    const twin condition = pick(family, true);
    const twin then = below(family, 2) ? a : any_constant(family, a.ours->width);
    const twin otherwise = operand(family, a.ours->width);
    keep(family, term_ite(condition.ours, then.ours, otherwise.ours),
         Z3_mk_ite(family->z3, condition.theirs, then.theirs, otherwise.theirs));
}

static void add_slice(twins *family, twin a)
{
    const unsigned low = below(family, a.ours->width);
    extract(family, a, low, below(family, 3) ? 1 + below(family, a.ours->width - low) : 1);
}

/* As a store and a load do: cuts in two and joins again, with either part perhaps overwritten. */
static void add_splice(twins *family, twin a)
{
    const unsigned width = a.ours->width;
    if (width == 1)
        return;
    const unsigned cut = 1 + below(family, width - 1);
    const twin low = below(family, 2) ? extract(family, a, 0, cut) : operand(family, cut);
    concat(family, below(family, 2) ? extract(family, a, cut, width - cut) : operand(family, width - cut),
           low);
}

static void add_variable(twins *family, unsigned width)
{
    Z3_sort sort = width ? Z3_mk_bv_sort(family->z3, width) : Z3_mk_bool_sort(family->z3);
    keep(family, term_variable(family->store, width, "v", 0), Z3_mk_fresh_const(family->z3, "v", sort));
}

void twins_grow(twins *family)
{
    static void (*const growths[])(twins *, twin) = {
        add_binary, add_binary,     add_binary,     add_binary,     add_binary,
        add_binary, add_comparison, add_comparison, add_choice,     add_choice,
        add_slice,  add_splice,     add_splice,     add_connective, add_upper_product,
    };
    const unsigned widths[TWIN_VARIABLES] = {
        0, 0, 1, 1 + below(family, family->width), family->width, family->width};
    for (unsigned i = 0; i < TWIN_VARIABLES; i++)
        add_variable(family, widths[i]);
    for (unsigned i = 0; i < STEPS; i++) {
        const twin a = pick(family, false);
        growths[below(family, G_N_ELEMENTS(growths))](family,
                                                      below(family, 3) ? a : fit(family, a, family->width));
    }
}
