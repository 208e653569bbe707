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

GPtrArray *fast_exits(const trial *run)
{
    GPtrArray *found = arena_pointers(run->pool);
    const graph *shape = code_graph(run->shop->text, run->way->address, false);
    for (unsigned i = 0; i < shape->count; i++)
        add_fast_exit(found, shape->order[i]);
    TRIAL_EACH(each, run) {
        if (each->kind == EVENT_EXIT)
            add_fast_exit(found, each->at);
    }
    return found;
}

term fast_path_ordinary(const trial *run)
{
    const uint64_t tested = FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_IF) | UINT64_C(3) << FLAG_IOPL;
    term flags = term_is(term_with(OP_AND, run->user.word[FIELD_RFLAGS], tested), FLAG_MASK(FLAG_IF));
    return term_and(flags, term_below(run->user.word[FIELD_RIP], trial_word(run, LAST_USER_PAGE)));
}

/* SYSEXIT cannot serve a caller with VIF or VIP, which POPF leaves alone, nor one with just any RSP. */
static term suits_sysexit(const trial *run, exit_instruction exit)
{
    const uint64_t bound = exit_is_32_bit(exit) ? UINT64_C(1) << 32 : LAST_USER_PAGE;
    const uint64_t virtual_flags = FLAG_MASK(FLAG_VIF) | FLAG_MASK(FLAG_VIP);
    return term_and(term_is(term_with(OP_AND, run->user.word[FIELD_RFLAGS], virtual_flags), 0),
                    term_below(run->user.word[FIELD_RSP], trial_word(run, bound)));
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
static GHashTable *caller_variables(const trial *run)
{
    GHashTable *all = arena_table(run->pool, NULL, NULL);
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT; each++) {
        g_autoptr(GPtrArray) variables = term_variables(run->user.word[each]);
        for (guint i = 0; i < variables->len; i++)
            g_hash_table_add(all, variables->pdata[i]);
    }
    return all;
}

static term this_caller(const trial *run, model *values)
{
    term same = term_truth(run->store, true);
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT; each++)
        same = term_and(same, term_is(run->user.word[each], model_value(values, run->user.word[each])));
    return same;
}

answer fast_path_decide(trial *run, const GPtrArray *routes, term *refused)
{
    term fast = term_truth(run->store, false), ordinary = fast_path_ordinary(run);
    for (guint i = 0; i < routes->len; i++) {
        const route *way = routes->pdata[i];
        fast = way->instruction == EXIT_IRETQ ? fast : term_or(fast, way->taken);
        if (exit_is_sysexit(way->instruction))
            ordinary = term_and(ordinary, suits_sysexit(run, way->instruction));
    }
    fast = term_and(fast, run->facts);
    GHashTable *of_caller = caller_variables(run);
    term unserved = term_and(ordinary, run->facts);
    for (unsigned round = 0; round < SETTING_LIMIT; round++) {
        g_autoptr(model) caller = NULL;
        g_autoptr(model) setting = NULL;
        answer result = solver_decide(run->shop->prover, unserved, &caller);
        if (result != ANSWER_SATISFIABLE)
            return result;
        result = solver_decide(run->shop->prover, fixed(fast, (fixing){of_caller, true, caller}), &setting);
        if (result == ANSWER_UNSATISFIABLE)
            *refused = this_caller(run, caller);
        if (result != ANSWER_SATISFIABLE)
            return result == ANSWER_UNKNOWN ? result : ANSWER_SATISFIABLE;
        unserved = term_and(unserved, term_not(fixed(fast, (fixing){of_caller, false, setting})));
    }
    return ANSWER_UNKNOWN;
}
