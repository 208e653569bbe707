#include "smt/term/intervals.h"

#include "smt/term/rewrite.h"
#include "smt/term/store.h"

enum { LARGEST_FORMULA = 400 };

typedef struct {
    arena *pool;
    unsigned size;
    term_list bounds;
} survey;

typedef struct {
    term_store *store;
    term variable;
    uint64_t start;
} interval;

/* The variable of an atom that compares one, plus some constant, with a constant; or NULL. */
static term bounded_by(term atom)
{
    const bool is_bound = (atom->op == OP_BELOW || atom->op == OP_EQUAL) &&
                          term_is_constant(atom->operand[1]) &&
                          term_base(atom->operand[0])->op == OP_VARIABLE;
    return is_bound ? term_base(atom->operand[0]) : NULL;
}

static void find_bounds(survey *found, term a, uint32_t walk)
{
    if (!a || !store_visit(walk, a) || ++found->size > LARGEST_FORMULA)
        return;
    if (bounded_by(a))
        list_add(found->pool, &found->bounds, a);
    for (unsigned i = 0; i < 3; i++)
        find_bounds(found, a->operand[i], walk);
}

static term settle_bound(term original, void *context)
{
    const interval *within = context;
    if (original->op == OP_VARIABLE)
        return term_variable(within->store, original->width, "", 0);
    if (bounded_by(original) != within->variable)
        return NULL;
    const uint64_t sum =
        (within->start + term_offset(original->operand[0])) & term_mask(original->operand[0]->width);
    const uint64_t limit = original->operand[1]->value;
    return term_truth(within->store, original->op == OP_BELOW ? sum < limit : sum == limit);
}

static bool is_false_within(term formula, interval within)
{
    g_autoptr(rewriter) pass = rewriter_new(within.store, settle_bound, &within);
    return term_is_false(rewrite(pass, formula));
}

bool intervals_rule_out(term formula)
{
    g_autoptr(arena) pool = arena_new();
    survey found = {.pool = pool};
    find_bounds(&found, formula, store_begin_walk(formula->store));
    if (!found.bounds.count || found.size > LARGEST_FORMULA)
        return false;
    term variable = bounded_by(found.bounds.at[0]);
    /* A bound changes its truth only where its sum wraps to 0, meets the constant or passes it. */
    address_list starts = {0};
    EACH(each, found.bounds) {
        const uint64_t sums[] = {0, (*each)->operand[1]->value, (*each)->operand[1]->value + 1};
        for (size_t i = 0; i < G_N_ELEMENTS(sums) && bounded_by(*each) == variable; i++)
            list_include(pool, &starts, sums[i] - term_offset((*each)->operand[0]));
    }
    g_autoptr(term_store) scratch = term_store_new();
    EACH(start, starts) {
        if (!is_false_within(formula, (interval){scratch, variable, *start}))
            return false;
    }
    return true;
}
