#include "diff/campaign.h"

#include "diff/batches.h"
#include "diff/boundary.h"
#include "diff/contrast.h"
#include "diff/entry_tally.h"
#include "diff/probe.h"
#include "diff/tally.h"
#include "smt/search/hooks.h"
#include "spec/text/rule_name.h"

/* Enough generated cases to reach the rules that no SYSRET policy touches, and the entries'. */
enum { SAMPLE_CASES = 4000 };
#define SHIPPED_POLICY "complete"

typedef struct {
    const policy *rules;
    const GArray *cases;  /* of boundary_case */
    GHashTable *shown_by; /* from a clause to the emulator_set that showed what it prevents */
} boundaries;

static bool find_boundaries(arena *pool, const campaign *plan, boundaries *found, GError **error)
{
    solver_options solving = {.timeout_seconds = plan->timeout_seconds};
    if (!solver_options_prepare(&solving, error))
        return false;
    g_autoptr(solver) prover = solver_new(&solving);
    found->shown_by = arena_table(pool, NULL, NULL);
    found->rules = policy_read_shipped(pool, SHIPPED_POLICY, error);
    found->cases = found->rules ? boundary_cases(pool, prover, found->rules, error) : NULL;
    return found->cases != NULL;
}

static emulator_set showing(const boundaries *fixed, const clause *edge)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(fixed->shown_by, edge));
}

static bool run_boundaries(const campaign *plan, const boundaries *fixed, platform where, tally *counts,
                           GError **error)
{
    g_autoptr(GArray) cases = g_array_new(false, false, sizeof(replay_case));
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    for (guint i = 0; i < fixed->cases->len; i++) {
        boundary_case *const origin = &g_array_index(fixed->cases, boundary_case, i);
        if (origin->la57 == where.la57) {
            g_array_append_val(cases, origin->both);
            g_ptr_array_add(origins, origin);
        }
    }
    g_autofree observation *seen =
        probe_with_cases(&where, (replay_case *)cases->data, cases->len, plan->timeout_seconds, error);
    g_autoptr(predictor) oracle = predictor_new(plan->omitted);
    for (size_t i = 0; seen && i < origins->len; i++) {
        const boundary_case *const origin = origins->pdata[i];
        tally_case(counts, oracle, where, tally_size(counts), &origin->both, &seen[i * WAY_COUNT]);
        if (origin->refused && contrast_case(oracle, where, &origin->both, &seen[i * WAY_COUNT]).shown)
            g_hash_table_insert(fixed->shown_by, (void *)origin->edge,
                                GUINT_TO_POINTER(showing(fixed, origin->edge) | EMULATOR_BIT(where.which)));
    }
    return seen != NULL;
}

static bool run_returns(const campaign *plan, const boundaries *fixed, emulator which, tally *counts,
                        GError **error)
{
    platform platforms[PLATFORM_LIMIT];
    const unsigned platform_count = emulator_platforms(which, platforms);
    for (unsigned i = 0; fixed->cases && i < platform_count; i++)
        if (!run_boundaries(plan, fixed, platforms[i], counts, error))
            return false;
    return batches_run(plan, tally_batch, "returns", which, plan->cases ? plan->cases : SAMPLE_CASES, counts,
                       error);
}

static void record_boundaries(node *emulation, const boundaries *fixed)
{
    node_set(emulation, "policy", SHIPPED_POLICY);
    for (guint i = 0; i < fixed->rules->clauses->len; i++) {
        const clause *const edge = fixed->rules->clauses->pdata[i];
        node *const element = node_add(emulation, "boundary");
        node_set(element, "clause", edge->name);
        tally_name_emulators(element, "confirmed-by", showing(fixed, edge));
    }
}

static void conclude(const campaign *plan, node *agreement, const tally *counts, gint64 start)
{
    if (plan->timings)
        node_set_format(agreement, "seconds", "%.3f",
                        (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    node_worsen(agreement->parent, counts->cases[MATCH_CONTRADICTED] ? VERDICT_REFUTED : VERDICT_PROVED);
}

static bool replay_returns(const campaign *plan, node *emulation, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    boundaries fixed = {0};
    if (!plan->cases && !find_boundaries(pool, plan, &fixed, error))
        return false;
    tally counts[EMULATOR_COUNT] = {0};
    for (emulator which = 0; which < EMULATOR_COUNT; which++) {
        if (!(plan->emulators & EMULATOR_BIT(which)))
            continue;
        const gint64 start = g_get_monotonic_time();
        if (!run_returns(plan, &fixed, which, &counts[which], error))
            return false;
        conclude(plan, tally_record(emulation, which, &counts[which]), &counts[which], start);
    }
    if (fixed.cases)
        record_boundaries(emulation, &fixed);
    for (rule which = 0; which < RULE_COUNT; which++)
        tally_fill_rule(node_add(emulation, "rule"), rule_name(which), which, counts);
    return true;
}

static bool replay_entries(const campaign *plan, node *emulation, GError **error)
{
    tally counts[EMULATOR_COUNT] = {0};
    for (emulator which = 0; which < EMULATOR_COUNT; which++) {
        if (!(plan->emulators & EMULATOR_BIT(which)))
            continue;
        const gint64 start = g_get_monotonic_time();
        if (!batches_run(plan, entry_tally_batch, "entries", which, plan->cases ? plan->cases : SAMPLE_CASES,
                         &counts[which], error))
            return false;
        conclude(plan, entry_tally_record(emulation, which, &counts[which]), &counts[which], start);
    }
    for (delivery_rule which = 0; which < DELIVERY_RULE_COUNT; which++)
        tally_fill_rule(node_add(emulation, "entry-rule"), delivery_rule_name(which), which, counts);
    return true;
}

bool campaign_run(const campaign *plan, node *emulation, GError **error)
{
    node_set_count(emulation, "seed", plan->seed);
    return replay_returns(plan, emulation, error) && replay_entries(plan, emulation, error);
}
