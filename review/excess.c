/* "In no state" is decided by collecting states of theirs until those admit every frame of ours. A state that
 * is given in terms of the frame covers many frames at once. Any state at all is sound to collect, so the
 * guesses below bear only on whether the search ends. */
#include "review/excess.h"

#include "check/explain/counterexample.h"
#include "smt/search/prefer.h"
#include "smt/term/rewrite.h"

enum { ROUND_LIMIT = 32 };

meeting meeting_new(term_store *store, GHashTable *features, solver *prover, const machine_facts *facts)
{
    const machine cpu = machine_new(store, facts, NULL);
    return (meeting){prover, cpu, frame_variables(store, TAG_FRAME), term_truth(store, true), features, NULL};
}

static term admits(const meeting *both, const GArray *exit_states)
{
    term any = term_truth(both->machines->store, false);
    for (unsigned i = 0; i < exit_states->len; i++) {
        const fast_exit_state *end = &g_array_index(exit_states, fast_exit_state, i);
        term here = end->path;
        for (field each = 0; each < FIELD_COUNT; each++) {
            if (end->saved.word[each])
                here = term_and(here, term_equal(both->fields.word[each], frame_field(&end->saved, each)));
        }
        any = term_or(any, here);
    }
    return any;
}

typedef struct {
    model *values;
    uint32_t tags;        /* of the variables to replace */
    GHashTable *formulas; /* for some of them, what to put instead of their value; or NULL */
} fixing;

static term fix(term original, void *context)
{
    const fixing *how = context;
    if (original->op != OP_VARIABLE || !(original->tags & how->tags))
        return NULL;
    term formula_for = how->formulas ? g_hash_table_lookup(how->formulas, original) : NULL;
    if (formula_for)
        return formula_for;
    const uint64_t value = model_value(how->values, original);
    return original->width ? term_like(original, value) : term_truth(original->store, value);
}

static term fixed(term whole, fixing how)
{
    g_autoptr(rewriter) pass = rewriter_new(whole->store, fix, &how);
    return rewrite(pass, whole);
}

/* The variable that a saved word comes from, under these values. */
static term source_of(term word, model *values)
{
    if (!word || !word->tags)
        return NULL;
    if (word->op == OP_ITE)
        return source_of(word->operand[model_value(values, word->operand[0]) ? 1 : 2], values);
    if (word->op == OP_VARIABLE)
        return word->width == 64 ? word : NULL;
    return source_of(word->operand[!word->operand[0]->tags], values);
}

/* The pairs of words that the paths compare with each other, flattened. */
static term_list compared_words(const GArray *exit_states)
{
    term_list pairs = {0};
    for (unsigned i = 0; i < exit_states->len; i++) {
        const term_list atoms = term_atoms(g_array_index(exit_states, fast_exit_state, i).path);
        for (unsigned j = 0; j < atoms.count; j++) {
            const term_list words = term_variables(atoms.at[j]);
            if (words.count == 2 && words.at[0]->width == 64 && words.at[1]->width == 64) {
                term_list_add(&pairs, words.at[0]);
                term_list_add(&pairs, words.at[1]);
            }
        }
    }
    return pairs;
}

/* Each saved word follows the frame's, but for the bits in which the two differ now. */
static GHashTable *follow_frame(const meeting *both, const GArray *exit_states, model *values)
{
    GHashTable *formulas = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < exit_states->len; i++) {
        const fast_exit_state *end = &g_array_index(exit_states, fast_exit_state, i);
        for (field each = FIELD_COUNT; each-- > 0 && model_value(values, end->path);) {
            term source = source_of(end->saved.word[each], values), word = both->fields.word[each];
            if (source && !g_hash_table_contains(formulas, source))
                g_hash_table_insert(
                    formulas, (void *)source,
                    (void *)term_with(OP_XOR, word, model_value(values, source) ^ model_value(values, word)));
        }
    }
    return formulas;
}

/* A word of the kernel's that a saved word is compared with, such as a limit, keeps its distance from it. */
static void follow_comparisons(GHashTable *formulas, term_list pairs, model *values)
{
    for (unsigned i = 0; i < pairs.count; i++) {
        term own = pairs.at[i], other = pairs.at[i ^ 1], leader = g_hash_table_lookup(formulas, other);
        if (leader && !g_hash_table_contains(formulas, own))
            g_hash_table_insert(
                formulas, (void *)own,
                (void *)term_with(OP_ADD, leader, model_value(values, own) - model_value(values, other)));
    }
}

/* Seeks a state in which they admit the candidate; `*covered` then holds of frames that they admit too. */
static answer cover(const meeting *both, const GArray *theirs, term admitted, model *candidate, term *covered)
{
    const term_list pairs = compared_words(theirs);
    term_list soft_constraints = {0};
    for (unsigned i = 0; i < pairs.count; i++)
        term_list_add(&soft_constraints, term_equal(pairs.at[i], term_with(OP_ADD, pairs.at[i ^ 1], 1)));
    g_autoptr(model) setting = NULL;
    const answer result =
        solver_prefer(both->prover, fixed(admitted, (fixing){candidate, TAG_FRAME | TAG_FEATURE, NULL}),
                      soft_constraints, &setting);
    if (result != ANSWER_SATISFIABLE)
        return result;
    const term_list variables = term_variables(admitted);
    for (unsigned i = 0; i < variables.count; i++) {
        term each = variables.at[i];
        if (each->tags != TAG_STATE)
            model_set(setting, each->width ? each : term_of_atom(each), model_value(candidate, each));
    }
    g_autoptr(GHashTable) formulas = follow_frame(both, theirs, setting);
    *covered = fixed(admitted, (fixing){setting, TAG_STATE, formulas});
    follow_comparisons(formulas, pairs, setting);
    *covered = term_or(*covered, fixed(admitted, (fixing){setting, TAG_STATE, formulas}));
    return result;
}

/* Only the frame is shown: how it leaves is for the obligations to judge. */
static void record(node *parent, const meeting *both, const return_pair *leaving, term admitted,
                   model *values)
{
    g_autoptr(node) scrap = node_new("scrap");
    const node *whole = counterexample_record(scrap, "witness", &both->cpu, leaving, admitted, values);
    node *element = node_add(parent, "frame");
    node_attach(element, node_copy(node_child(whole, "summary")));
    NODE_EACH(word, whole, "value")
        node_attach(element, node_copy(word));
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(both->features), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next) {
        if (!model_value(values, g_hash_table_lookup(both->features, name->data)))
            continue;
        node *setting = node_add(element, "feature");
        node_set(setting, "name", name->data);
        node_set_flag(setting, "enabled", true);
    }
}

/* Features off; and if RIP cannot be ordinary, the first that is not. */
static term_list plainest(const meeting *both, term admitted)
{
    term_list soft_constraints = {0};
    term_list_add(&soft_constraints, term_is(both->fields.word[FIELD_RIP], (UINT64_C(1) << 47) - 4096));
    const term_list variables = term_variables(term_and(admitted, both->machines));
    for (unsigned i = 0; i < variables.count; i++) {
        if (variables.at[i]->tags == TAG_FEATURE)
            term_list_add(&soft_constraints, term_not(term_of_atom(variables.at[i])));
    }
    return soft_constraints;
}

/* Narrows `*open` until it is empty, or its model is a frame that they do not admit. With `plain`, candidates
 * are shrunk toward its ordinary frame, which is too slow for the whole search. */
static answer search(meeting *both, const GArray *theirs, term *open, const return_pair *plain, model **found)
{
    term admitted = admits(both, theirs);
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        g_autoptr(model) candidate = NULL;
        const term_list soft_constraints = plainest(both, *open);
        term covered = NULL;
        const answer any =
            plain ? counterexample_find(both->prover, &both->cpu, plain, *open, soft_constraints, &candidate)
                  : solver_decide(both->prover, *open, &candidate);
        const answer shared =
            any == ANSWER_SATISFIABLE ? cover(both, theirs, admitted, candidate, &covered) : any;
        both->reason = solver_reason(both->prover);
        if (any != ANSWER_SATISFIABLE || shared == ANSWER_UNKNOWN)
            return shared;
        if (shared == ANSWER_UNSATISFIABLE) {
            model_free(*found);
            *found = g_steal_pointer(&candidate);
            return ANSWER_SATISFIABLE;
        }
        *open = term_and(*open, term_not(covered));
    }
    both->reason = "the guard mixes the frame with the kernel's state in a way that no few states cover";
    return ANSWER_UNKNOWN;
}

answer excess_find(meeting *both, const GArray *ours, const GArray *theirs, node *parent)
{
    g_autoptr(model) found = NULL;
    term open = term_and(admits(both, ours), both->machines);
    const answer result = search(both, theirs, &open, NULL, &found);
    if (result != ANSWER_SATISFIABLE)
        return result;
    const return_pair leaving = {.instruction = g_array_index(ours, fast_exit_state, 0).instruction,
                                 .live = both->fields,
                                 .popped = both->fields,
                                 .reference = both->fields};
    search(both, theirs, &open, &leaving, &found);
    record(parent, both, &leaving, open, found);
    return result;
}
