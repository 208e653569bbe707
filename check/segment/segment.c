#include "check/segment/segment.h"

#include "check/proof/entry_state.h"
#include "check/proof/monitor.h"
#include "check/segment/formula.h"

enum { DEFAULT_MAX_STEPS = 200000, PROBE_MAX_STEPS = 20000 };

const event *segment_event(const segment *seg, guint index)
{
    return (const event *)(void *)seg->explored.log->data + index;
}

term segment_variable(const segment *seg, unsigned width, const char *name, taint source)
{
    return term_variable(seg->store, width, name, source);
}

term segment_word(const segment *seg, uint64_t value)
{
    return term_constant(seg->store, 64, value);
}

term segment_switch(segment *seg, const patch_switch *selector, bool in_code)
{
    feature *found = NULL;
    for (guint i = 0; i < seg->features->len && !found; i++) {
        feature *each = seg->features->pdata[i];
        if (each->selector.number == selector->number && each->selector.is_feature == selector->is_feature)
            found = each;
    }
    if (!found) {
        found = ARENA_NEW(seg->pool, feature, 1);
        found->selector = *selector;
        found->name = switch_name(seg->target, seg->pool, selector);
        found->value = segment_variable(seg, 0, found->name, TAINT_MACHINE);
        g_ptr_array_add(seg->features, found);
    }
    found->in_code |= in_code;
    return found->value;
}

frame segment_reference(const state *now)
{
    frame fields;
    for (field each = 0; each < FIELD_COUNT; each++)
        fields.word[each] = now->word[GHOST_REFERENCE + each];
    return fields;
}

void segment_rely_on(segment *seg, const heading *head)
{
    if (!g_ptr_array_find(seg->premises, head, NULL))
        g_ptr_array_add(seg->premises, (void *)head);
}

bool segment_applies(const segment *seg, word_list entries)
{
    return !entries || profile_matches(entries, seg->entry->name);
}

void segment_assume(segment *seg, term path, const frame *fields)
{
    const GPtrArray *all = seg->target->rules->assumptions;
    for (guint i = 0; i < all->len; i++) {
        const named_value *stated = all->pdata[i];
        if (seg->entry->from_kernel && !stated->entries)
            continue;
        term holds = segment_applies(seg, stated->entries)
                         ? formula_holds(seg, &stated->head, stated->value, NULL, fields)
                         : NULL;
        if (holds && !term_is_true(holds)) {
            seg->facts = term_and(seg->facts, term_implies(path, holds));
            segment_rely_on(seg, &stated->head);
        }
    }
}

answer segment_decide(const segment *seg, term condition)
{
    return solver_decide(seg->worker->prover, term_and(condition, seg->facts), NULL);
}

static term leaf_is(term value, term wanted, GHashTable *done)
{
    if (value == wanted || value->op != OP_ITE)
        return term_truth(value->store, value == wanted);
    term result = g_hash_table_lookup(done, value);
    if (!result) {
        result = term_ite(value->operand[0], leaf_is(value->operand[1], wanted, done),
                          leaf_is(value->operand[2], wanted, done));
        g_hash_table_insert(done, (void *)value, (void *)result);
    }
    return result;
}

term segment_is(term value, term wanted)
{
    g_autoptr(GHashTable) done = value->op == OP_ITE ? g_hash_table_new(NULL, NULL) : NULL;
    return leaf_is(value, wanted, done);
}

static segment *run_once(const check_target *target, check_worker *worker, const entry_point *entry,
                         segment_mode mode, refinement *entered)
{
    arena *pool = arena_new();
    segment *seg = ARENA_NEW(pool, segment, 1);
    *seg = (segment){
        .target = target, .worker = worker, .entry = entry, .mode = mode, .entered = entered, .pool = pool};
    seg->store = arena_adopt(pool, term_store_new(), (GDestroyNotify)term_store_free);
    seg->space = space_new(pool, target->kernel, seg->store);
    seg->space->prover = worker->prover;
    seg->facts = term_truth(seg->store, true);
    seg->features = arena_pointers(pool);
    seg->outputs = arena_table(pool, NULL, NULL);
    seg->treatments = arena_table(pool, g_str_hash, g_str_equal);
    seg->outgoing = arena_pointers(pool);
    seg->borrowers = arena_pointers(pool);
    seg->premises = arena_pointers(pool);
    const uint64_t max_steps = target->options->max_steps ? target->options->max_steps : DEFAULT_MAX_STEPS;
    seg->explored = (executor){
        .text = worker->text,
        .space = seg->space,
        .prover = worker->prover,
        .monitor = monitor_monitor(seg),
        .max_steps = mode == SEGMENT_PROBE ? PROBE_MAX_STEPS : max_steps,
        .guesses = mode == SEGMENT_PROBE,
        .log = arena_array(pool, sizeof(event)),
    };
    seg->initial = entry_state(seg);
    if (!seg->error)
        execute(&seg->explored, state_copy(seg->space, seg->initial), entry->address);
    return seg;
}

segment *segment_run(const check_target *target, check_worker *worker, const entry_point *entry,
                     segment_mode mode, refinement *entered)
{
    segment *seg = run_once(target, worker, entry, mode, entered);
    while (seg->explored.stale && !seg->error) {
        segment_free(seg);
        seg = run_once(target, worker, entry, mode, entered);
    }
    return seg;
}

void segment_free(segment *seg)
{
    if (!seg)
        return;
    g_clear_error(&seg->error);
    arena_free(seg->pool);
}
