/* fast-path: every ordinary frame leaves by SYSRET under some setting of the features and other state.
 *
 * Settings are collected until they serve every caller. The search only proposes them: what is discharged is
 * that no ordinary caller is left whom none of them serves. */
#include "check/obligations/fast_path.h"

#include "check/obligations/violation.h"
#include "smt/term/rewrite.h"

enum { SETTING_LIMIT = 64 };
static const uint64_t LAST_USER_PAGE = (UINT64_C(1) << 47) - 4096;

typedef struct {
    GHashTable *of_caller;
    bool fixes_caller; /* or else everything but the caller */
    model *values;
} fixing;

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
        const term_list variables = term_variables(seg->user.word[each]);
        for (unsigned i = 0; i < variables.count; i++)
            g_hash_table_add(all, (void *)variables.at[i]);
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

static void add_refused(const violation_search *search, term caller)
{
    const char *advice = "Loosen the guard's test that refuses it.";
    EACH(paths, search->seg->exits) {
        EACH(end, paths->states)
            violation_add(&(violation_search){search->seg, end->at, end, search->found}, caller,
                          "this ordinary frame leaves by IRET, whatever the features and other state",
                          advice);
    }
    if (search->seg->met_editor)
        violation_add_doubt(search, caller, "an ordinary frame reaches no exit before a callee edits it");
    else
        violation_add(search, caller,
                      "an ordinary frame reaches no exit, whatever the features and other state", advice);
}

static void seek_settings(const violation_search *search, term unserved, term fast)
{
    const segment *seg = search->seg;
    GHashTable *of_caller = caller_variables(seg);
    for (unsigned round = 0; round < SETTING_LIMIT; round++) {
        g_autoptr(model) caller = NULL;
        g_autoptr(model) setting = NULL;
        if (solver_decide(seg->worker->prover, unserved, &caller) != ANSWER_SATISFIABLE)
            break;
        const answer served =
            solver_decide(seg->worker->prover, fixed(fast, (fixing){of_caller, true, caller}), &setting);
        if (served == ANSWER_UNSATISFIABLE)
            add_refused(search, this_caller(seg, caller));
        if (served != ANSWER_SATISFIABLE)
            break;
        unserved = term_and(unserved, term_not(fixed(fast, (fixing){of_caller, false, setting})));
    }
    violation_add_doubt(
        search, unserved,
        "no few settings of the other state serve every ordinary frame, or the solver gave up");
}

static void of_entry(const violation_search *search)
{
    const segment *seg = search->seg;
    term fast = segment_truth(seg, false), ordinary = fast_path_ordinary(seg);
    EACH(paths, seg->exits) {
        fast = paths->instruction == EXIT_IRETQ ? fast : term_or(fast, paths->taken);
        if (exit_is_sysexit(paths->instruction))
            ordinary = term_and(ordinary, suits_sysexit(seg, paths->instruction));
    }
    if (segment_decide(seg, ordinary) != ANSWER_SATISFIABLE)
        violation_add_doubt(search, segment_truth(seg, true),
                            "no ordinary frame was found that meets the assumptions");
    seek_settings(search, term_and(ordinary, seg->facts), term_and(fast, seg->facts));
}

static bool applies(segment *seg)
{
    return entry_is_fast(seg->entry);
}

const obligation_definition FAST_PATH = {
    .applies = applies, .of_entry = of_entry, .frames = OF_UNTOUCHED_FRAME};
