#include "check/infer/resumers.h"

#include "check/infer/census.h"
#include "check/infer/code_start.h"
#include "check/infer/live_flags.h"
#include "check/infer/refine.h"
#include "check/infer/resumed_frame.h"
#include "check/proof/sites.h"
#include "check/segment/frame_layout.h"

enum { CALLER_LIMIT = 8, LIFT_LIMIT = 2, OUTGOING_BUDGET = 20000 };

typedef struct {
    check_target *target;
    check_worker *worker;
    GHashTable *covered; /* the instructions that the entries lead to */
    saved_frame_list frames;
    bool calls_with_interrupts_off;
} search;

/* An entry with no exit may jump to its handler, which is not explored. */
static void cover(const search *work, uint64_t start)
{
    const cfg *graph = code_cfg(work->worker->text, start, !census_graph_exits(work->worker, start));
    for (unsigned i = 0; i < graph->count; i++) {
        if (!graph->order[i]->is_tail_call)
            g_hash_table_add(work->covered, GSIZE_TO_POINTER(graph->order[i]->address));
    }
}

static bool is_covered(const search *work, uint64_t address)
{
    return g_hash_table_contains(work->covered, GSIZE_TO_POINTER(address));
}

/* An entry whose frame is on its stack is followed into the callees that hold its exits. */
static void cover_outgoing(const search *work)
{
    EACH(each, work->frames) {
        const uint64_t start = work->target->entries.at[each->entry].address;
        if (each->layout.in_block || census_graph_exits(work->worker, start))
            continue;
        const census *seen = census_of(work->worker, start, OUTGOING_BUDGET);
        g_hash_table_add(work->covered, GSIZE_TO_POINTER(seen->fast_exit));
        g_hash_table_add(work->covered, GSIZE_TO_POINTER(seen->slow_exit));
    }
}

/* The functions, outside the entries' own code, that call or jump to this one. */
static address_list callers_of(const search *work, uint64_t function)
{
    arena *pool = work->target->pool;
    const jump_list jumps = scan_jumps_to_address(pool, work->target->kernel, function);
    address_list callers = {0};
    EACH(jump, jumps) {
        if (!is_covered(work, jump->from) &&
            code_function_entry(work->target->kernel, jump->from) != function)
            list_include(pool, &callers, code_function_entry(work->target->kernel, jump->from));
    }
    return callers;
}

static bool propose(const search *work, uint64_t function, address_list inner, entry_point *proposed)
{
    check_target *target = work->target;
    resumption *taken = ARENA_NEW(target->pool, resumption, 1);
    const saved_frame *saved =
        resumed_frame_guess(target, work->worker, function, inner, work->frames, taken);
    if (!saved)
        return false;
    const address_list callers = callers_of(work, function);
    EACH(caller, callers)
        taken->may_follow_sti |= sti_reaches_call(work->worker, *caller, function);
    taken->has_interrupts_off = work->calls_with_interrupts_off;
    /* Where entries return by themselves, this more likely starts a thread from a frame that was made for it.
     */
    taken->is_guess = !saved->layout.in_block;
    const entry_point *saver = &target->entries.at[saved->entry];
    *proposed =
        (entry_point){.name = target_locate(target, target->pool, function),
                      .address = function,
                      .rule = {.via = VIA_RESUME, .result = entry_is_call(saver) ? CHOICE_YES : CHOICE_NO},
                      .resumes = taken};
    return true;
}

/* The obligations that are not proved at its exits, as a set; all of them if it could not be followed. */
static unsigned failures_of(const search *work, const entry_point *entry)
{
    g_autoptr(entry_result) result = refine_entry(work->target, work->worker, entry);
    unsigned failed = result->error || !result->exits.count || !entry_is_finished(result) ? UINT_MAX : 0;
    EACH(owed, result->exits) {
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++)
            failed |= (unsigned)(verdict_overall(goal_verdict(&owed->obligations[each])) != VERDICT_PROVED)
                      << each;
    }
    return failed;
}

static unsigned lift(const search *work, entry_point entry, address_list inner, entry_list *chosen);

/* Appends their entries. Returns what those fail, or all if one cannot be followed. */
static unsigned lift_callers(const search *work, address_list callers, address_list inner, uint64_t callee,
                             entry_list *chosen)
{
    address_list entered = {0};
    EACH(each, inner)
        list_add(work->target->pool, &entered, *each);
    list_add(work->target->pool, &entered, callee);
    unsigned failed = callers.count > CALLER_LIMIT || inner.count == LIFT_LIMIT ? UINT_MAX : 0;
    for (unsigned i = 0; i < callers.count && failed != UINT_MAX; i++) {
        entry_point caller;
        failed |=
            propose(work, callers.at[i], entered, &caller) ? lift(work, caller, entered, chosen) : UINT_MAX;
    }
    return failed;
}

/* The guard, the CLI or the SWAPGS may be the callers'. Appends the entry, or else those of its callers if
 * they mend a failure or change the machine first. Returns the failures of what it appended. */
static unsigned lift(const search *work, entry_point entry, address_list inner, entry_list *chosen)
{
    resumption *taken = ARENA_NEW(work->target->pool, resumption, 1);
    *taken = *entry.resumes;
    entry.resumes = taken;
    const unsigned own = failures_of(work, &entry), before = chosen->count;
    const address_list callers = callers_of(work, entry.address);
    uint64_t meddler = 0;
    EACH(caller, callers)
        meddler = machine_changes_before_call(work->worker, *caller, entry.address) ? *caller : meddler;
    if (callers.count && (meddler || (own && !taken->is_guess && inner.count < LIFT_LIMIT))) {
        const unsigned theirs = lift_callers(work, callers, inner, entry.address, chosen);
        if (theirs != UINT_MAX && (meddler || own & ~theirs))
            return theirs;
        chosen->count = before;
        taken->is_guess |= theirs == UINT_MAX;
    }
    entry.meddler = meddler;
    list_add(work->target->pool, chosen, entry);
    return own;
}

static void add_resumer(const search *work, const entry_point *added)
{
    check_target *target = work->target;
    EACH(known, target->entries) {
        if (known->address == added->address)
            return;
    }
    list_add(target->pool, &target->entries, *added);
    list_add(target->pool, &target->inferred,
             {"entry", arena_printf(target->pool, "%s via resume, with a frame as %s saves it", added->name,
                                    added->resumes->saved_by)});
    EACH(each, work->frames) {
        entry_point *saver = &target->entries.at[each->entry];
        if (!each->layout.in_block || !layouts_equal(&each->layout, &added->resumes->layout))
            continue;
        saver->feeds_resumer = true;
        saver->is_resumed = !census_graph_exits(work->worker, saver->address);
    }
}

/* Those that hold an exit which no entry leads to. */
static address_list candidates_of(const search *work, site_list sites)
{
    address_list functions = {0};
    EACH(site, sites.exits) {
        if (!site->unmodelled && !site->doubt && !is_covered(work, site->address) &&
            !target_waiver_of_exit(work->target, site->address))
            list_include(work->target->pool, &functions,
                         code_function_entry(work->target->kernel, site->address));
    }
    return functions;
}

void resumers_find(check_target *target, check_worker *worker)
{
    if (image_family(target->kernel) || target->options->entries)
        return;
    search work = {target, worker, .covered = arena_table(target->pool, NULL, NULL)};
    EACH(entry, target->entries)
        cover(&work, entry->address);
    const site_list sites = sites_find(target->pool, target->kernel);
    if (!candidates_of(&work, sites).count)
        return;
    work.frames = saved_frames_of(target, worker);
    cover_outgoing(&work);
    const address_list functions = work.frames.count ? candidates_of(&work, sites) : (address_list){0};
    /* Any other IRETQ may be one that enables interrupts in the kernel. */
    work.calls_with_interrupts_off = target->undoes_sti && flags_are_never_popped(target);
    EACH(function, functions)
        work.calls_with_interrupts_off &= propose(&work, *function, (address_list){0}, &(entry_point){0});
    entry_list chosen = {0};
    EACH(function, functions) {
        entry_point proposed;
        if (propose(&work, *function, (address_list){0}, &proposed))
            lift(&work, proposed, (address_list){0}, &chosen);
    }
    EACH(each, chosen)
        add_resumer(&work, each);
}
