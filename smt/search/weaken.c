/* Atoms fall into components, which have no word in common. A contradiction mostly lies in one of them, and
 * the others only tell how a path came by. Without those, a question is small, and many entries ask the same.
 */
#include "smt/search/weaken.h"

#include "smt/term/rewrite.h"

enum { NO_COMPONENT = 0 };

typedef struct {
    unsigned parent; /* a union-find forest, with a node for each variable */
    unsigned variables;
} component;

typedef struct {
    arena *pool;
    unsigned *numbers; /* by a term's id: 1 + its component's, once that is known */
    bool *is_gathered; /* likewise */
    LIST(component) components;
    term_list atoms; /* all but the truth variables */
} partition;

static unsigned root_of(const partition *parts, unsigned number)
{
    while (parts->components.at[number].parent != number)
        number = parts->components.at[number].parent;
    return number;
}

static unsigned unite(partition *parts, unsigned a, unsigned b)
{
    if (a == b || a == NO_COMPONENT || b == NO_COMPONENT)
        return MAX(a, b);
    parts->components.at[MAX(a, b)].parent = MIN(a, b);
    parts->components.at[MIN(a, b)].variables += parts->components.at[MAX(a, b)].variables;
    return MIN(a, b);
}

/* Truth variables join nothing: they are features, which most atoms have. */
static unsigned component_of(partition *parts, term a)
{
    if (!a || term_is_constant(a) || (a->op == OP_VARIABLE && !a->width))
        return NO_COMPONENT;
    if (parts->numbers[a->id])
        return root_of(parts, parts->numbers[a->id] - 1);
    unsigned number = NO_COMPONENT;
    if (a->op == OP_VARIABLE) {
        number = parts->components.count;
        list_add(parts->pool, &parts->components, {number, .variables = 1});
    }
    for (unsigned i = 0; i < 3; i++) {
        const unsigned next = component_of(parts, a->operand[i]);
        number = unite(parts, root_of(parts, number), next);
    }
    parts->numbers[a->id] = number + 1;
    return number;
}

/* With the truth variables under it. */
static void keep(GHashTable *kept, term a)
{
    if (!a || term_is_constant(a) || !g_hash_table_add(kept, (void *)a))
        return;
    for (unsigned i = 0; i < 3; i++)
        keep(kept, a->operand[i]);
}

/* The newest atom is mostly the one that is asked about, and the bounds on its variables often rule its path
 * out. Failing that component, only tests of a lone variable are left out. */
typedef enum { KEEP_BOUNDS, KEEP_NEWEST, KEEP_RELATIONS, SELECTION_COUNT } selection;

static bool is_bound(term atom)
{
    return term_base(atom->operand[0])->op == OP_VARIABLE && term_is_constant(atom->operand[1]);
}

static bool is_selected(partition *parts, term atom, term newest, selection which)
{
    const unsigned number = component_of(parts, atom);
    if (number == component_of(parts, newest))
        return which != KEEP_BOUNDS || is_bound(atom);
    return which == KEEP_RELATIONS && parts->components.at[number].variables > 1;
}

static bool is_new(const partition *parts, term a)
{
    const bool was_gathered = parts->is_gathered[a->id];
    parts->is_gathered[a->id] = true;
    return !was_gathered;
}

static void gather_atoms(partition *parts, term a)
{
    if (a->op != OP_DECISION || !is_new(parts, a))
        return;
    if (term_unsealed(a))
        gather_atoms(parts, term_unsealed(a));
    else if (is_new(parts, a->operand[0]) && component_of(parts, a->operand[0]))
        list_add(parts->pool, &parts->atoms, a->operand[0]);
    gather_atoms(parts, a->operand[1]);
    gather_atoms(parts, a->operand[2]);
}

unsigned weaken(term formula, term facts, GHashTable **kept, unsigned room)
{
    g_autoptr(arena) pool = arena_new();
    const size_t terms = MAX(formula->id, facts->id) + 1; /* A term is younger than its parts. */
    partition parts = {pool, ARENA_NEW(pool, unsigned, terms), ARENA_NEW(pool, bool, terms),
                       .components = {0}};
    list_add(pool, &parts.components, {.parent = NO_COMPONENT});
    gather_atoms(&parts, formula);
    term newest = NULL;
    EACH(atom, parts.atoms)
        newest = newest && newest->id > (*atom)->id ? newest : *atom;
    gather_atoms(&parts, facts);
    unsigned count = 0, last_size = 0;
    for (selection which = 0; which < SELECTION_COUNT && count < room; which++) {
        g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
        EACH(atom, parts.atoms) {
            if (is_selected(&parts, *atom, newest, which))
                keep(chosen, *atom);
        }
        if (g_hash_table_size(chosen) > last_size) {
            last_size = g_hash_table_size(chosen);
            kept[count++] = g_steal_pointer(&chosen);
        }
    }
    return count;
}
