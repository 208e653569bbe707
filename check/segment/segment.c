#include "check/segment/segment.h"

event *segment_note(segment *seg, const state *now, note which, term when)
{
    term path = when ? term_and(now->path, when) : now->path;
    event *logged = term_is_false(path) ? NULL : executor_log(&seg->explored, EVENT_NOTE, path);
    if (logged)
        logged->code = which;
    return logged;
}

bool event_is_note(const event *each, note which)
{
    return each->kind == EVENT_NOTE && each->code == which;
}

term segment_noted(const segment *seg, note which, const void *detail)
{
    term any = segment_truth(seg, false);
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, which) && each->detail == detail)
            any = term_or(any, each->path);
    }
    return any;
}

term segment_variable(const segment *seg, unsigned width, const char *name, taint source)
{
    return term_variable(seg->store, width, name, source);
}

term segment_word(const segment *seg, uint64_t value)
{
    return term_constant(seg->store, 64, value);
}

term segment_truth(const segment *seg, bool value)
{
    return term_truth(seg->store, value);
}

static const char *switch_name(const check_target *target, arena *pool, const patch_switch *selector)
{
    const char *name = selector->is_feature
                           ? g_hash_table_lookup(target->feature_names, GSIZE_TO_POINTER(selector->number))
                           : NULL;
    if (name)
        return name;
    if (!selector->is_feature)
        return selector->name ? selector->name : arena_printf(pool, "branch_%" PRIx64, selector->number);
    if (selector->name)
        return arena_adopt(pool, g_ascii_strup(selector->name, -1), g_free);
    return arena_printf(pool, "FEATURE_%" PRIu64 "_%" PRIu64, selector->number / 32, selector->number % 32);
}

term segment_switch(segment *seg, const patch_switch *selector, bool in_code)
{
    EACH(each, seg->features) {
        if (each->selector.number == selector->number && each->selector.is_feature == selector->is_feature) {
            each->in_code |= in_code;
            return each->value;
        }
    }
    const char *name = switch_name(seg->target, seg->pool, selector);
    term value = selector->is_feature ? segment_variable(seg, 0, name, TAINT_MACHINE)
                                      : term_local_truth(seg->store, name, TAINT_MACHINE);
    return list_add(seg->pool, &seg->features, {*selector, value, name, in_code})->value;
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
    list_include(seg->pool, &seg->premises, head);
}

bool segment_applies(const segment *seg, word_list entries)
{
    return !entries || (!seg->entry->cut_layout && entry_matches(seg->entry, entries));
}

taint segment_users_taints(const segment *seg)
{
    return TAINT_USER | TAINT_FRAME | (seg->swaps_gs ? TAINT_USER_GS : 0);
}

taint segment_doubtful_taints(const segment *seg)
{
    return segment_users_taints(seg) | (seg->entry->cut_layout ? TAINT_KERNEL : 0);
}

term segment_from_user(segment *seg, term pointer)
{
    term derived = taint_when(seg->space->sources, pointer, segment_users_taints(seg));
    return term_is_false(derived) ? place_of(seg->space, pointer).where->user_controlled : derived;
}

void segment_assume(segment *seg, term fact)
{
    seg->facts = term_and(seg->facts, fact);
}

answer segment_decide(const segment *seg, term condition)
{
    return solver_decide_given(seg->worker->prover, condition, seg->facts);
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

void segment_free(segment *seg)
{
    if (!seg)
        return;
    g_clear_error(&seg->error);
    arena_free(seg->pool);
}

bool segment_is_ordinary(segment *seg, const state *now)
{
    return now->word[CPU_GS_BASE] == (seg->swaps_gs ? seg->kernel_gs : seg->user_gs) &&
           now->word[CPU_CR3] == now->word[GHOST_KERNEL_CR3] &&
           term_is_false(segment_from_user(seg, now->word[FIELD_RSP]));
}
