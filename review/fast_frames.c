#include "review/fast_frames.h"

#include "smt/term/rewrite.h"

typedef struct {
    term_store *store;
    const trial *run;     /* when leaving a trial */
    GHashTable *features; /* when meeting the other build */
} move;

/* A static branch is no feature: the kernel turns it on and off as it runs. */
static bool is_feature(const trial *run, term atom)
{
    for (guint i = 0; i < run->features->len; i++) {
        const feature *each = run->features->pdata[i];
        if (each->value->operand[0] == atom)
            return each->selector.is_feature;
    }
    return false;
}

static term leave_trial(term original, void *context)
{
    const move *how = context;
    if (original->op != OP_VARIABLE)
        return NULL;
    return term_variable(how->store, original->width, original->name,
                         is_feature(how->run, original) ? TAG_FEATURE : TAG_STATE);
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

static void append_rewritten(GArray *endings, rewriter *pass, fast_ending end)
{
    end.path = rewrite(pass, end.path);
    for (field each = 0; each < FIELD_COUNT; each++)
        end.saved.word[each] = end.saved.word[each] ? rewrite(pass, end.saved.word[each]) : NULL;
    g_array_append_val(endings, end);
}

static term allowed_machines(const trial *run)
{
    term allowed = run->facts;
    g_autoptr(GPtrArray) atoms = term_atoms(allowed);
    for (guint i = atoms->len; i-- > 0;) {
        if (!is_feature(run, atoms->pdata[i]))
            allowed = term_or(term_assuming(allowed, atoms->pdata[i], true),
                              term_assuming(allowed, atoms->pdata[i], false));
    }
    return allowed;
}

static fast_ending ending_of(const trial *run, const ending *end, term machines)
{
    fast_ending own = {end->leaving.instruction, term_and(end->at->path, machines),
                       trial_reference(end->at->snapshot)};
    const field_set unsaved = end->at->snapshot->anchor ? run->shape.unsaved : 0;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (each == FIELD_RAX || unsaved & FIELD_BIT(each))
            own.saved.word[each] = NULL;
    }
    return own;
}

fast_frames *fast_frames_of(trial *run, const GPtrArray *routes)
{
    fast_frames *own = g_new(fast_frames, 1);
    own->store = term_store_new();
    own->endings = g_array_new(FALSE, FALSE, sizeof(fast_ending));
    move how = {.store = own->store, .run = run};
    g_autoptr(rewriter) pass = rewriter_new(own->store, leave_trial, &how);
    term machines = allowed_machines(run);
    own->machines = rewrite(pass, machines);
    for (guint i = 0; i < routes->len; i++) {
        ROUTE_EACH(end, (const route *)routes->pdata[i]) {
            if (end->leaving.instruction != EXIT_IRETQ)
                append_rewritten(own->endings, pass, ending_of(run, end, machines));
        }
    }
    return own;
}

void fast_frames_free(fast_frames *own)
{
    g_array_unref(own->endings);
    term_store_free(own->store);
    g_free(own);
}

term fast_frames_move(const fast_frames *own, term_store *store, GHashTable *features, GArray *endings)
{
    move how = {.store = store, .features = features};
    g_autoptr(rewriter) pass = rewriter_new(store, meet, &how);
    for (guint i = 0; i < own->endings->len; i++)
        append_rewritten(endings, pass, g_array_index(own->endings, fast_ending, i));
    return rewrite(pass, own->machines);
}
