#include "check/infer/choices.h"

#include "smt/term/rewrite.h"

enum { CHOICE_LIMIT = 64, SEARCH_BUDGET = 400 };

typedef struct {
    rewriter *pass;
    term when;
} narrowing;

static term first_condition(term value, unsigned *budget)
{
    if (!value || !*budget || value->op == OP_CONSTANT)
        return NULL;
    --*budget;
    if (value->op == OP_ITE)
        return value->operand[0];
    term found = first_condition(value->operand[0], budget);
    return found ? found : first_condition(value->operand[1], budget);
}

static term take_arm(term original, void *context)
{
    const narrowing *narrow = context;
    if (original->width == 0)
        return original;
    if (original->op != OP_ITE)
        return NULL;
    term holds = term_and(narrow->when, original->operand[0]);
    if (holds == narrow->when)
        return rewrite(narrow->pass, original->operand[1]);
    return term_is_false(holds) ? rewrite(narrow->pass, original->operand[2]) : original;
}

static value_choice narrowed(value_choice whole, term condition)
{
    narrowing narrow = {.when = term_and(whole.when, condition)};
    g_autoptr(rewriter) pass = rewriter_new(condition->store, take_arm, &narrow);
    narrow.pass = pass;
    whole.when = narrow.when;
    for (unsigned i = 0; i < CHOICE_VALUES && whole.values[i] && !term_is_false(whole.when); i++)
        whole.values[i] = rewrite(pass, whole.values[i]);
    return whole;
}

static void split(arena *pool, choice_list *found, value_choice whole)
{
    if (term_is_false(whole.when) || found->count > CHOICE_LIMIT)
        return;
    term condition = NULL;
    for (unsigned i = 0; i < CHOICE_VALUES && !condition; i++)
        condition = first_condition(whole.values[i], &(unsigned){SEARCH_BUDGET});
    if (!condition) {
        list_add(pool, found, whole);
        return;
    }
    split(pool, found, narrowed(whole, condition));
    split(pool, found, narrowed(whole, term_not(condition)));
}

choice_list choices_of(arena *pool, value_choice whole)
{
    choice_list found = {0};
    split(pool, &found, whole);
    if (found.count > CHOICE_LIMIT) {
        found.count = 0;
        list_add(pool, &found, whole);
    }
    return found;
}
