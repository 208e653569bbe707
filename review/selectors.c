#include "review/selectors.h"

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

static bool is_fixed_word(const segment *seg, term word, uint64_t *address)
{
    EACH(each, seg->space->homes) {
        *address = (uint64_t)each->at.offset;
        if (term_is_constant(each->at.where->base) && list_has(each->unknowns, word))
            return true;
    }
    return false;
}

static bool holds_of(term atom, term word, uint64_t value)
{
    g_autoptr(model) values = model_new();
    model_set(values, word, value);
    return model_value(values, term_of_atom(atom));
}

/* A test of a variable is known by the lowest bit that turns it, so that CMP and TEST read alike wherever the
 * variable lies in its word. */
static term flag_tested(const projection *onto, term atom)
{
    const segment *seg = onto->seg;
    term word = term_only_variable(atom);
    uint64_t address;
    if (!word || word->width != 64 || !is_fixed_word(seg, word, &address))
        return NULL;
    const bool when_clear = holds_of(atom, word, 0);
    unsigned bit = 0;
    while (bit < 64 && holds_of(atom, word, UINT64_C(1) << bit) == when_clear)
        bit++;
    if (bit == 64 || !image_symbol_before(seg->target->kernel, address + bit / 8))
        return NULL;
    const char *byte = target_locate(seg->target, seg->pool, address + bit / 8);
    term is_set =
        named(onto, bit % 8 ? arena_printf(seg->pool, "%s:%u", byte, bit % 8) : byte, SELECTOR_FLAG);
    return when_clear ? term_not(is_set) : is_set;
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
    found = found ? found : flag_tested(onto, atom);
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
    const bool is_partial = !term_is_false(term_and(covered.runs, covered.skips));
    if (term_is_constant(runs))
        return term_is_false(runs) ? "never" : is_partial ? "on some paths" : "always";
    g_autoptr(GString) text = g_string_new(NULL);
    spell(text, runs, false, &(unsigned){0});
    return arena_printf(pool, "%swith %s", is_partial ? "on some paths " : "", text->str);
}
