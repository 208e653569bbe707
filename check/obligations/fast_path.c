/* "For all callers, for some setting" is decided by collecting settings until they serve every caller. */
#include "check/obligations/fast_path.h"

#include "smt/term/rewrite.h"

enum { SETTING_LIMIT = 64 };
static const uint64_t LAST_USER_PAGE = (UINT64_C(1) << 47) - 4096;

typedef struct {
    GHashTable *of_caller;
    bool fixes_caller; /* or else everything but the caller */
    model *values;
} fixing;

static void add_fast_exit(GPtrArray *found, const vertex *at)
{
    if (at->decoded && at->decoded->flow == FLOW_EXIT && at->decoded->exit != EXIT_IRETQ &&
        !g_ptr_array_find(found, at, NULL))
        g_ptr_array_add(found, (void *)at);
}

GPtrArray *fast_exits(const segment *seg)
{
    GPtrArray *found = arena_pointers(seg->pool);
    const cfg *graph = code_cfg(seg->worker->text, seg->entry->address, false);
    for (unsigned i = 0; i < graph->count; i++)
        add_fast_exit(found, graph->order[i]);
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_EXIT)
            add_fast_exit(found, each->at);
    }
    return found;
}

term fast_path_ordinary(const segment *seg)
{
    const uint64_t tested = FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_IF) | UINT64_C(3) << FLAG_IOPL;
    term flags = term_is(term_with(OP_AND, seg->user.word[FIELD_RFLAGS], tested), FLAG_MASK(FLAG_IF));
    return term_and(flags, term_below(seg->user.word[FIELD_RIP], segment_word(seg, LAST_USER_PAGE)));
}

/* SYSEXIT cannot serve a caller with VIF or VIP, which POPF leaves alone, nor one with just any RSP. */
static term suits_sysexit(const segment *seg, exit_instruction exit)
{
    const uint64_t bound = exit_is_32_bit(exit) ? UINT64_C(1) << 32 : LAST_USER_PAGE;
    const uint64_t virtual_flags = FLAG_MASK(FLAG_VIF) | FLAG_MASK(FLAG_VIP);
    return term_and(term_is(term_with(OP_AND, seg->user.word[FIELD_RFLAGS], virtual_flags), 0),
                    term_below(seg->user.word[FIELD_RSP], segment_word(seg, bound)));
}

static term fix(term original, void *context)
{
    const fixing *how = context;
    if (original->op != OP_VARIABLE || g_hash_table_contains(how->of_caller, original) != how->fixes_caller)
        return NULL;
    const uint64_t value = model_value(how->values, original);
    return original->width ? term_like(original, value) : term_truth(original->store, value);
}

static term fixed(term formula_of_both, fixing how)
{
    g_autoptr(rewriter) pass = rewriter_new(formula_of_both->store, fix, &how);
    return rewrite(pass, formula_of_both);
}

/* The call's number is not among them: a kernel may keep IRET for calls such as sigreturn. */
static GHashTable *caller_variables(const segment *seg)
{
    GHashTable *all = arena_table(seg->pool, NULL, NULL);
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT; each++) {
        g_autoptr(GPtrArray) variables = term_variables(seg->user.word[each]);
        for (guint i = 0; i < variables->len; i++)
            g_hash_table_add(all, variables->pdata[i]);
    }
    return all;
}

static term this_caller(const segment *seg, model *values)
{
    term same = term_truth(seg->store, true);
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT; each++)
        same = term_and(same, term_is(seg->user.word[each], model_value(values, seg->user.word[each])));
    return same;
}

answer fast_path_decide(segment *seg, const GPtrArray *routes, term *refused)
{
    term fast = term_truth(seg->store, false), ordinary = fast_path_ordinary(seg);
    for (guint i = 0; i < routes->len; i++) {
        const exit_paths *way = routes->pdata[i];
        fast = way->instruction == EXIT_IRETQ ? fast : term_or(fast, way->taken);
        if (exit_is_sysexit(way->instruction))
            ordinary = term_and(ordinary, suits_sysexit(seg, way->instruction));
    }
    fast = term_and(fast, seg->facts);
    GHashTable *of_caller = caller_variables(seg);
    term unserved = term_and(ordinary, seg->facts);
    for (unsigned round = 0; round < SETTING_LIMIT; round++) {
        g_autoptr(model) caller = NULL;
        g_autoptr(model) setting = NULL;
        answer result = solver_decide(seg->worker->prover, unserved, &caller);
        if (result != ANSWER_SATISFIABLE)
            return result;
        result = solver_decide(seg->worker->prover, fixed(fast, (fixing){of_caller, true, caller}), &setting);
        if (result == ANSWER_UNSATISFIABLE)
            *refused = this_caller(seg, caller);
        if (result != ANSWER_SATISFIABLE)
            return result == ANSWER_UNKNOWN ? result : ANSWER_SATISFIABLE;
        unserved = term_and(unserved, term_not(fixed(fast, (fixing){of_caller, false, setting})));
    }
    return ANSWER_UNKNOWN;
}
