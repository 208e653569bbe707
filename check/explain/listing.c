#include "check/explain/listing.h"

#include "check/explain/place.h"
#include "exec/text/instruction_text.h"
#include "smt/term/rewrite.h"
#include "spec/x86/ordinary.h"

/* The variables of the words in which this frame is not the ordinary one. */
static term_list unusual_variables(const segment *seg, const exit_state *end, model *values)
{
    const frame ordinary = ordinary_example(&seg->cpu, end->leaving.instruction);
    term_list unusual = {0};
    for (field each = 0; each < FIELD_COUNT; each++) {
        term word = end->leaving.reference.word[each];
        if (model_value(values, word) == model_value(values, ordinary.word[each]))
            continue;
        while (word->op == OP_ITE)
            word = word->operand[model_value(values, word->operand[0]) ? 1 : 2];
        const term_list variables = term_variables(word);
        EACH(variable, variables)
            term_list_add(&unusual, *variable);
    }
    return unusual;
}

static bool mentions_any(term atom, term_list variables)
{
    const term_list own = term_variables(atom);
    for (unsigned i = 0; i < own.count; i++) {
        if (list_has(variables, own.at[i]))
            return true;
    }
    return false;
}

/* Adds the comparisons of the user's values within a term. One that only reads the outcome of others, as
 * after SETcc, stands for them. Returns whether there are any. */
static bool gather_tests(term value, GHashTable *tests, GHashTable *done)
{
    if (!value || !(value->tags & (TAINT_FRAME | TAINT_USER)))
        return false;
    void *known;
    if (g_hash_table_lookup_extended(done, value, NULL, &known))
        return known != NULL;
    const bool is_merged_word = value->op == OP_ITE && value->width == 64 &&
                                value->operand[1]->tags & (TAINT_FRAME | TAINT_USER) &&
                                value->operand[2]->tags & (TAINT_FRAME | TAINT_USER);
    bool found = !is_merged_word && gather_tests(value->operand[0], tests, done);
    if (value->op == OP_DECISION && !found && value->operand[0]->tags & (TAINT_FRAME | TAINT_USER)) {
        g_hash_table_add(tests, (void *)value->operand[0]);
        found = true;
    }
    found |= gather_tests(value->operand[1], tests, done);
    found |= gather_tests(value->operand[2], tests, done);
    g_hash_table_insert(done, (void *)value, found ? (void *)value : NULL);
    return found;
}

static void add_tests(term value, GHashTable *tests)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    gather_tests(value && value->width ? term_is(value, 1) : value, tests, done);
}

static gboolean ignores_all(void *atom, void *unused G_GNUC_UNUSED, void *variables)
{
    return !mentions_any(atom, *(const term_list *)variables);
}

/* The tests that let the unusual words pass explain a fault best. Failing those, a finding names its own
 * instruction, and otherwise a test is missing from the guard, which is to be read whole. */
static GHashTable *deciding_tests(const exit_state *end, const violation *broken, term_list unusual)
{
    GHashTable *tests = g_hash_table_new(NULL, NULL);
    add_tests(end->at->path, tests);
    g_hash_table_foreach_remove(tests, ignores_all, &unusual);
    if (!g_hash_table_size(tests) && unusual.count && !broken->finding)
        add_tests(end->at->path, tests);
    return tests;
}

/* A step that repeats an earlier step's test only looks at the guard's verdict, and does not count. */
static bool makes_test(const event *step, GHashTable *deciding, GHashTable *made)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(step->value); i++)
        add_tests(step->value[i], own);
    bool decides = false, repeats = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, own);
    for (void *atom; g_hash_table_iter_next(&each, &atom, NULL);) {
        decides |= g_hash_table_contains(deciding, atom);
        repeats |= !g_hash_table_add(made, atom);
    }
    return decides && !repeats;
}

static void mark(const segment *seg, node *line)
{
    node_set_flag(line, "deciding", true);
    place_record(seg->target, line, node_number(line, "address"), true);
}

static void note_writes(const instruction *step, node *line, node **writers)
{
    const field_set written = instruction_writes(step);
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        writers[each] = written & FIELD_BIT(each) ? line : writers[each];
}

static bool differs(const node *example, field which)
{
    return which != FIELD_COUNT && node_find(example, "difference", "what", field_name(which));
}

/* No guard is to blame when an ordinary frame goes wrong; the last writes of what differs are. */
static void mark_writers(const segment *seg, const node *example, exit_instruction exit, node *const *writers)
{
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        if (writers[each] && (differs(example, each) || differs(example, ordinary_carries(exit, each))))
            mark(seg, writers[each]);
    }
}

void listing_record(node *example, const segment *seg, const exit_state *end, const violation *broken,
                    model *values)
{
    const term_list unusual = unusual_variables(seg, end, values);
    g_autoptr(GHashTable) tests = deciding_tests(end, broken, unusual);
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    node *listing = node_add(example, "listing");
    node *comparison = NULL, *writers[REGISTER_COUNT] = {0};
    SEGMENT_EACH(each, seg) {
        if (each > end->at || each->kind != EVENT_STEP || each->at->decoded->mnemonic == ZYDIS_MNEMONIC_NOP ||
            !model_value(values, each->path))
            continue;
        g_autofree char *text = instruction_text(each->at->decoded);
        node *line = node_add_text(listing, "step", "%s", text);
        place_record(seg->target, line, each->at->address, false);
        note_writes(each->at->decoded, line, writers);
        if (each->value[0] && each->at->decoded->flow != FLOW_BRANCH)
            comparison = line;
        if (makes_test(each, tests, made))
            mark(seg, comparison ? comparison : line);
        if (each->at == broken->at && broken->at != end->at->at)
            mark(seg, line);
    }
    if (!unusual.count)
        mark_writers(seg, example, end->leaving.instruction, writers);
}
