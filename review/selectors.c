#include "review/selectors.h"

#include "review/variables.h"
#include "smt/term/rewrite.h"

enum { MOST_SHOWN = 12 };

struct projection {
    segment *seg;
    term_store *store;
    GHashTable *selectors; /* for each atom that was met: what it is in `store`, or NULL */
    GHashTable *by_name, *projected;
    rewriter *mover;
};

static term named(const projection *onto, const char *name, uint32_t tag)
{
    term known = g_hash_table_lookup(onto->by_name, name);
    if (!known) {
        known = term_variable(onto->store, 0, name, tag);
        g_hash_table_insert(onto->by_name, (void *)name, (void *)known);
    }
    return known;
}

static term named_flag(const void *onto, const char *name)
{
    return named(onto, name, SELECTOR_FLAG);
}

term projection_fast_exit(const projection *onto)
{
    return named(onto, "fast-exit", SELECTOR_EXIT);
}

static term selector_of(const projection *onto, term atom)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(onto->selectors, atom, NULL, &known))
        return known;
    term found = NULL;
    EACH(each, onto->seg->features) {
        if (each->selector.is_feature && each->value->operand[0] == atom)
            found = named(onto, each->name, SELECTOR_FEATURE);
    }
    found = found ? found : variable_test(onto->seg, atom, named_flag, onto);
    g_hash_table_insert(onto->selectors, (void *)atom, (void *)found);
    return found;
}

static term project(const projection *onto, term condition)
{
    term result = term_is_constant(condition) ? condition : g_hash_table_lookup(onto->projected, condition);
    if (result)
        return result;
    term atom = condition->operand[0];
    term then = project(onto, condition->operand[1]), otherwise = project(onto, condition->operand[2]);
    result =
        selector_of(onto, atom) ? term_ite(term_of_atom(atom), then, otherwise) : term_or(then, otherwise);
    g_hash_table_insert(onto->projected, (void *)condition, (void *)result);
    return result;
}

static term move(term original, void *context)
{
    return original->op == OP_DECISION || term_is_constant(original) ? NULL : selector_of(context, original);
}

projection *projection_new(segment *seg, term_store *store)
{
    arena *pool = seg->pool;
    projection *onto = ARENA_NEW(pool, projection, 1);
    *onto = (projection){seg,
                         store,
                         arena_table(pool, NULL, NULL),
                         arena_table(pool, g_str_hash, g_str_equal),
                         arena_table(pool, NULL, NULL),
                         arena_adopt(pool, rewriter_new(store, move, onto), (GDestroyNotify)rewriter_free)};
    return onto;
}

term projection_of(projection *onto, term condition)
{
    return rewrite(onto->mover, term_and(project(onto, condition), project(onto, onto->seg->facts)));
}

/* Where the selectors leave both open, one of the two may be a path that cannot be taken. */
static term feasible(projection *onto, term condition, term open)
{
    const bool is_idle =
        !term_is_false(open) && segment_decide(onto->seg, term_and(condition, open)) == ANSWER_UNSATISFIABLE;
    term settings = project(onto, condition);
    return projection_of(onto, is_idle ? term_and(settings, term_not(open)) : settings);
}

coverage projection_cover(projection *onto, term runs, term skips)
{
    term open = term_and(project(onto, runs), project(onto, skips));
    term running = feasible(onto, runs, open);
    return (coverage){running, feasible(onto, skips, open)};
}

/* The literals on one way through the diagram to "true". */
static term_list one_way(term condition, bool prefers)
{
    term_list literals = {0};
    while (!term_is_constant(condition)) {
        const bool holds = prefers ^ term_is_false(condition->operand[prefers ? 1 : 2]);
        const term atom = term_of_atom(condition->operand[0]);
        term_list_add(&literals, holds ? atom : term_not(atom));
        condition = condition->operand[holds ? 1 : 2];
    }
    return literals;
}

/* A hurdle lies on every way, so two ways leave few candidates. */
hurdles projection_hurdles(const projection *onto, term runs, term ends)
{
    hurdles found = {0};
    g_autoptr(model) zeros = model_new();
    const term_list literals = one_way(runs, true), others = one_way(runs, false);
    EACH(literal, literals) {
        const term atom = (*literal)->operand[0], failed = term_not(*literal);
        if (!list_has(others, *literal) || selector_of(onto, atom) || term_may_meet(runs, failed) ||
            !term_may_meet(ends, failed))
            continue;
        term word = term_only_variable(atom);
        const uint64_t bits = word ? variable_turning_bits(atom, word) : 0;
        found.count[model_value(zeros, failed)][bits ? __builtin_ctzll(bits) % 8 : 8]++;
    }
    return found;
}

bool hurdles_are_among(const hurdles *some, const hurdles *all)
{
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(some->count[0]); i++) {
        if (some->count[i % 2][i / 2] > all->count[i % 2][i / 2])
            return false;
    }
    return true;
}

static bool is_conjunction(term condition)
{
    return term_is_false(condition->operand[1]) || term_is_false(condition->operand[2]);
}

static void spell(GString *text, term condition, bool binds_tightly, unsigned *shown)
{
    term then = condition->operand[1], otherwise = condition->operand[2];
    const char *name = condition->operand[0]->name;
    if (++*shown > MOST_SHOWN) {
        g_string_append(text, "...");
    } else if (term_is_constant(then) && term_is_constant(otherwise)) {
        g_string_append_printf(text, "%s%s", term_is_true(then) ? "" : "!", name);
    } else if (binds_tightly && !is_conjunction(condition)) {
        g_string_append_c(text, '(');
        spell(text, condition, false, shown);
        g_string_append_c(text, ')');
    } else if (term_is_constant(then) || term_is_constant(otherwise)) {
        const bool is_negated = term_is_false(then) || term_is_true(otherwise);
        g_string_append_printf(text, "%s%s %s ", is_negated ? "!" : "", name,
                               is_conjunction(condition) ? "&&" : "||");
        term rest = term_is_constant(then) ? otherwise : then;
        const bool is_choice = !term_is_constant(rest->operand[1]) && !term_is_constant(rest->operand[2]);
        spell(text, rest, is_choice || is_conjunction(condition), shown);
    } else {
        g_string_append_printf(text, "%s ? ", name);
        spell(text, then, true, shown);
        g_string_append(text, " : ");
        spell(text, otherwise, true, shown);
    }
}

const char *coverage_text(arena *pool, coverage covered, term care)
{
    term runs = term_given(covered.runs, care);
    const bool is_partial = term_may_meet(covered.runs, covered.skips);
    if (term_is_constant(runs))
        return term_is_false(runs) ? "never" : is_partial ? "on some paths" : "always";
    g_autoptr(GString) text = g_string_new(NULL);
    spell(text, runs, false, &(unsigned){0});
    return arena_printf(pool, "%swith %s", is_partial ? "on some paths " : "", text->str);
}
