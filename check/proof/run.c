#include "check/proof/run.h"

#include "check/obligations/no_pending_work.h"
#include "check/proof/entry_state.h"
#include "check/proof/monitor.h"
#include "check/segment/exit_paths.h"
#include "exec/symbolic/transfer.h"

enum { DEFAULT_MAX_STEPS = 200000, PROBE_MAX_STEPS = 20000, FEW_QUESTIONS = 8, MANY_QUESTIONS = 2048 };

static void execute_unwaived(segment *seg)
{
    state *now = state_copy(seg->space, seg->initial);
    seg->explored.at = code_cfg(seg->worker->text, seg->entry->address, false)->order[0];
    EACH(each, seg->target->rules->waivers) {
        if (each->features)
            segment_rely_on(seg, &each->head);
    }
    for (unsigned i = 0; i < seg->target->absent.count && !entry_is_fragment(seg->entry); i++) {
        const patch_switch selector = {.is_feature = true, .number = seg->target->absent.at[i]};
        path_end(&seg->explored, now, segment_switch(seg, &selector, false), END_WAIVED, NULL);
    }
    (seg->entry->is_function ? execute_call : execute)(&seg->explored, now, seg->entry->address);
}

static segment *run_once(const check_target *target, check_worker *worker, const entry_point *entry,
                         segment_mode mode, advisor advice)
{
    arena *pool = arena_new();
    segment *seg = ARENA_NEW(pool, segment, 1);
    *seg = (segment){
        .target = target, .worker = worker, .entry = entry, .mode = mode, .advice = advice, .pool = pool};
    seg->store = arena_adopt(pool, term_store_new(), (GDestroyNotify)term_store_free);
    seg->space = space_new(pool, target->kernel, seg->store);
    seg->space->prover = worker->prover;
    /* A large image's entries index no array of their own, and its questions are slow. */
    seg->space->questions_left = mode == SEGMENT_PROBE ? 0
                                 : target->is_large    ? FEW_QUESTIONS
                                                       : MANY_QUESTIONS;
    seg->space->image_stores = target->stores;
    seg->selectors_read = arena_table(pool, NULL, NULL);
    seg->stack_tops = arena_table(pool, NULL, NULL);
    seg->facts = seg->certain = segment_truth(seg, true);
    const uint64_t max_steps = target->options->max_steps ? target->options->max_steps : DEFAULT_MAX_STEPS;
    seg->explored = (executor){
        .text = worker->text,
        .space = seg->space,
        .prover = worker->prover,
        .monitor = monitor_of(seg),
        .max_steps = mode == SEGMENT_PROBE ? PROBE_MAX_STEPS : max_steps,
        .guesses = mode == SEGMENT_PROBE,
        .passes_cr4 = target->toggles_smap,
    };
    seg->initial = entry_state(seg);
    if (entry->is_fred) /* Its dispatcher has dozens of cases, and their tests must come first. */
        term_begin_layer(seg->store);
    if (!seg->error)
        execute_unwaived(seg);
    return seg;
}

segment *segment_run(const check_target *target, check_worker *worker, const entry_point *entry,
                     segment_mode mode, advisor advice)
{
    segment *seg = run_once(target, worker, entry, mode, advice);
    while (seg->explored.stale && !seg->error && !solver_out_of_time(worker->prover)) {
        segment_free(seg);
        seg = run_once(target, worker, entry, mode, advice);
    }
    if (!seg->error && mode != SEGMENT_PROBE)
        exit_paths_gather(seg);
    seg->work_mask |= seg->work_mask && !target->ignores_work_loop ? work_bits_acted_on(seg) : 0;
    return seg;
}
