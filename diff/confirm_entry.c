#include "diff/confirm_entry.h"

bool is_entry_example(const node *element)
{
    return node_get(element, "from") && !node_get(element, "instruction");
}

platform entry_platform(const node *element, emulator which)
{
    const platform wide = {which, .la57 = node_has(element, "va-bits", "57")};
    return platform_exists(wide) ? wide : (platform){.which = which};
}

static const char *state_found(arena *pool, const kernel_run *run, const run_state *end)
{
    if (run->request.watch)
        return arena_printf(pool, "the slot held %#" PRIx64, end->watched);
    return arena_printf(pool,
                        "the path ended with rflags = %#" PRIx64 ", rsp = %#" PRIx64 ", gs-base = %#" PRIx64
                        ", cr3 = %#" PRIx64,
                        end->state.rflags, end->state.general[FIELD_RSP], end->gs_base, end->cr3);
}

static example_class classify(arena *pool, const kernel_run *run, const run_result *ran)
{
    if (ran->ending != RUN_REACHED_EXIT)
        return (example_class){ran->ending == RUN_STRAYED ? REPLAY_CONTRADICTED : REPLAY_CANNOT_SHOW,
                               run_ending_text(pool, ran)};
    const char *surprise = run_surprise(pool, run, ran);
    return surprise ? (example_class){REPLAY_CONTRADICTED, surprise}
                    : (example_class){REPLAY_CONFIRMED, state_found(pool, run, &ran->end)};
}

bool confirm_entry(arena *pool, emulator which, const node *element, example_class *decided, GError **error)
{
    const node *stated = node_child(element, "run");
    const char *no_run = node_get(element, "no-run");
    *decided = (example_class){REPLAY_CANNOT_SHOW, no_run ? no_run : "the report has no run of the path"};
    kernel_run *run = stated ? run_read(pool, stated, error) : NULL;
    if (!run)
        return !stated;
    const platform where = entry_platform(element, which);
    decided->note = run_obstacle(run, where);
    if (decided->note)
        return true;
    run->request.stops_short = true;
    GPtrArray *runs = arena_pointers(pool);
    g_ptr_array_add(runs, run);
    g_autofree run_result *ran = runs_perform(where, runs, error);
    if (ran)
        *decided = classify(pool, run, ran);
    return ran;
}
