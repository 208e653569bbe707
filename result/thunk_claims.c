#include "result/thunk_claims.h"

#include "check/proof/thunks.h"
#include "result/standing.h"

static const premise CALL_DEPTH = {
    "call-depth-thunks",
    "call depth tracking adds nothing to a call but an update of its own counter and the arithmetic flags",
    "direct calls, on machines that track call depth",
    "Boot puts one shift of a per-CPU counter before each function. Its template was not found; --map may "
    "supply the symbols."};

static const char *but_for(arena *pool, const thunk_effects *effects)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *const parts[] = {effects->changes_flags ? "the arithmetic flags" : NULL,
                                 effects->counters.count ? "the count of calls" : NULL,
                                 effects->uses_stack ? "the words below RSP" : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append_printf(text, "%s%s",
                                   text->len ? ", " : ", but for what its sites leave free: ", parts[i]);
    }
    return arena_printf(pool, "%s", text->str);
}

static void claim(node *report, const char *id, const char *text, const char *rest)
{
    node *element = node_add_text(report, "proved-claim", "%s%s", text, rest);
    node_set(element, "id", id);
    node_set(element, "source", "image");
}

static void record_returns(node *report, const check_target *target)
{
    const thunk_proof *proof = target->thunks;
    g_autoptr(GString) names = g_string_new(NULL);
    EACH(address, proof->returns)
        g_string_append_printf(names, "%s%s", names->len ? " " : "",
                               target_locate(target, target->pool, *address));
    if (!proof->has_every_return)
        premise_record(
            report,
            &(premise){
                "return-thunks",
                arena_printf(
                    target->pool,
                    "any return thunk that boot selects acts as RET, or is one of these, which were run: %s",
                    names->len ? names->str : "none"),
                "the returns of the functions that are entered",
                "The variable that holds the choice was not found, or not all that is stored in it. "
                "The thunks differ only in how they steer speculation."},
            "image");
    else if (!proof->fault)
        claim(
            report, "return-thunks",
            arena_printf(target->pool, "each return thunk that boot can select (%s) acts as RET", names->str),
            but_for(target->pool, &proof->of_return));
}

void thunk_claims_record(node *report, const check_target *target)
{
    const thunk_set *all = patch_thunks(target->kernel);
    const thunk_proof *proof = target->thunks;
    if (all->has_return_sites)
        record_returns(report, target);
    if (proof->has_indirect && !proof->fault)
        claim(report, "indirect-thunks", "every form of each retpoline acts as the indirect branch",
              but_for(target->pool, &proof->of_indirect));
    if (all->tracks_calls && !all->call_template)
        premise_record(report, &CALL_DEPTH, "image");
    else if (all->tracks_calls && !proof->fault)
        claim(report, CALL_DEPTH.id, "the code that boot copies before each function changes nothing",
              but_for(target->pool, &proof->of_call));
}
