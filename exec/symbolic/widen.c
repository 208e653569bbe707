#include "exec/symbolic/widen.h"

typedef struct {
    term old, again, general;
} change;

struct widening {
    address_space *space;
    GHashTable *variables; /* for each value that this loop made up: the variable in it */
    LIST(change) changes;  /* of one comparison */
    bool grew;
    unsigned passes;
    uint64_t horizon; /* the id of the last variable that an early pass made up */
};

enum { EARLY_PASSES = 3 };

widening *widening_new(address_space *space)
{
    widening *loop = ARENA_NEW(space->pool, widening, 1);
    *loop = (widening){.space = space, .variables = arena_table(space->pool, NULL, NULL)};
    return loop;
}

/* Only pointers that existed before this pass matter: those made during one are new in each. A loop that
 * follows pointers finds a new one on every pass, so those of late passes count as unrelated too. */
static bool points_further(const widening *loop, term variable, term again)
{
    GHashTable *all_roots = loop->space->roots;
    const term_list *roots = g_hash_table_lookup(all_roots, variable);
    const unsigned before = roots->count;
    space_inherit(loop->space, variable, again);
    for (unsigned i = before; i < roots->count; i++) {
        term root = roots->at[i];
        if (root->id < MIN(variable->id, loop->horizon) && !g_hash_table_contains(all_roots, root))
            return true;
    }
    return false;
}

static bool covers(const widening *loop, term old, term again)
{
    term variable = g_hash_table_lookup(loop->variables, old);
    return variable && !(old->zeros & ~again->zeros) && !(old->ones & ~again->ones) &&
           !(taint_of(loop->space->sources, again) & ~variable->tags) &&
           !points_further(loop, variable, again);
}

static term make_up(widening *loop, term old, term again)
{
    address_space *space = loop->space;
    const taint source = taint_of(space->sources, old) | taint_of(space->sources, again);
    term variable = term_variable(space->store, old->width, "changing", source);
    loop->horizon = loop->passes <= EARLY_PASSES ? variable->id : loop->horizon;
    space_inherit(space, variable, old);
    space_inherit(space, variable, again);
    /* A counter that has begun near 0 would give up its known bits one a pass. */
    const bool first_time = !g_hash_table_contains(loop->variables, old);
    const uint64_t kept = first_time || old->width == 1 ? UINT64_MAX : 7;
    term general = term_with(OP_OR, term_with(OP_AND, variable, ~(old->zeros & again->zeros & kept)),
                             old->ones & again->ones & kept);
    g_hash_table_insert(loop->variables, (void *)general, (void *)variable);
    loop->grew = true;
    return general;
}

static term generalise(widening *loop, term old, term again)
{
    const bool made_up = g_hash_table_contains(loop->variables, old);
    if (old->op == OP_CONCAT && !made_up) {
        const unsigned low = old->operand[1]->width;
        term high = generalise(loop, old->operand[0], term_extract(again, low, old->width - low));
        return term_concat(high, generalise(loop, old->operand[1], term_extract(again, 0, low)));
    }
    if (old == again && !made_up)
        return old;

    bool taken = false;
    EACH(seen, loop->changes) {
        if (seen->old == old && seen->again == again)
            return seen->general;
        taken = taken || seen->general == old;
    }
    term general = !taken && covers(loop, old, again) ? old : make_up(loop, old, again);
    return list_add(loop->space->pool, &loop->changes, {old, again, general})->general;
}

static void widen_memory(widening *loop, state *head, const state *again)
{
    state_own_cells(loop->space, head);
    unsigned count = 0, theirs = 0;
    for (unsigned i = 0; i < head->cell_count; i++) {
        const cell ours = head->cells[i];
        while (theirs < again->cell_count && cell_order(&again->cells[theirs], &ours) < 0)
            theirs++;
        if (theirs < again->cell_count && cell_order(&again->cells[theirs], &ours) == 0)
            head->cells[count++] = (cell){ours.at, generalise(loop, ours.value, again->cells[theirs].value)};
        else
            loop->grew = true;
    }
    head->cell_count = count;
    head->epoch = ++loop->space->epochs;
}

bool widen(widening *loop, state *head, const state *again)
{
    loop->grew = false;
    loop->passes++;
    loop->changes.count = 0;
    for (unsigned i = 0; i < STATE_WORDS; i++) {
        if (head->word[i])
            head->word[i] = generalise(loop, head->word[i], again->word[i]);
    }
    widen_memory(loop, head, again);
    return loop->grew;
}
