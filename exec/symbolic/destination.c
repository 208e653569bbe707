#include "exec/symbolic/destination.h"

#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

enum { TABLE_LIMIT = 1024, LEAF_LIMIT = 256 };

typedef struct {
    executor *run;
    state *now;
    outgoing_list *destinations;
    unsigned leaves;
} resolution;

static void split_off(const resolution *search, term when, uint64_t address)
{
    address_space *space = search->run->space;
    state *part = state_where(space, search->now, when);
    if (part)
        list_add(space->pool, search->destinations, {part, address});
    search->now->path = term_and(search->now->path, term_not(when));
}

/* Asks the solver for each entry that the path's bounds check lets through. */
static void resolve_table(const resolution *search, term path, term target, term entry, term address)
{
    address_space *space = search->run->space;
    for (unsigned count = 0; count < TABLE_LIMIT; count++) {
        g_autoptr(model) example = NULL;
        const answer found = solver_decide(search->run->prover, path, &example);
        if (found == ANSWER_UNSATISFIABLE)
            path_end(search->run, search->now, path, END_INFEASIBLE, NULL);
        if (found != ANSWER_SATISFIABLE)
            return;
        term chosen = term_like(address, model_value(example, address));
        state nothing = {.path = path};
        term resolved =
            term_substitute(target, entry, memory_load(space, &nothing, chosen, entry->width / 8));
        term here = term_equal(address, chosen);
        if (!term_is_constant(resolved))
            return;
        split_off(search, term_and(path, here), resolved->value);
        path = term_and(path, term_not(here));
    }
}

/* A return address that was copied byte by byte may still have only one value. */
static void resolve_pieces(const resolution *search, term path, term target)
{
    g_autoptr(model) example = NULL;
    if (solver_decide(search->run->prover, path, &example) != ANSWER_SATISFIABLE)
        return;
    const uint64_t address = model_value(example, target);
    if (solver_decide(search->run->prover, term_and(path, term_not(term_is(target, address))), NULL) ==
        ANSWER_UNSATISFIABLE)
        split_off(search, path, address);
}

static void resolve(resolution *search, term path, term target)
{
    if (term_is_false(path) || ++search->leaves > LEAF_LIMIT)
        return;
    if (term_is_constant(target)) {
        split_off(search, path, target->value);
    } else if (target->op == OP_ITE) {
        resolve(search, term_and(path, target->operand[0]), target->operand[1]);
        resolve(search, term_and(path, term_not(target->operand[0])), target->operand[2]);
    } else if (target->op == OP_CONCAT && !term_only_variable(target)) {
        resolve_pieces(search, path, target);
    } else {
        term entry = term_only_variable(target);
        term address = g_hash_table_lookup(search->run->space->tables, entry);
        if (entry && address)
            resolve_table(search, path, target, entry, address);
    }
}

void destinations_split(executor *run, state *now, term target, outgoing_list *destinations)
{
    resolve(&(resolution){run, now, destinations, 0}, now->path, target);
}
