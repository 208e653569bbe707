#include "smt/solver/solver.h"

#include "smt/solver/engine.h"
#include "smt/solver/translate.h"
#include "smt/term/intervals.h"
#include "smt/term/rewrite.h"

enum { DEFAULT_TIMEOUT_SECONDS = 20, WEAKENING_LIMIT = 3 };

struct solver {
    solver_options options;
    /* Z3's models depend on what it was asked before. Which thread asks a question first must not show in a
     * report, so the questions whose answers are shared have an engine of their own. */
    engine for_answers, for_models;
    model *latest; /* that `for_answers` has found, in the store with this serial */
    size_t latest_store;
    char *reason;
};

solver *solver_new(const solver_options *options)
{
    solver *prover = g_new0(solver, 1);
    if (options)
        prover->options = *options;
    g_assert(prover->options.doubt || !(prover->options.cross_check || prover->options.smt2_folder));
    if (!prover->options.timeout_seconds)
        prover->options.timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    return prover;
}

void solver_free(solver *prover)
{
    if (!prover)
        return;
    engine_stop(&prover->for_answers);
    engine_stop(&prover->for_models);
    model_free(prover->latest);
    g_free(prover->reason);
    g_free(prover);
}

const char SOLVER_OUT_OF_TIME[] = "the time limit ran out; --time-limit raises it";
const char SOLVER_TOO_LARGE[] = "the formulas grew past the limit on their size";

bool solver_out_of_time(const solver *prover)
{
    return prover->options.deadline && g_get_monotonic_time() >= prover->options.deadline;
}

/* A query ends at its own limit or within a second of the deadline, whichever comes first. */
static void set_limits(const solver *prover, engine *used)
{
    gint64 seconds = MIN(prover->options.timeout_seconds, G_MAXUINT / 1000);
    if (prover->options.deadline)
        seconds = CLAMP((prover->options.deadline - g_get_monotonic_time()) / G_USEC_PER_SEC + 1, 1, seconds);
    engine_limit(used, (unsigned)seconds);
}

static answer give_up(solver *prover, char *reason)
{
    g_free(prover->reason);
    prover->reason = reason;
    return ANSWER_UNKNOWN;
}

/* Decides what has been asserted. A model replaces `*example`. */
static answer run_z3(solver *prover, const engine *used, const translation *known, model **example)
{
    const Z3_lbool result = Z3_solver_check(used->z3, used->solver);
    if (result == Z3_L_UNDEF && solver_out_of_time(prover))
        return give_up(prover, g_strdup(SOLVER_OUT_OF_TIME));
    if (result == Z3_L_UNDEF)
        return give_up(prover, g_strdup_printf("Z3 gave no answer in %u s (%s); --timeout raises the limit",
                                               prover->options.timeout_seconds,
                                               Z3_solver_get_reason_unknown(used->z3, used->solver)));
    if (result == Z3_L_FALSE)
        return ANSWER_UNSATISFIABLE;
    Z3_model theirs = Z3_solver_get_model(used->z3, used->solver);
    Z3_model_inc_ref(used->z3, theirs);
    model_free(*example);
    *example = translate_model(known, theirs);
    Z3_model_dec_ref(used->z3, theirs);
    return ANSWER_SATISFIABLE;
}

static void assert_value(const engine *used, translation *known, term a, model *values)
{
    Z3_solver_assert(used->z3, used->solver, translate(known, term_is(a, model_value(values, a))));
}

/* Gives each costly term the operands that it has in the model, and its true value for those. */
static bool pin_costly(solver *prover, const engine *used, translation *known, model **example)
{
    const term_list freed = translation_freed(known);
    for (unsigned i = 0; i < freed.count; i++) {
        term costly = freed.at[i];
        assert_value(used, known, costly->operand[0], *example);
        assert_value(used, known, costly->operand[1], *example);
        assert_value(used, known, costly, *example);
    }
    return run_z3(prover, used, known, example) == ANSWER_SATISFIABLE;
}

static bool all_hold(model *values, const term *formulas, size_t count)
{
    while (count && model_value(values, formulas[count - 1]))
        count--;
    return count == 0;
}

/* A model of them all replaces `*example`. A circuit that divides takes seconds and seldom matters, so the
 * question is first asked without. */
static answer ask_z3(solver *prover, engine *used, const term *formulas, size_t count, bool exact,
                     model **example)
{
    if (!used->z3) /* Many runs fold every question. */
        *used = engine_start(used == &prover->for_answers ? prover->options.stock : NULL);
    if (solver_out_of_time(prover))
        return give_up(prover, g_strdup(SOLVER_OUT_OF_TIME));
    set_limits(prover, used);
    g_autoptr(translation) known = translation_new(used->z3, exact);
    g_autoptr(model) found = NULL;
    Z3_solver_push(used->z3, used->solver);
    for (size_t i = 0; i < count; i++)
        Z3_solver_assert(used->z3, used->solver, translate(known, formulas[i]));
    const answer result = run_z3(prover, used, known, &found);
    const bool is_spurious = result == ANSWER_SATISFIABLE && !exact && translation_freed(known).count &&
                             !all_hold(found, formulas, count) &&
                             !(pin_costly(prover, used, known, &found) && all_hold(found, formulas, count));
    Z3_solver_pop(used->z3, used->solver, 1);
    if (is_spurious)
        return ask_z3(prover, used, formulas, count, true, example);
    if (found) {
        model_free(*example);
        *example = g_steal_pointer(&found);
    }
    return result;
}

/* Only Z3 and the folding ever say "unsatisfiable", and a model counts only once it has been evaluated. */
static answer satisfy(solver *prover, engine *used, const term *formulas, size_t count, model **example)
{
    g_autoptr(model) found = *example ? model_copy(*example) : model_new();
    if (prover->options.guess)
        prover->options.guess(found, formulas, count);
    if (!all_hold(found, formulas, count)) {
        if (count == 1 && intervals_rule_out(*formulas))
            return ANSWER_UNSATISFIABLE;
        const answer result = ask_z3(prover, used, formulas, count, false, &found);
        if (result != ANSWER_SATISFIABLE)
            return result;
        if (!all_hold(found, formulas, count))
            return give_up(prover, g_strdup("Z3's model does not satisfy the formula; please report this"));
    }
    model_free(*example);
    *example = g_steal_pointer(&found);
    return ANSWER_SATISFIABLE;
}

answer solver_satisfy(solver *prover, const term *formulas, size_t count, model **example)
{
    return satisfy(prover, &prover->for_models, formulas, count, example);
}

/* The questions about one run are much alike, so one's model is often the next one's, or nearly. */
static answer decide_from_latest(solver *prover, term formula)
{
    if (prover->latest_store != term_store_serial(formula->store))
        g_clear_pointer(&prover->latest, model_free);
    prover->latest_store = term_store_serial(formula->store);
    return satisfy(prover, &prover->for_answers, &formula, 1, &prover->latest);
}

static answer decide_afresh(solver *prover, term formula, model **example)
{
    g_assert(formula->width == 0);
    if (term_store_exhausted(formula->store))
        return give_up(prover, g_strdup(SOLVER_TOO_LARGE));
    if (term_is_false(formula))
        return ANSWER_UNSATISFIABLE;

    g_autoptr(model) found = NULL;
    const answer result =
        example ? solver_satisfy(prover, &formula, 1, &found) : decide_from_latest(prover, formula);
    g_autoptr(GError) error = NULL;
    if (prover->options.doubt && !prover->options.doubt(&prover->options, formula, result, &error))
        return give_up(prover, g_strdup(error->message));
    if (example && found)
        *example = g_steal_pointer(&found);
    return result;
}

static answer decide_once(solver *prover, term formula)
{
    query_cache *answers = prover->options.answers;
    if (!answers || term_is_constant(formula) || term_store_exhausted(formula->store))
        return decide_afresh(prover, formula, NULL);
    g_autofree char *key = query_cache_key(formula);
    bool satisfiable;
    if (query_cache_find(answers, key, &satisfiable))
        return satisfiable ? ANSWER_SATISFIABLE : ANSWER_UNSATISFIABLE;
    const answer result = decide_afresh(prover, formula, NULL);
    if (result != ANSWER_UNKNOWN)
        query_cache_keep(answers, key, result == ANSWER_SATISFIABLE);
    return result;
}

/* True if it is unsatisfiable even with some of its atoms left out. */
static bool fails_in_part(solver *prover, term formula, term facts)
{
    GHashTable *kept[WEAKENING_LIMIT];
    const term whole = term_and(formula, facts);
    const unsigned count = prover->options.weaken(formula, facts, kept, WEAKENING_LIMIT);
    bool fails = false;
    for (unsigned i = 0; i < count; i++) {
        const term part =
            fails ? whole : term_and(term_project(formula, kept[i]), term_project(facts, kept[i]));
        fails = fails || (part != whole && decide_once(prover, part) == ANSWER_UNSATISFIABLE);
        g_hash_table_unref(kept[i]);
    }
    return fails;
}

answer solver_decide_given(solver *prover, term formula, term facts)
{
    const term whole = term_and(formula, facts);
    if (prover->options.weaken && prover->options.answers && !term_is_constant(whole) &&
        fails_in_part(prover, formula, term_given(facts, formula)))
        return ANSWER_UNSATISFIABLE;
    return decide_once(prover, whole);
}

answer solver_decide(solver *prover, term formula, model **example)
{
    return example ? decide_afresh(prover, formula, example)
                   : solver_decide_given(prover, formula, term_truth(formula->store, true));
}

const char *solver_reason(const solver *prover)
{
    return prover->reason;
}

const char *solver_version(void)
{
    return Z3_get_full_version();
}
