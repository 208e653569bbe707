#include "review/fast_frames.h"

#include "smt/term/rewrite.h"

typedef struct {
    term_store *store;
    const segment *seg;   /* when leaving a segment */
    GHashTable *features; /* when meeting the other build */
    bool frees_addresses;
} move;

/* The vendor counts as one. A static branch does not: the kernel turns it on and off as it runs. */
static bool is_feature(const segment *seg, term atom)
{
    EACH(each, seg->features) {
        if (each->value->operand[0] == atom)
            return each->selector.is_feature;
    }
    return atom == seg->cpu.amd->operand[0];
}

static term leave_segment(term original, void *context)
{
    const move *how = context;
    if (how->frees_addresses && term_is_constant(original) && original->width == 64 &&
        taint_is_image_address(how->seg->space->sources, original->value))
        return term_variable(how->store, 64, "address", TAG_STATE);
    if (original->op != OP_VARIABLE)
        return NULL;
    return term_variable(how->store, original->width, original->name,
                         is_feature(how->seg, original) ? TAG_FEATURE : TAG_STATE);
}

static term meet(term original, void *context)
{
    const move *how = context;
    if (original->op != OP_VARIABLE)
        return NULL;
    term known = original->tags == TAG_FEATURE ? g_hash_table_lookup(how->features, original->name) : NULL;
    term value = known ? known : term_variable(how->store, original->width, original->name, original->tags);
    if (original->tags == TAG_FEATURE)
        g_hash_table_insert(how->features, (void *)original->name, (void *)value);
    return value;
}

static void append_rewritten(GArray *exit_states, rewriter *pass, fast_exit_state end)
{
    end.path = rewrite(pass, end.path);
    for (field each = 0; each < FIELD_COUNT; each++)
        end.saved.word[each] = end.saved.word[each] ? rewrite(pass, end.saved.word[each]) : NULL;
    g_array_append_val(exit_states, end);
}

static term allowed_machines(const segment *seg)
{
    term allowed = seg->facts;
    const term_list atoms = term_atoms(allowed);
    for (unsigned i = atoms.count; i-- > 0;) {
        if (!is_feature(seg, atoms.at[i]))
            allowed = term_or(term_assuming(allowed, atoms.at[i], true),
                              term_assuming(allowed, atoms.at[i], false));
    }
    return allowed;
}

fast_frames *fast_frames_new(const segment *seg, bool frees_addresses)
{
    fast_frames *own = g_new(fast_frames, 1);
    own->frees_addresses = frees_addresses;
    own->store = term_store_new();
    own->exit_states = g_array_new(FALSE, FALSE, sizeof(fast_exit_state));
    g_autoptr(rewriter) pass =
        rewriter_new(own->store, leave_segment, &(move){own->store, seg, NULL, own->frees_addresses});
    own->machines = rewrite(pass, allowed_machines(seg));
    return own;
}

void fast_frames_add(fast_frames *own, const segment *seg, term when, const exit_state *end)
{
    const state *last = end ? end->at->snapshot : NULL;
    fast_exit_state added = {end ? end->leaving.instruction : EXIT_SYSRETQ, when,
                             last ? segment_reference(last) : seg->user};
    const field_set unsaved = last && last->layout ? last->layout->unsaved : 0;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (each == FIELD_RAX || unsaved & FIELD_BIT(each))
            added.saved.word[each] = NULL;
    }
    g_autoptr(rewriter) pass =
        rewriter_new(own->store, leave_segment, &(move){own->store, seg, NULL, own->frees_addresses});
    append_rewritten(own->exit_states, pass, added);
}

fast_frames *fast_frames_of(segment *seg)
{
    fast_frames *own = fast_frames_new(seg, false);
    EACH(paths, seg->exits) {
        EACH(end, paths->states) {
            if (end->leaving.instruction != EXIT_IRETQ)
                fast_frames_add(own, seg, term_and(end->at->path, allowed_machines(seg)), end);
        }
    }
    return own;
}

void fast_frames_free(fast_frames *own)
{
    g_array_unref(own->exit_states);
    term_store_free(own->store);
    g_free(own);
}

term fast_frames_move(const fast_frames *own, term_store *store, GHashTable *features, GArray *exit_states)
{
    move how = {.store = store, .features = features};
    g_autoptr(rewriter) pass = rewriter_new(store, meet, &how);
    for (guint i = 0; i < own->exit_states->len; i++)
        append_rewritten(exit_states, pass, g_array_index(own->exit_states, fast_exit_state, i));
    return rewrite(pass, own->machines);
}

/* `partners` pairs the terms that have been found alike, in both directions. */
static bool are_alike(term ours, term theirs, GHashTable *partners)
{
    if (!ours || !theirs)
        return ours == theirs;
    if (g_hash_table_contains(partners, ours) || g_hash_table_contains(partners, theirs))
        return g_hash_table_lookup(partners, ours) == theirs;
    if (ours->op != theirs->op || ours->width != theirs->width || ours->tags != theirs->tags ||
        ours->value != theirs->value)
        return false;
    if (ours->op == OP_VARIABLE && ours->tags == TAG_FEATURE && !g_str_equal(ours->name, theirs->name))
        return false;
    g_hash_table_insert(partners, (void *)ours, (void *)theirs);
    g_hash_table_insert(partners, (void *)theirs, (void *)ours);
    bool alike = true;
    for (unsigned i = 0; i < G_N_ELEMENTS(ours->operand) && alike; i++)
        alike = are_alike(ours->operand[i], theirs->operand[i], partners);
    return alike;
}

bool fast_frames_alike(const fast_frames *ours, const fast_frames *theirs)
{
    g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);
    bool alike = ours->exit_states->len == theirs->exit_states->len &&
                 are_alike(ours->machines, theirs->machines, partners);
    for (guint i = 0; i < ours->exit_states->len && alike; i++) {
        const fast_exit_state *a = &g_array_index(ours->exit_states, fast_exit_state, i),
                              *b = &g_array_index(theirs->exit_states, fast_exit_state, i);
        alike = are_alike(a->path, b->path, partners);
        for (field each = 0; each < FIELD_COUNT && alike; each++)
            alike = are_alike(a->saved.word[each], b->saved.word[each], partners);
    }
    return alike;
}
