/* Decision diagrams as C conditions. */
#include "check/explain/recovery.h"

#include "smt/term/rewrite.h"

enum { ATOM_LIMIT = 128 };

/* Is `extended` the low bits of `word`, sign-extended? Returns how many, or 0. */
static unsigned extension_width(term extended, term word)
{
    const term inner = extended->operand[0];
    if (word->width != 64)
        return 0;
    if (extended->op == OP_SIGN_EXTEND && inner == term_resize(word, inner->width))
        return inner->width;
    if (extended->op == OP_SAR && term_is_constant(extended->operand[1]) && inner->op == OP_SHL &&
        inner->operand[0] == word && inner->operand[1] == extended->operand[1])
        return 64 - (unsigned)extended->operand[1]->value;
    return 0;
}

/* The width at which the atom tests `*address` for being canonical, or 0. */
static unsigned canonical_width(term atom, term *address)
{
    for (unsigned side = 0; atom->op == OP_EQUAL && side < 2; side++) {
        *address = atom->operand[side];
        const unsigned width = extension_width(atom->operand[1 - side], *address);
        if (width)
            return width;
    }
    return 0;
}

static const expression *canonical(recovery *work, term address, unsigned width)
{
    expression *test =
        expression_new(work->pool, EXPRESSION_CANONICAL, recover_word(work, address), NULL, NULL);
    test->value = width;
    return test;
}

static const expression *negated_if(recovery *work, bool negate, const expression *tree)
{
    return negate ? expression_new(work->pool, EXPRESSION_NOT, tree, NULL, NULL) : tree;
}

static bool is_atom(term truth)
{
    return truth->op == OP_DECISION && term_is_true(truth->operand[1]) && term_is_false(truth->operand[2]);
}

static bool is_la57(term atom)
{
    return atom->op == OP_VARIABLE &&
           (g_str_has_suffix(atom->name, "LA57") || g_str_has_suffix(atom->name, "la57"));
}

/* Whether the atom tests `*address` for being canonical at the width that LA57 picks. */
static bool canonical_by_feature(term atom, term *address)
{
    for (unsigned side = 0; atom->op == OP_EQUAL && side < 2; side++) {
        const term choice = atom->operand[1 - side];
        *address = atom->operand[side];
        if (choice->op == OP_ITE && is_atom(choice->operand[0]) && is_la57(choice->operand[0]->operand[0]) &&
            extension_width(choice->operand[1], *address) == 57 &&
            extension_width(choice->operand[2], *address) == 48)
            return true;
    }
    return false;
}

/* The word of which the atom tests one bit, or NULL. */
static term tested_word(term atom)
{
    const term bit = atom->operand[0];
    const bool test = atom->op == OP_EQUAL && bit->width == 1 && bit->op == OP_EXTRACT &&
                      atom->operand[1]->value == 1 && term_is_constant(atom->operand[1]);
    return test ? bit->operand[0] : NULL;
}

static const expression *bits_test(recovery *work, term word, uint64_t mask, uint64_t value, bool equal)
{
    if (mask == value && __builtin_popcountll(mask) == 1)
        return bits_test(work, word, mask, 0, !equal);
    const expression *masked =
        recover_binary(work, EXPRESSION_BIT_AND, recover_word(work, word), recover_mask(work, word, mask));
    return recover_binary(work, equal ? EXPRESSION_EQUAL : EXPRESSION_NOT_EQUAL, masked,
                          recover_mask(work, word, value));
}

static const expression *comparand(recovery *work, term atom, unsigned side)
{
    const term word = atom->operand[side];
    return recover_word(work, atom->op == OP_LESS ? term_with(OP_XOR, word, UINT64_C(1) << (word->width - 1))
                                                  : word);
}

static const expression *literal(recovery *work, term atom, bool holds)
{
    term address;
    if (atom->op == OP_VARIABLE)
        return negated_if(work, !holds, recover_word(work, atom));
    const unsigned width = canonical_width(atom, &address);
    if (width)
        return negated_if(work, !holds, canonical(work, address, width));
    if (canonical_by_feature(atom, &address))
        return negated_if(work, !holds, canonical(work, address, 0));
    if (tested_word(atom))
        return bits_test(work, tested_word(atom), FLAG_MASK(atom->operand[0]->value), 0, !holds);
    const expression *left = comparand(work, atom, 0), *right = comparand(work, atom, 1);
    if (atom->op == OP_EQUAL)
        return recover_binary(work, holds ? EXPRESSION_EQUAL : EXPRESSION_NOT_EQUAL, left, right);
    return recover_binary(work, holds ? EXPRESSION_LESS : EXPRESSION_GREATER_EQUAL, left, right);
}

typedef struct {
    term atom;
    bool holds;
} fact;

/* Facts about bits of one word become one test of a mask; those that join the first are struck out. */
static const expression *fact_test(recovery *work, fact *facts, size_t count, bool holds)
{
    const term word = tested_word(facts->atom);
    if (!word)
        return literal(work, facts->atom, facts->holds == holds);
    uint64_t mask = 0, value = 0;
    for (size_t i = 0; i < count; i++) {
        if (facts[i].atom && tested_word(facts[i].atom) == word) {
            const uint64_t bit = FLAG_MASK(facts[i].atom->operand[0]->value);
            mask |= bit;
            value |= facts[i].holds ? bit : 0;
            facts[i].atom = NULL;
        }
    }
    return bits_test(work, word, mask, value, holds);
}

/* Takes out the atoms whose value follows from the truth (or, for `||`, from its negation). NULL if none
 * does. */
static const expression *factor(recovery *work, term truth, term_list atoms, expression_kind joint)
{
    const bool conjunction = joint == EXPRESSION_AND;
    term rest = conjunction ? truth : term_not(truth);
    fact facts[ATOM_LIMIT];
    size_t count = 0;
    for (unsigned i = 0; i < atoms.count; i++) {
        const term set = term_assuming(rest, atoms.at[i], true),
                   clear = term_assuming(rest, atoms.at[i], false);
        if (term_is_false(set) || term_is_false(clear)) {
            facts[count++] = (fact){atoms.at[i], term_is_false(clear)};
            rest = term_is_false(clear) ? set : clear;
        }
    }
    const expression *all = NULL;
    for (size_t i = 0; i < count; i++) {
        const expression *test = facts[i].atom ? fact_test(work, facts + i, count - i, conjunction) : NULL;
        if (test)
            all = all ? recover_binary(work, joint, all, test) : test;
    }
    if (!all || term_is_true(rest))
        return all;
    return recover_binary(work, joint, all, recover_truth(work, conjunction ? rest : term_not(rest)));
}

/* One test with a width or a bound that `atom` picks, or NULL. */
static const expression *merged_arms(recovery *work, term atom, term then, term otherwise)
{
    if (!is_atom(then) || !is_atom(otherwise))
        return NULL;
    const term a = then->operand[0], b = otherwise->operand[0];
    term wide, narrow;
    if (is_la57(atom) && canonical_width(a, &wide) == 57 && canonical_width(b, &narrow) == 48 &&
        wide == narrow)
        return canonical(work, wide, 0);
    if (a->op != OP_BELOW || b->op != OP_BELOW || a->operand[0] != b->operand[0])
        return NULL;
    const expression *left = recover_word(work, a->operand[0]);
    return recover_binary(work, EXPRESSION_LESS, left,
                          recover_word(work, term_ite(term_of_atom(atom), a->operand[1], b->operand[1])));
}

/* Nothing factors out, so the oldest atom, as a rule a feature, chooses between two conditions. */
static const expression *split(recovery *work, term truth, term_list atoms)
{
    for (unsigned i = 0; i < atoms.count; i++) {
        const term atom = atoms.at[i];
        const term then = term_assuming(truth, atom, true), otherwise = term_assuming(truth, atom, false);
        const expression *merged = merged_arms(work, atom, then, otherwise);
        if (merged)
            return merged;
    }
    const term atom = atoms.at[0];
    const expression *condition = literal(work, atom, true),
                     *then = recover_truth(work, term_assuming(truth, atom, true));
    return expression_new(work->pool, EXPRESSION_CONDITIONAL, condition, then,
                          recover_truth(work, term_assuming(truth, atom, false)));
}

const expression *recover_truth(recovery *work, term truth)
{
    if (term_is_true(truth) || term_is_false(truth))
        return recover_number(work, term_is_true(truth));
    const term_list atoms = term_atoms(truth);
    if (atoms.count > ATOM_LIMIT || atoms.count > work->budget)
        return recover_opaque(work, truth);
    work->budget -= atoms.count;
    const expression *tree = factor(work, truth, atoms, EXPRESSION_AND);
    if (!tree)
        tree = factor(work, truth, atoms, EXPRESSION_OR);
    return tree ? tree : split(work, truth, atoms);
}
