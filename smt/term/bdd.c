/* Truth values, as decision diagrams.
 *
 * Truth variables are on top, because they select among whole stretches of code; below them the newest atom
 * comes first, so that a path takes one more branch in a few steps. No order suits every formula, so an
 * operation that would take long treats its operands as atoms instead. */
#include "smt/term/rewrite.h"
#include "smt/term/store.h"

enum { STEP_BUDGET = 24000, CHOICE_NODES = 48, CHOICE_STRANGERS = 2 };

static term decision(term atom, term then, term otherwise)
{
    return then == otherwise ? then : store_term(OP_DECISION, 0, atom, then, otherwise, 0);
}

term term_of_atom(term atom)
{
    return decision(atom, term_truth(atom->store, true), term_truth(atom->store, false));
}

term term_never(term_store *store)
{
    return term_of_atom(
        store_term(OP_EQUAL, 0, term_constant(store, 1, 0), term_constant(store, 1, 1), NULL, 0));
}

static uint64_t rank(term atom)
{
    if (atom->op == OP_VARIABLE && !atom->value)
        return UINT64_C(1) << 63 | atom->id;
    return (uint64_t)atom->layer << 32 | (uint32_t)~atom->id;
}

static term top_atom(term atom, term a)
{
    return a->op == OP_DECISION && rank(a->operand[0]) > rank(atom) ? a->operand[0] : atom;
}

static term arm(term a, term atom, bool value)
{
    return a->op == OP_DECISION && a->operand[0] == atom ? a->operand[value ? 1 : 2] : a;
}

/* NULL once the budget is spent. */
static term combine(term condition, term then, term otherwise, unsigned *budget)
{
    if (term_is_constant(condition))
        return condition->value ? then : otherwise;
    if (then == condition)
        then = term_truth(condition->store, true);
    if (otherwise == condition)
        otherwise = term_truth(condition->store, false);
    if (then == otherwise)
        return then;
    if (term_is_true(then) && term_is_false(otherwise))
        return condition;

    term result = store_recall(condition, then, otherwise);
    if (result || *budget == 0)
        return result;
    --*budget;
    term atom = top_atom(top_atom(condition->operand[0], then), otherwise);
    term holds =
        combine(arm(condition, atom, true), arm(then, atom, true), arm(otherwise, atom, true), budget);
    term fails = holds ? combine(arm(condition, atom, false), arm(then, atom, false),
                                 arm(otherwise, atom, false), budget)
                       : NULL;
    result = fails ? decision(atom, holds, fails) : NULL;
    store_remember(condition, then, otherwise, result);
    return result;
}

/* The same truth value as one atom, whose structure is then the solver's to see. */
static term sealed(term a)
{
    if (term_is_constant(a) || (term_is_constant(a->operand[1]) && term_is_constant(a->operand[2])))
        return a;
    term bit = term_from_truth(a, 1);
    return term_of_atom(store_term(OP_EQUAL, 0, bit, term_like(bit, 1), NULL, 0));
}

term term_unsealed(term decision)
{
    const term atom = decision->operand[0], bit = atom->operand[0];
    const bool is_seal = atom->op == OP_EQUAL && bit->width == 1 && bit->op == OP_ITE &&
                         atom->operand[1] == term_like(bit, 1) && bit->operand[1] == term_like(bit, 1) &&
                         bit->operand[2] == term_like(bit, 0);
    return is_seal && term_is_false(decision->operand[2]) ? bit->operand[0] : NULL;
}

static term truth_ite(term condition, term then, term otherwise)
{
    unsigned budget = STEP_BUDGET;
    term result = combine(condition, then, otherwise, &budget);
    budget = STEP_BUDGET;
    return result ? result : combine(sealed(condition), sealed(then), sealed(otherwise), &budget);
}

/* As after paths that have parted twice over the same two values. One choice is less to solve than three. */
static bool have_same_arms(term a, term b)
{
    return a->op == OP_ITE && b->op == OP_ITE && a->operand[1] == b->operand[1] &&
           a->operand[2] == b->operand[2];
}

term term_ite(term condition, term then, term otherwise)
{
    g_assert(condition->width == 0 && then->width == otherwise->width);
    if (then->width == 0)
        return truth_ite(condition, then, otherwise);
    if (term_is_constant(condition))
        return condition->value ? then : otherwise;
    if (then->op == OP_ITE && then->operand[0] == condition)
        then = then->operand[1];
    if (otherwise->op == OP_ITE && otherwise->operand[0] == condition)
        otherwise = otherwise->operand[2];
    if (then == otherwise)
        return then;
    if (have_same_arms(then, otherwise))
        return term_ite(truth_ite(condition, then->operand[0], otherwise->operand[0]), then->operand[1],
                        then->operand[2]);
    return store_term(OP_ITE, then->width, condition, then, otherwise, 0);
}

term term_not(term a)
{
    return term_ite(a, term_truth(a->store, false), term_truth(a->store, true));
}

term term_and(term a, term b)
{
    return term_ite(a, b, term_truth(a->store, false));
}

term term_or(term a, term b)
{
    return term_ite(a, term_truth(a->store, true), b);
}

term term_implies(term a, term b)
{
    return term_ite(a, b, term_truth(a->store, true));
}

static bool may_meet(term a, term b, unsigned *budget)
{
    if (term_is_false(a) || term_is_false(b) || term_is_true(a) || term_is_true(b) || a == b)
        return !term_is_false(a) && !term_is_false(b);
    term never = term_truth(a->store, false), both = store_recall(a, b, never);
    if (both || *budget == 0)
        return both != never;
    --*budget;
    term atom = top_atom(a->operand[0], b);
    if (may_meet(arm(a, atom, true), arm(b, atom, true), budget) ||
        may_meet(arm(a, atom, false), arm(b, atom, false), budget))
        return true;
    store_remember(a, b, never, never);
    return false;
}

bool term_may_meet(term a, term b)
{
    unsigned budget = STEP_BUDGET;
    return may_meet(a, b, &budget);
}

/* Coudert and Madre's restrict. It stops simplifying once the budget is spent. */
static term restricted(term a, term care, unsigned *budget)
{
    if (term_is_constant(a) || term_is_constant(care) || *budget == 0)
        return a;
    if (a == care)
        return term_truth(a->store, true);
    term result = store_recall(a, care, NULL);
    if (result)
        return result;

    --*budget;
    term atom = top_atom(a->operand[0], care);
    term care_holds = arm(care, atom, true), care_fails = arm(care, atom, false);
    if (term_is_false(care_holds)) {
        result = restricted(arm(a, atom, false), care_fails, budget);
    } else if (term_is_false(care_fails)) {
        result = restricted(arm(a, atom, true), care_holds, budget);
    } else if (a->operand[0] != atom) {
        term either = combine(care_holds, term_truth(a->store, true), care_fails, budget);
        result = either ? restricted(a, either, budget) : a;
    } else {
        term holds = restricted(a->operand[1], care_holds, budget);
        result = decision(atom, holds, restricted(a->operand[2], care_fails, budget));
    }
    store_remember(a, care, NULL, *budget ? result : NULL);
    return result;
}

term term_given(term a, term care)
{
    unsigned budget = STEP_BUDGET;
    return restricted(a, care, &budget);
}

term term_assuming(term a, term atom, bool value)
{
    unsigned budget = G_MAXUINT;
    term literal = term_of_atom(atom);
    return restricted(a, value ? literal : term_not(literal), &budget);
}

typedef struct {
    unsigned nodes, constants, strangers;
} census;

static void count_leaves(term a, census *seen)
{
    if (++seen->nodes > CHOICE_NODES || seen->strangers > CHOICE_STRANGERS)
        return;
    if (a->op == OP_ITE) {
        count_leaves(a->operand[1], seen);
        count_leaves(a->operand[2], seen);
    } else {
        ++*(term_is_constant(a) ? &seen->constants : &seen->strangers);
    }
}

bool term_is_choice(term a)
{
    census seen = {0};
    if (a->op == OP_ITE)
        count_leaves(a, &seen);
    return seen.constants > 0 && seen.nodes <= CHOICE_NODES && seen.strangers <= CHOICE_STRANGERS;
}
