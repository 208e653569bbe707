#include "smt/search/weaken.h"

#include "smt/term/rewrite.h"

/* Fewer are not worth a second question. */
enum { LONG_ROW = 16 };

typedef struct {
    GHashTable *rebuilt; /* by decision */
    GHashTable *tests;   /* the atoms of decisions that have a false arm */
    GHashTable *bearing; /* the atoms of the other decisions; later also the variables that matter */
} weakening;

static bool is_test(term decision)
{
    return term_is_false(decision->operand[1]) || term_is_false(decision->operand[2]);
}

static void survey(const weakening *work, term a)
{
    if (a->op != OP_DECISION || !g_hash_table_insert(work->rebuilt, (void *)a, NULL))
        return;
    g_hash_table_add(is_test(a) ? work->tests : work->bearing, (void *)a->operand[0]);
    survey(work, a->operand[1]);
    survey(work, a->operand[2]);
}

/* The only variable under the term, NULL for none, or `several`. */
static term sole_variable(term a, term found, term several, unsigned *budget)
{
    if (!a || found == several)
        return found;
    if (!*budget || (a->op == OP_VARIABLE && found && found != a))
        return several;
    --*budget;
    for (unsigned i = 0; i < 3; i++)
        found = sole_variable(a->operand[i], found, several, budget);
    return a->op == OP_VARIABLE ? a : found;
}

static void mark_bearing(const weakening *work, term a)
{
    for (unsigned i = 0; i < 3 && a->operand[i]; i++) {
        if (g_hash_table_add(work->bearing, (void *)a->operand[i]))
            mark_bearing(work, a->operand[i]);
    }
}

static term variable_of_test(term atom)
{
    unsigned budget = LONG_ROW;
    const term several = term_truth(atom->store, true), found = sole_variable(atom, NULL, several, &budget);
    return found == several ? NULL : found;
}

static int is_bearing(void *atom, void *unused G_GNUC_UNUSED, void *bearing)
{
    return g_hash_table_contains(bearing, atom) || g_hash_table_contains(bearing, variable_of_test(atom));
}

/* Leaves the tests of a single variable that nothing reads but such tests. */
static void keep_idle_tests(const weakening *work)
{
    g_autoptr(GList) tests = g_hash_table_get_keys(work->tests);
    for (const GList *each = tests; each; each = each->next) {
        if (!variable_of_test(each->data))
            g_hash_table_add(work->bearing, each->data);
    }
    g_autoptr(GList) atoms = g_hash_table_get_keys(work->bearing);
    for (const GList *each = atoms; each; each = each->next)
        mark_bearing(work, each->data);
    g_hash_table_foreach_remove(work->tests, is_bearing, work->bearing);
}

static term without_tests(const weakening *work, term a)
{
    term result = a->op == OP_DECISION ? g_hash_table_lookup(work->rebuilt, a) : a;
    if (result)
        return result;
    const term holds = without_tests(work, a->operand[1]), fails = without_tests(work, a->operand[2]);
    result = g_hash_table_contains(work->tests, a->operand[0])
                 ? term_or(holds, fails)
                 : term_ite(term_of_atom(a->operand[0]), holds, fails);
    g_hash_table_insert(work->rebuilt, (void *)a, (void *)result);
    return result;
}

term weaken(term formula)
{
    g_autoptr(GHashTable) rebuilt = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tests = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) bearing = g_hash_table_new(NULL, NULL);
    const weakening work = {rebuilt, tests, bearing};
    survey(&work, formula);
    if (g_hash_table_size(tests) >= LONG_ROW)
        keep_idle_tests(&work);
    return g_hash_table_size(tests) >= LONG_ROW ? without_tests(&work, formula) : formula;
}
