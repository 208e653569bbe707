#include "smt/term/rewrite.h"

#include "smt/term/store.h"

struct rewriter {
    term_store *target;
    term_mapping mapping;
    void *context;
    GHashTable *done;
};

term term_rebuild(term shape, const term operand[3])
{
    switch (shape->op) {
    case OP_DECISION:
    case OP_ITE:
        return term_ite(operand[0], operand[1], operand[2]);
    case OP_EQUAL:
        return term_equal(operand[0], operand[1]);
    case OP_BELOW:
        return term_below(operand[0], operand[1]);
    case OP_LESS:
        return term_less(operand[0], operand[1]);
    case OP_EXTRACT:
        return term_extract(operand[0], (unsigned)shape->value, shape->width);
    case OP_CONCAT:
        return term_concat(operand[0], operand[1]);
    case OP_SIGN_EXTEND:
        return term_sign_extend(operand[0], shape->width);
    default:
        return term_binary(shape->op, operand[0], operand[1]);
    }
}

rewriter *rewriter_new(term_store *target, term_mapping mapping, void *context)
{
    rewriter *pass = g_new(rewriter, 1);
    *pass = (rewriter){target, mapping, context, g_hash_table_new(NULL, NULL)};
    return pass;
}

void rewriter_free(rewriter *pass)
{
    if (pass)
        g_hash_table_unref(pass->done);
    g_free(pass);
}

static term from_operands(rewriter *pass, term original)
{
    if (term_is_constant(original)) {
        return original->width ? term_constant(pass->target, original->width, original->value)
                               : term_truth(pass->target, original->value);
    }
    if (original->op == OP_VARIABLE) {
        g_assert(original->store == pass->target);
        return original->width ? original : term_of_atom(original);
    }
    term operand[3] = {rewrite(pass, original->operand[0])};
    if (original->operand[2] && term_is_constant(operand[0]))
        return rewrite(pass, original->operand[operand[0]->value ? 1 : 2]);
    for (unsigned i = 1; i < 3 && original->operand[i]; i++)
        operand[i] = rewrite(pass, original->operand[i]);
    return term_rebuild(original, operand);
}

static term rewrite_once(rewriter *pass, term original)
{
    /* Oldest atom first: the new diagram then keeps the order, and with it the size, of the old. */
    if (original->op == OP_DECISION && !g_hash_table_contains(pass->done, original->operand[0])) {
        const term_list atoms = term_atoms(original);
        for (unsigned i = 0; i < atoms.count; i++)
            rewrite(pass, atoms.at[i]);
    }
    term replacement = pass->mapping(original, pass->context);
    return replacement ? replacement : from_operands(pass, original);
}

term rewrite(rewriter *pass, term original)
{
    term result = g_hash_table_lookup(pass->done, original);
    if (!result) {
        result = rewrite_once(pass, original);
        g_hash_table_insert(pass->done, (void *)original, (void *)result);
    }
    return result;
}

static void gather_variables(term a, uint32_t walk, term_list *found)
{
    if (!a || term_is_constant(a) || !store_visit(walk, a))
        return;
    if (a->op == OP_VARIABLE)
        term_list_add(found, a);
    for (unsigned i = 0; i < 3; i++)
        gather_variables(a->operand[i], walk, found);
}

static void gather_atoms(term a, uint32_t walk, term_list *found)
{
    if (a->op != OP_DECISION || !store_visit(walk, a))
        return;
    if (store_visit(walk, a->operand[0]))
        term_list_add(found, a->operand[0]);
    gather_atoms(a->operand[1], walk, found);
    gather_atoms(a->operand[2], walk, found);
}

static int by_age(const void *left, const void *right)
{
    const uint32_t a = (*(const term *)left)->id, b = (*(const term *)right)->id;
    return (a > b) - (a < b);
}

static term_list gather(term a, void (*visit)(term, uint32_t, term_list *))
{
    term_list found = {0};
    visit(a, store_begin_walk(a->store), &found);
    list_sort(found, by_age);
    return found;
}

term_list term_variables(term a)
{
    return gather(a, gather_variables);
}

bool term_depends_on(term a, term variable)
{
    if (a->id <= variable->id || a->op == OP_VARIABLE) /* A term is younger than its parts. */
        return a == variable && a->op == OP_VARIABLE;
    const term_list variables = term_variables(a);
    return list_has(variables, variable);
}

/* False once it meets a second. */
static bool find_variable(term a, uint32_t walk, term *found)
{
    if (!a || term_is_constant(a) || !store_visit(walk, a))
        return true;
    if (a->op == OP_VARIABLE)
        return !*found && (*found = a);
    return find_variable(a->operand[0], walk, found) && find_variable(a->operand[1], walk, found) &&
           find_variable(a->operand[2], walk, found);
}

term term_only_variable(term a)
{
    if (!a->operand[0])
        return a->op == OP_VARIABLE ? a : NULL;
    term found = NULL;
    return find_variable(a, store_begin_walk(a->store), &found) ? found : NULL;
}

term_list term_atoms(term a)
{
    return gather(a, gather_atoms);
}

static term substitute(term original, void *context)
{
    const term *pair = context;
    return original == pair[0] ? pair[1] : NULL;
}

term term_substitute(term a, term part, term value)
{
    term pair[] = {part, value};
    g_autoptr(rewriter) pass = rewriter_new(a->store, substitute, (void *)pair);
    return rewrite(pass, a);
}

static term project(term a, GHashTable *kept, GHashTable *done)
{
    if (term_is_constant(a))
        return a;
    term result = g_hash_table_lookup(done, a);
    if (result)
        return result;
    const term holds = project(a->operand[1], kept, done);
    if (term_unsealed(a))
        result = term_and(project(term_unsealed(a), kept, done), holds);
    else if (g_hash_table_contains(kept, a->operand[0]))
        result = term_ite(term_of_atom(a->operand[0]), holds, project(a->operand[2], kept, done));
    else
        result = term_is_true(holds) ? holds : term_or(holds, project(a->operand[2], kept, done));
    g_hash_table_insert(done, (void *)a, (void *)result);
    return result;
}

term term_project(term a, GHashTable *kept)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    return project(a, kept, done);
}
