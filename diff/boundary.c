#include "diff/boundary.h"

#include "policy/boundary.h"

typedef struct {
    const policy *rules;
    term_store *store;
    GArray *cases;
} collection;

static void add_frame(const collection *into, const boundary_frame *given)
{
    const machine cpu = machine_new(into->store, &into->rules->facts, term_truth(into->store, given->la57));
    frame saved;
    for (field which = 0; which < FIELD_COUNT; which++)
        saved.word[which] = term_constant(into->store, 64, given->word[which]);
    const return_pair leaving = policy_return_pair(into->rules, &saved);
    for (probe chosen = 0; chosen < PROBE_COUNT; chosen++) {
        const boundary_case added = {case_of_return_pair(&cpu, &leaving, chosen), given->la57, given->edge,
                                     given->edge && !given->admitted};
        g_array_append_val(into->cases, added);
    }
}

/* An admitted frame, but for RIP and RFLAGS and their copies. */
static void add_variant(const collection *into, boundary_frame variant, uint64_t rip, uint64_t rflags)
{
    variant.edge = NULL;
    variant.word[FIELD_RIP] = variant.word[FIELD_RCX] = rip;
    variant.word[FIELD_RFLAGS] = variant.word[FIELD_R11] = rflags;
    add_frame(into, &variant);
}

static void add_variants(const collection *into, const boundary_frame *admitted)
{
    const uint64_t ordinary = QUIET_RFLAGS | FLAG_MASK(FLAG_IF);
    static const unsigned EDGES[] = {47, 56, 63};
    for (size_t i = 0; i < G_N_ELEMENTS(EDGES); i++) {
        const uint64_t edge = UINT64_C(1) << EDGES[i];
        const uint64_t sides[] = {edge - GUEST_PAGE, edge - 1, edge, -edge - 1, -edge};
        for (size_t side = 0; side < G_N_ELEMENTS(sides); side++)
            add_variant(into, *admitted, sides[side], ordinary);
    }
    for (unsigned bit = 0; bit < 64; bit++)
        add_variant(into, *admitted, TRIAL_LANDING, ordinary ^ UINT64_C(1) << bit);
}

GArray *boundary_cases(arena *pool, solver *prover, const policy *rules, GError **error)
{
    const GArray *const frames = policy_boundaries(pool, prover, rules, error);
    if (!frames)
        return NULL;
    g_autoptr(term_store) store = term_store_new();
    const collection into = {rules, store, arena_array(pool, sizeof(boundary_case))};
    bool varied[2] = {false, false}; /* by address width */
    for (guint i = 0; i < frames->len; i++) {
        const boundary_frame *const found = &g_array_index(frames, boundary_frame, i);
        add_frame(&into, found);
        if (found->admitted && !varied[found->la57])
            add_variants(&into, found);
        varied[found->la57] |= found->admitted;
    }
    return into.cases;
}
