#include "check/explain/guard.h"

#include "check/explain/expression_of_term.h"
#include "check/explain/expression_print.h"
#include "check/explain/place.h"
#include "check/explain/word_name.h"
#include "exec/text/instruction_text.h"
#include "spec/language/expression.h"
#include "spec/x86/ordinary.h"

typedef struct {
    recovered_guard result;
    GHashTable *fields; /* for each variable that stands for a field: that field's one variable */
} recovery;

/* The executor keeps CS's RPL known by ORing 3 into it; the reader should see plain `cs`. */
static bool is_privilege_of(const recovery *found, term value)
{
    if (value->op != OP_OR || !term_is_constant(value->operand[1]) || value->operand[1]->value != 3)
        return false;
    term whole = value->operand[0]->op == OP_EXTRACT ? value->operand[0]->operand[0] : value->operand[0];
    return g_hash_table_lookup(found->fields, whole) == found->result.fields.word[FIELD_CS];
}

static term as_field(term original, void *context)
{
    const recovery *found = context;
    return is_privilege_of(found, original) ? rewrite(found->result.pass, original->operand[0])
                                            : g_hash_table_lookup(found->fields, original);
}

static void name_leaves(recovery *found, term value, field which, taint among, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (void *)value))
        return;
    if (value->op == OP_VARIABLE && value->width == 64 && value->tags & among)
        g_hash_table_insert(found->fields, (void *)value, (void *)found->result.fields.word[which]);
    if (value->op == OP_ITE)
        name_leaves(found, value->operand[2], which, among, seen);
    if (value->op == OP_ITE || value->op == OP_OR || value->op == OP_AND)
        name_leaves(found, value->operand[value->op == OP_ITE], which, among, seen);
}

/* Where a path that kept the frame has joined one that rewrote it, the choice between them is the field. The
 * caller's own word is then other state: a test of it says nothing of the rewritten frame. */
static void name_field(recovery *found, term value, field which, GHashTable *seen)
{
    const bool is_merged = value->op == OP_ITE && value->tags & TAINT_FRAME;
    if (is_merged)
        g_hash_table_insert(found->fields, (void *)value, (void *)found->result.fields.word[which]);
    name_leaves(found, value, which, is_merged ? TAINT_FRAME : TAINT_FRAME | TAINT_USER, seen);
}

/* When the frame is one that a callee left, and so could be any. */
static term is_rewritten(term rip, GHashTable *done)
{
    if (rip->op != OP_ITE)
        return term_truth(rip->store, rip->tags & TAINT_FRAME);
    term result = g_hash_table_lookup(done, rip);
    if (!result) {
        result = term_ite(rip->operand[0], is_rewritten(rip->operand[1], done),
                          is_rewritten(rip->operand[2], done));
        g_hash_table_insert(done, (void *)rip, (void *)result);
    }
    return result;
}

static bool is_shown(const segment *seg, const recovered_guard *found, term atom)
{
    EACH(each, seg->features) {
        if (each->value->operand[0] == atom)
            return each->selector.is_feature;
    }
    const term_list variables = term_variables(atom);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (list_has(variables, found->fields.word[each]))
            return true;
    }
    return false;
}

const recovered_guard *guard_of(segment *seg, const exit_paths *paths)
{
    recovery *found = ARENA_NEW(seg->pool, recovery, 1);
    found->result.fields = frame_variables(seg->store, TAINT_FRAME);
    found->fields = arena_table(seg->pool, NULL, NULL);
    found->result.pass =
        arena_adopt(seg->pool, rewriter_new(seg->store, as_field, found), (GDestroyNotify)rewriter_free);
    term rewritten = term_truth(seg->store, false);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    EACH(end, paths->states) {
        const frame reference = segment_reference(end->at->snapshot);
        for (field each = FIELD_COUNT; each-- > 0;)
            name_field(found, reference.word[each], each, seen);
        rewritten =
            term_or(rewritten, term_and(end->at->path, is_rewritten(reference.word[FIELD_RIP], done)));
    }
    term condition = found->result.exact =
        rewrite(found->result.pass, term_is_false(rewritten) ? paths->taken : rewritten);
    const term_list atoms = term_atoms(condition);
    for (unsigned i = atoms.count; i-- > 0;) {
        if (!is_shown(seg, &found->result, atoms.at[i]))
            condition = term_or(term_assuming(condition, atoms.at[i], true),
                                term_assuming(condition, atoms.at[i], false));
    }
    found->result.condition = condition;
    return &found->result;
}

/* How many atoms a logged flag or branch has, if one of them is among `theirs`; else 0. */
static unsigned atoms_if_shared(const recovered_guard *found, term logged, term_list theirs)
{
    term tested = logged && logged->tags & (TAINT_FRAME | TAINT_USER) ? rewrite(found->pass, logged) : NULL;
    if (!tested)
        return 0;
    const term_list ours = term_atoms(tested->width ? term_is(tested, 1) : tested);
    for (unsigned i = 0; i < ours.count; i++) {
        if (list_has(theirs, ours.at[i]) && ours.at[i]->tags & TAINT_FRAME)
            return ours.count;
    }
    return 0;
}

/* The instruction that tests this part most directly: a test of a guard's verdict holds all the parts at
 * once. Among equals a comparison goes before its branch, and a later one before an earlier. */
static const event *tester_of(const segment *seg, const exit_paths *paths, const recovered_guard *found,
                              term part)
{
    const event *best = NULL;
    unsigned best_rank = G_MAXUINT;
    const term_list theirs = term_atoms(part);
    g_autoptr(GHashTable) counts =
        g_hash_table_new(NULL, NULL); /* the guards of many exits log the same terms */
    SEGMENT_EACH(each, seg) {
        for (unsigned i = 0; i < 2 && each->kind == EVENT_STEP; i++) {
            if (!g_hash_table_contains(counts, each->value[i]))
                g_hash_table_insert(counts, (void *)each->value[i],
                                    GUINT_TO_POINTER(atoms_if_shared(found, each->value[i], theirs)));
            const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, each->value[i]));
            const unsigned rank = count * 2 + (each->at->decoded->flow == FLOW_BRANCH);
            if (count && rank <= best_rank && term_may_meet(each->path, paths->taken)) {
                best = each;
                best_rank = rank;
            }
        }
    }
    return best;
}

/* No instruction tests a feature: it is settled where the last patch site or branch parts the paths, or at
 * the entry if the other machines are waived. */
static uint64_t parting_of(const segment *seg, const exit_paths *paths, term part)
{
    uint64_t address = seg->entry->address;
    bool is_open = false;
    term outside = term_not(part);
    SEGMENT_EACH(each, seg) {
        if (each->kind != EVENT_STEP || !term_may_meet(each->path, paths->taken))
            continue;
        const bool is_settled = !term_may_meet(each->path, outside);
        address = is_open ? each->at->address : address;
        is_open = !is_settled;
    }
    return address;
}

typedef struct {
    const event *tester;
    term holds;
} guard_test;
typedef LIST(guard_test) test_list;

static void add_part(arena *pool, test_list *tests, const event *tester, term part)
{
    EACH(known, *tests) {
        if (tester && known->tester && known->tester->at->address == tester->at->address) {
            known->holds = term_and(known->holds, part);
            return;
        }
    }
    list_add(pool, tests, {tester, part});
}

/* Each atom that the condition forces is a part, and so is whatever is left. */
static test_list split(segment *seg, const exit_paths *paths, const recovered_guard *found)
{
    test_list tests = {0};
    term rest = found->condition;
    const term_list atoms = term_atoms(rest);
    for (unsigned i = 0; i < atoms.count; i++) {
        for (unsigned value = 0; value < 2; value++) {
            term atom = term_of_atom(atoms.at[i]), literal = value ? atom : term_not(atom);
            if (!term_is_true(term_implies(rest, literal)))
                continue;
            add_part(seg->pool, &tests, tester_of(seg, paths, found, literal), literal);
            rest = term_given(rest, literal);
        }
    }
    if (!term_is_true(rest))
        add_part(seg->pool, &tests, tester_of(seg, paths, found, rest), rest);
    return tests;
}

typedef struct {
    const recovered_guard *found;
    exit_instruction instruction;
} mirroring;

static term as_mirrored(term original, void *context)
{
    const mirroring *how = context;
    const term *word = how->found->fields.word;
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        const field carried = ordinary_carries(how->instruction, each);
        if (original == word[each] && carried != FIELD_COUNT &&
            term_is_true(term_implies(how->found->condition, term_equal(original, word[carried]))))
            return word[carried];
    }
    return NULL;
}

static term as_named(term original, void *context)
{
    segment *seg = context;
    const char *name = original->op == OP_VARIABLE ? word_name(seg, original) : NULL;
    return name ? segment_variable(seg, original->width, name, original->tags) : NULL;
}

/* Once the guard has seen that R11 is RFLAGS, a test of R11 reads better as one of RFLAGS. */
static const char *test_text(segment *seg, const exit_paths *paths, const recovered_guard *found, term holds)
{
    mirroring how = {found, paths->instruction};
    g_autoptr(rewriter) pass = rewriter_new(seg->store, as_mirrored, &how);
    term plain = rewrite(pass, holds);
    const term_list before = term_atoms(holds);
    const term_list after = term_atoms(plain);
    g_autoptr(rewriter) names = rewriter_new(seg->store, as_named, seg);
    term shown = rewrite(names, after.count == before.count ? plain : holds);
    return expression_print(seg->pool, expression_of_term(seg->pool, shown));
}

/* Kernels test for a canonical address in many ways, and the reader should see which tests are just that. */
static bool is_canonical_test(const segment *seg, const recovered_guard *found, test_list tests,
                              unsigned index)
{
    term others = term_truth(seg->store, true), holds = tests.at[index].holds;
    const term_list variables = term_variables(holds);
    if (!list_has(variables, found->fields.word[FIELD_RIP]) &&
        !list_has(variables, found->fields.word[FIELD_RCX]))
        return false;
    for (unsigned i = 0; i < tests.count; i++)
        others = i == index ? others : term_and(others, tests.at[i].holds);
    term canonical = machine_canonical(&seg->cpu, found->fields.word[FIELD_RIP]);
    term differs = term_ite(canonical, term_not(holds), holds);
    return solver_decide(seg->worker->prover, term_and(others, differs), NULL) == ANSWER_UNSATISFIABLE &&
           solver_decide(seg->worker->prover, term_and(others, term_not(canonical)), NULL) ==
               ANSWER_SATISFIABLE;
}

void guard_record(node *route_element, node *entry_element, segment *seg, const exit_paths *paths)
{
    const recovered_guard *found = guard_of(seg, paths);
    node *element = node_add(route_element, "admitted-when");
    const test_list tests = split(seg, paths, found);
    g_autoptr(GString) whole = g_string_new(tests.count ? "" : "1");
    for (unsigned i = 0; i < tests.count; i++) {
        const guard_test *each = &tests.at[i];
        const char *text = is_canonical_test(seg, found, tests, i)
                               ? "canonical(rip)"
                               : test_text(seg, paths, found, each->holds);
        const bool is_loose = tests.count > 1 && (strstr(text, "||") || strchr(text, '?'));
        g_string_append_printf(whole, is_loose ? "%s(%s)" : "%s%s", i ? " && " : "", text);
        node *test = node_add_text(element, "test", "%s", text);
        place_record(seg->target, test,
                     each->tester ? each->tester->at->address : parting_of(seg, paths, each->holds), true);
        if (!each->tester)
            continue;
        g_autofree char *instruction_at = instruction_text(each->tester->at->decoded);
        node_set(test, "instruction", instruction_at);
        if (node_find(entry_element, "decision", "address", node_get(test, "address")))
            continue;
        node *decision = node_add(entry_element, "decision");
        place_record(seg->target, decision, each->tester->at->address, true);
        node_set(decision, "instruction", instruction_at);
        node_set(decision, "when", text);
    }
    node_set(element, "expression", whole->str);
}
