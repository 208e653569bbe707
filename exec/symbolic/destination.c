/* Where an indirect jump or a return goes. */
#include "exec/memory/memory.h"
#include "exec/symbolic/advance.h"
#include "smt/term/rewrite.h"

enum { TABLE_LIMIT = 1024, LEAF_LIMIT = 256 };

typedef struct {
    executor *run;
    GArray *destinations;
    unsigned leaves;
} resolution;

typedef struct {
    term variable, value;
} binding;

static term resolve(resolution *search, term path, term target);

static term bind(term original, void *context)
{
    const binding *pair = context;
    return original == pair->variable ? pair->value : NULL;
}

/* Asks the solver for each entry that the path's bounds check lets through. */
static term resolve_table(resolution *search, term path, term target, term entry, term address)
{
    address_space *space = search->run->space;
    for (unsigned count = 0; count < TABLE_LIMIT; count++) {
        g_autoptr(model) example = NULL;
        const answer found = solver_decide(search->run->prover, path, &example);
        if (found != ANSWER_SATISFIABLE)
            return found == ANSWER_UNSATISFIABLE ? term_truth(space->store, false) : path;
        term chosen = term_like(address, model_value(example, address));
        state nothing = {.path = path};
        binding pair = {entry, memory_load(space, &nothing, chosen, entry->width / 8)};
        g_autoptr(rewriter) pass = rewriter_new(space->store, bind, &pair);
        term resolved = rewrite(pass, target), here = term_equal(address, chosen);
        if (!term_is_constant(resolved))
            break;
        const destination added = {resolved->value, term_and(path, here)};
        g_array_append_val(search->destinations, added);
        path = term_and(path, term_not(here));
    }
    return path;
}

static term resolve(resolution *search, term path, term target)
{
    if (term_is_false(path) || ++search->leaves > LEAF_LIMIT)
        return path;
    if (term_is_constant(target)) {
        const destination added = {target->value, path};
        g_array_append_val(search->destinations, added);
        return term_truth(path->store, false);
    }
    if (target->op == OP_ITE) {
        term rest = resolve(search, term_and(path, target->operand[0]), target->operand[1]);
        return term_or(rest,
                       resolve(search, term_and(path, term_not(target->operand[0])), target->operand[2]));
    }
    g_autoptr(GPtrArray) variables = term_variables(target);
    term address =
        variables->len == 1 ? g_hash_table_lookup(search->run->space->tables, variables->pdata[0]) : NULL;
    return address ? resolve_table(search, path, target, variables->pdata[0], address) : path;
}

term destinations_of(executor *run, term path, term target, GArray *destinations)
{
    resolution search = {run, destinations, 0};
    return resolve(&search, path, target);
}
