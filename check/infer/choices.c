#include "check/infer/choices.h"

#include "smt/term/rewrite.h"

enum { CHOICE_LIMIT = 64, SEARCH_BUDGET = 400, LARGEST_CASE = 256, SIMPLE_PARTS = 40 };

typedef struct {
    rewriter *pass;
    term when;
} narrowing;

static bool fits(term truth, unsigned *room)
{
    return truth->op != OP_DECISION ||
           ((*room)-- && fits(truth->operand[1], room) && fits(truth->operand[2], room));
}

bool condition_is_small(term truth, unsigned decisions)
{
    return fits(truth, &decisions);
}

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

/* False if the cases are too many, or too involved. */
static bool split(arena *pool, choice_list *found, value_choice whole)
{
    if (term_is_false(whole.when))
        return true;
    term condition = NULL;
    for (unsigned i = 0; i < CHOICE_VALUES && !condition; i++)
        condition = first_condition(whole.values[i], &(unsigned){SEARCH_BUDGET});
    if (!condition) {
        list_add(pool, found, whole);
        return found->count <= CHOICE_LIMIT;
    }
    return condition_is_small(whole.when, LARGEST_CASE) && split(pool, found, narrowed(whole, condition)) &&
           split(pool, found, narrowed(whole, term_not(condition)));
}

choice_list choices_of(arena *pool, value_choice whole)
{
    choice_list found = {0};
    if (!split(pool, &found, whole)) {
        found.count = 0;
        list_add(pool, &found, whole);
    }
    return found;
}

static bool is_simple(term value, unsigned *room)
{
    return !value || !value->width ||
           ((*room)-- && is_simple(value->operand[0], room) && is_simple(value->operand[1], room) &&
            is_simple(value->operand[2], room));
}

choice_list choices_of_pointer(arena *pool, term when, term pointer)
{
    const value_choice whole = {when, {pointer}};
    if (is_simple(pointer, &(unsigned){SIMPLE_PARTS}))
        return choices_of(pool, whole);
    choice_list found = {0};
    list_add(pool, &found, whole);
    return found;
}
