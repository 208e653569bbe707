#include "review/hardening.h"

#include "check/explain/place.h"
#include "review/standing.h"
#include "review/variables.h"
#include "smt/term/rewrite.h"

#include <string.h>

static const char NEVER[] = "never";

/* One measure at one place, or a pair of such that the same settings select. */
typedef struct {
    const measure *of;
    const char *name;
    const measure_site *sites[SIDE_COUNT]; /* either may be NULL */
    const char *when[SIDE_COUNT];
    effect found;
} row;

typedef struct {
    node *review;
    const matching *all;
    term_store *store;
    GHashTable *selectors, *elements; /* by name; by row_key */
    /* The rest is of one pair of entries. */
    const measures *of[SIDE_COUNT];
    rewriter *mover;
    term_list foreign; /* the selectors that the other build may know by another name */
    term_list rivals;  /* those that only the new build has, and that select a measure of their own */
    term_list aliases[SIDE_COUNT]; /* the selectors of a variable that was renamed, as each build has them */
    term ordered;                  /* what the bounds on a variable say of one another */
    bool is_blurred;               /* the measure in hand depends on one that is foreign to the new build */
    LIST(row) rows;
} comparison;

static term selector_named(const comparison *own, const char *name, uint32_t tags)
{
    term known = g_hash_table_lookup(own->selectors, name);
    if (!known) {
        known = term_variable(own->store, 0, name, tags);
        g_hash_table_insert(own->selectors, (void *)name, (void *)known);
    }
    return known;
}

static term meet(term original, void *context)
{
    return original->op == OP_VARIABLE ? selector_named(context, original->name, original->tags) : NULL;
}

static coverage moved(const comparison *own, coverage covered)
{
    term runs = rewrite(own->mover, covered.runs);
    return (coverage){runs, rewrite(own->mover, covered.skips)};
}

static term_list selectors_of(const comparison *own, build_side which)
{
    term_list found = {0};
    EACH(each, own->of[which]->all) {
        EACH(covered, each->times) {
            const term_list atoms = term_atoms(rewrite(own->mover, covered->runs));
            EACH(atom, atoms) {
                if (!list_has(found, *atom))
                    term_list_add(&found, *atom);
            }
        }
    }
    return found;
}

static bool is_one_series(const matching *all)
{
    const char *old = image_version(all->of[SIDE_OLD]->kernel),
               *new = image_version(all->of[SIDE_NEW]->kernel);
    const char *minor = old ? strchr(old, '.') : NULL;
    return !minor || !new ||
           strncmp(old, new, (size_t)(minor - old) + 2 + strspn(minor + 1, "0123456789")) == 0;
}

/* A variable may be renamed, and from one series to the next a feature may be renumbered. */
static bool may_have_other_name(const comparison *own, term selector, build_side which)
{
    if (selector->tags == SELECTOR_FEATURE)
        return !is_one_series(own->all);
    g_autofree char *symbol = g_strndup(selector->name, variable_symbol_length(selector->name));
    return !image_symbol_named(own->all->of[which]->kernel, symbol);
}

static bool selects_a_measure(const comparison *own, term selector)
{
    EACH(each, own->of[SIDE_NEW]->all) {
        EACH(site, each->sites) {
            term runs = rewrite(own->mover, site->covered.runs);
            if (!term_is_false(runs) && term_is_false(term_assuming(runs, selector, false)))
                return true;
        }
    }
    return false;
}

/* The symbol that all the flags among these test; NULL if there are none or several. */
static const char *only_symbol(const comparison *own, term_list selectors)
{
    const char *found = NULL;
    EACH(each, selectors) {
        const char *name = (*each)->name;
        if ((*each)->tags != SELECTOR_FLAG)
            continue;
        const char *symbol = arena_printf(own->all->pool, "%.*s", (int)variable_symbol_length(name), name);
        if (found && !g_str_equal(found, symbol))
            return NULL;
        found = symbol;
    }
    return found;
}

/* If one variable went and one came, it was renamed, and its tests can be compared as any others. */
static void sort_foreign(comparison *own, const term_list foreign[SIDE_COUNT])
{
    const char *old = only_symbol(own, foreign[SIDE_OLD]), *new = only_symbol(own, foreign[SIDE_NEW]);
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        EACH(each, foreign[which]) {
            if (!old || !new || (*each)->tags != SELECTOR_FLAG) {
                term_list_add(&own->foreign, *each);
            } else if (which == SIDE_NEW) {
                const char *name = arena_printf(own->all->pool, "%s%s", old, (*each)->name + strlen(new));
                term_list_add(&own->aliases[SIDE_NEW], *each);
                term_list_add(&own->aliases[SIDE_OLD], selector_named(own, name, SELECTOR_FLAG)->operand[0]);
            }
        }
    }
}

static term order_of_bounds(const comparison *own)
{
    term ordered = term_truth(own->store, true);
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_keys(own->selectors), (GCompareFunc)strcmp);
    for (const GList *high = all; high; high = high->next) {
        for (const GList *low = all; low; low = low->next) {
            if (variable_bound_implies(high->data, low->data))
                ordered = term_and(ordered, term_implies(g_hash_table_lookup(own->selectors, high->data),
                                                         g_hash_table_lookup(own->selectors, low->data)));
        }
    }
    return ordered;
}

static void sort_selectors(comparison *own)
{
    const term_list used[SIDE_COUNT] = {selectors_of(own, SIDE_OLD), selectors_of(own, SIDE_NEW)};
    term_list foreign[SIDE_COUNT] = {0};
    own->foreign = own->rivals = own->aliases[SIDE_OLD] = own->aliases[SIDE_NEW] = (term_list){0};
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        EACH(each, used[which]) {
            if (list_has(used[!which], *each) || (*each)->tags == SELECTOR_EXIT)
                continue;
            if (may_have_other_name(own, *each, !which))
                term_list_add(&foreign[which], *each);
            if (which == SIDE_NEW && (*each)->tags == SELECTOR_FEATURE && selects_a_measure(own, *each))
                term_list_add(&own->rivals, *each);
        }
    }
    sort_foreign(own, foreign);
    own->ordered = order_of_bounds(own);
}

static bool depends_on_foreign(const comparison *own, const measure *of, uint32_t tags)
{
    for (unsigned i = 0; of && i < of->times.count; i++) {
        EACH(each, own->foreign) {
            if ((*each)->tags & tags && term_depends_on(rewrite(own->mover, of->times.at[i].runs), *each))
                return true;
        }
    }
    return false;
}

/* A new mitigation may take the place of an old one where it is chosen, so a loss is sought with it off. */
static term comparable(const comparison *own, term condition, build_side richer)
{
    condition = rewrite(own->mover, condition);
    for (unsigned i = 0; i < own->aliases[SIDE_NEW].count; i++)
        condition = term_substitute(condition, own->aliases[SIDE_NEW].at[i],
                                    term_of_atom(own->aliases[SIDE_OLD].at[i]));
    condition = term_and(condition, own->ordered);
    for (unsigned i = 0; i < own->foreign.count && own->is_blurred; i++)
        condition = term_or(term_assuming(condition, own->foreign.at[i], true),
                            term_assuming(condition, own->foreign.at[i], false));
    for (unsigned i = 0; i < own->rivals.count && richer == SIDE_OLD; i++)
        condition = term_assuming(condition, own->rivals.at[i], false);
    return condition;
}

static coverage taken(const comparison *own, build_side which, const measure *like, unsigned times)
{
    const measure *found = measures_find(own->of[which], like);
    return found && times < found->times.count
               ? found->times.at[times]
               : (coverage){term_truth(own->of[which]->reached[like->part]->store, false),
                            own->of[which]->reached[like->part]};
}

/* The settings under which the other build takes a measure less often. */
typedef struct {
    term on_none, not_on_all;
    term undecided; /* both take it on only some paths */
} shortfall;

static shortfall shortfall_from(const comparison *own, build_side richer, const measure *like)
{
    const measure *found = measures_find(own->of[richer], like);
    shortfall any = {term_truth(own->store, false), term_truth(own->store, false),
                     term_truth(own->store, false)};
    for (unsigned i = 0; found && i < found->times.count; i++) {
        const coverage ours = taken(own, richer, like, i), theirs = taken(own, !richer, like, i);
        term differs = term_and(comparable(own, ours.runs, richer), comparable(own, theirs.skips, richer));
        any.on_none = term_or(any.on_none, term_and(differs, term_not(comparable(own, theirs.runs, richer))));
        if (found->is_wrapper)
            continue;
        term is_partial = comparable(own, ours.skips, richer);
        any.not_on_all = term_or(any.not_on_all, term_and(differs, term_not(is_partial)));
        any.undecided = term_or(
            any.undecided, term_and(term_and(differs, is_partial), comparable(own, theirs.runs, richer)));
    }
    return any;
}

static bool is_shortfall(shortfall found)
{
    return !term_is_false(term_or(found.on_none, found.not_on_all));
}

/* Without the bounds that the others imply. */
static term plainly(const comparison *own, term condition)
{
    const term_list atoms = term_atoms(condition);
    for (unsigned i = 0; i < 2 * atoms.count; i++) {
        term shorter = term_assuming(condition, atoms.at[i / 2], i % 2);
        if (term_and(shorter, own->ordered) == term_and(condition, own->ordered))
            condition = shorter;
    }
    return condition;
}

static const char *when_of(const comparison *own, build_side which, const measure *of,
                           const measure_site *site)
{
    coverage covered = moved(own, site->covered);
    covered.runs = plainly(own, term_given(covered.runs, own->ordered));
    covered.skips = term_and(covered.skips, own->ordered);
    return coverage_text(own->all->pool, covered, rewrite(own->mover, own->of[which]->reached[of->part]));
}

static void list_sites(comparison *own, build_side which, const measure *of)
{
    for (unsigned i = 0; of && i < of->sites.count; i++) {
        row added = {of, of->name, .when = {NEVER, NEVER}};
        added.sites[which] = &of->sites.at[i];
        added.when[which] = when_of(own, which, of, &of->sites.at[i]);
        if (!g_str_equal(added.when[which], NEVER))
            list_add(own->all->pool, &own->rows, added);
    }
}

static bool is_alone(const row *each, build_side which)
{
    return each->name && each->sites[which] && !each->sites[!which];
}

static void join(row *old, row *new)
{
    old->sites[SIDE_NEW] = new->sites[SIDE_NEW];
    old->when[SIDE_NEW] = new->when[SIDE_NEW];
    old->found = MAX(old->found, new->found);
    new->name = NULL;
}

/* Places that the same settings select are one, and first those under the same symbols. */
static void join_alike(const comparison *own, unsigned first, bool by_symbol)
{
    for (unsigned i = first; i < own->rows.count; i++) {
        row *old = &own->rows.at[i];
        for (row *new = old; new < own->rows.at + own->rows.count &&is_alone(old, SIDE_OLD); new ++) {
            if (is_alone(new, SIDE_NEW) && g_str_equal(old->when[SIDE_OLD], new->when[SIDE_NEW]) &&
                (!by_symbol || (!g_strcmp0(old->sites[SIDE_OLD]->symbol, new->sites[SIDE_NEW]->symbol) &&
                                !g_strcmp0(old->sites[SIDE_OLD]->caller, new->sites[SIDE_NEW]->caller))))
                join(old, new);
        }
    }
}

/* A barrier after the stores of a side path needs no successor if that path is gone too. */
static bool went_with_its_path(const comparison *own, build_side richer, const measure_site *site)
{
    const image *other = own->all->of[!richer]->kernel;
    size_t symbols = 0;
    image_symbols(other, &symbols);
    return site->follows_stores && symbols && !image_symbol_named(other, site->caller) &&
           term_may_meet(site->covered.runs, site->covered.skips);
}

/* The places that have no partner bear the difference; if none does, the first that may. */
static void blame(const comparison *own, unsigned first, build_side richer, shortfall found)
{
    bool is_borne = false;
    for (unsigned any = 0; any < 2 && !is_borne; any++) {
        for (unsigned i = first; i < own->rows.count && !(any && is_borne); i++) {
            row *each = &own->rows.at[i];
            const measure_site *site = each->sites[richer];
            if (!each->name || !site || (!any && each->sites[!richer]))
                continue;
            term runs = comparable(own, site->covered.runs, richer);
            const bool is_needed = term_may_meet(runs, found.not_on_all),
                       is_missed = term_may_meet(runs, found.on_none);
            if (is_needed || (is_missed && (any || !went_with_its_path(own, richer, site))))
                each->found = MAX(each->found, richer == SIDE_OLD ? EFFECT_WORSE : EFFECT_BETTER);
            is_borne |= is_needed || is_missed;
        }
    }
}

static bool has_successor(const comparison *own, const measure *new, const measure_site *old, term open)
{
    EACH(site, new->sites) {
        if (hurdles_are_among(&site->behind, &old->behind))
            open = term_and(open, term_not(comparable(own, site->covered.runs, SIDE_OLD)));
    }
    return term_is_false(open);
}

/* Where the selectors do not tell whether a measure runs, other tests before it may hide a loss. So may
 * variables that cannot be paired. */
static void raise_doubt(const comparison *own, unsigned first, const measure *like, term undecided)
{
    const measure *new = measures_find(own->of[SIDE_NEW], like);
    const bool is_unpaired = depends_on_foreign(own, new, SELECTOR_FLAG) &&
                             depends_on_foreign(own, measures_find(own->of[SIDE_OLD], like), SELECTOR_FLAG);
    for (unsigned i = first; new &&i < own->rows.count; i++) {
        row *each = &own->rows.at[i];
        const measure_site *old = each->name ? each->sites[SIDE_OLD] : NULL;
        if (old && (is_unpaired ||
                    !has_successor(own, new, old,
                                   term_and(undecided, comparable(own, old->covered.runs, SIDE_OLD)))))
            each->found = MAX(each->found, EFFECT_UNKNOWN);
    }
}

/* One place that is left on each side is the same, under other settings. */
static void join_leftovers(const comparison *own, unsigned first)
{
    row *left[SIDE_COUNT] = {NULL};
    unsigned count = 0;
    for (unsigned i = first; i < own->rows.count; i++) {
        for (build_side which = 0; which < SIDE_COUNT; which++) {
            left[which] = is_alone(&own->rows.at[i], which) ? &own->rows.at[i] : left[which];
            count += is_alone(&own->rows.at[i], which);
        }
    }
    if (count == 2 && left[SIDE_OLD] && left[SIDE_NEW])
        join(left[SIDE_OLD], left[SIDE_NEW]);
}

/* One bit of a write is told only if it alone is lost. */
static void compare_measure(comparison *own, const measure *like)
{
    own->is_blurred =
        depends_on_foreign(own, measures_find(own->of[SIDE_OLD], like), SELECTOR_FEATURE | SELECTOR_FLAG);
    const shortfall lost = shortfall_from(own, SIDE_OLD, like);
    if (like->whole &&
        (!is_shortfall(lost) ||
         is_shortfall(shortfall_from(own, SIDE_OLD, &(measure){.part = like->part, like->whole}))))
        return;
    const unsigned first = own->rows.count;
    for (build_side which = 0; which < SIDE_COUNT; which++)
        list_sites(own, which, measures_find(own->of[which], like));
    join_alike(own, first, true);
    join_alike(own, first, false);
    blame(own, first, SIDE_OLD, lost);
    blame(own, first, SIDE_NEW, shortfall_from(own, SIDE_NEW, like));
    raise_doubt(own, first, like, lost.undecided);
    join_leftovers(own, first);
}

static const char *row_key(arena *pool, const row *each, const char *name)
{
    return arena_printf(pool, "%u %u %s/%s/%s", each->of->part, each->found, name, each->when[SIDE_OLD],
                        each->when[SIDE_NEW]);
}

/* Registers of which the same is true share the first one's row. */
static void join_registers(const comparison *own)
{
    arena *pool = own->all->pool;
    GHashTable *firsts = arena_table(pool, g_str_hash, g_str_equal);
    EACH(each, own->rows) {
        if (!each->name || each->of->kind != MEASURE_REGISTER)
            continue;
        const char *key = row_key(pool, each, "");
        row *first = g_hash_table_lookup(firsts, key);
        if (first)
            first->name = arena_printf(pool, "%s %s", first->name, g_steal_pointer(&each->name));
        else
            g_hash_table_insert(firsts, (void *)key, each);
    }
}

static node *add_row(const comparison *own, const row *each)
{
    static const char *const KINDS[] = {"register", "barrier", "mitigation"};
    node *element = node_add(own->review, "hardening");
    node_set(element, "kind", KINDS[each->of->kind]);
    node_set(element, "name", each->name);
    node_set(element, "part", each->of->part == PART_IN ? "in" : "out");
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        const measure_site *site = each->sites[which];
        if (!site)
            continue;
        node *told = node_add_text(element, side_name(which), "%s", each->when[which]);
        place_record(own->all->of[which]->target, told, site->address, true);
        if (site->callee)
            node_set(told, "callee", site->callee);
    }
    effect_set(element, each->found);
    return element;
}

static void compare_pair(comparison *own, const entry_pair *pair)
{
    g_autoptr(rewriter) mover = rewriter_new(own->store, meet, own);
    own->mover = mover;
    own->rows.count = 0;
    sort_selectors(own);
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        EACH(each, own->of[which]->all) {
            if (which == SIDE_OLD || !measures_find(own->of[SIDE_OLD], each))
                compare_measure(own, each);
        }
    }
    join_registers(own);
    EACH(each, own->rows) {
        if (!each->name)
            continue;
        const char *key = row_key(own->all->pool, each, each->name);
        if (!g_hash_table_contains(own->elements, key))
            g_hash_table_insert(own->elements, (void *)key, add_row(own, each));
        name_entry(g_hash_table_lookup(own->elements, key), pair->of[SIDE_NEW]);
    }
    own->mover = NULL;
}

void hardening_compare(node *review, const matching *all)
{
    g_autoptr(term_store) store = term_store_new();
    comparison own = {review, all, store, arena_table(all->pool, g_str_hash, g_str_equal),
                      .elements = arena_table(all->pool, g_str_hash, g_str_equal)};
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        for (build_side which = 0; which < SIDE_COUNT; which++)
            own.of[which] = pair->of[which] ? pair->of[which]->hardening : NULL;
        if (own.of[SIDE_OLD] && own.of[SIDE_NEW])
            compare_pair(&own, pair);
    }
}
