#include "check/infer/returned_frame.h"

#include "check/infer/call_plan.h"
#include "check/infer/entry_hints.h"
#include "check/proof/run.h"
#include "smt/term/rewrite.h"

typedef struct {
    term argument;
    GHashTable *seen;
    bool gives_it, gives_other;
} results;

/* Anything may be another thread's frame, but for a null pointer and what is worked out from the argument. */
static void sort_results(results *all, term value)
{
    if (!g_hash_table_add(all->seen, (void *)value))
        return;
    if (value->op == OP_ITE) {
        sort_results(all, value->operand[1]);
        sort_results(all, value->operand[2]);
    } else if (value == all->argument) {
        all->gives_it = true;
    } else {
        const term_list variables = term_variables(value);
        all->gives_other |= list_has(variables, all->argument) || value == term_like(value, 0);
    }
}

static bool returns_argument(const segment *caller, uint64_t function)
{
    const entry_point entry = {
        .name = "", .address = function, .rule.via = VIA_RESUME, .from_kernel = true, .is_function = true};
    address_list itself = {&function, 1, 1};
    g_autoptr(segment) seg =
        segment_run(caller->target, caller->worker, &entry, SEGMENT_UNTOUCHED, call_enterer(&itself));
    results all = {seg->initial->word[FIELD_RDI], .seen = arena_table(seg->pool, NULL, NULL)};
    SEGMENT_EACH(each, seg) {
        if (event_ends(each, END_AT_CUT))
            sort_results(&all, each->snapshot->word[FIELD_RAX]);
    }
    return all.gives_it && !all.gives_other;
}

/* From kernel mode the handler may return a user's frame, which only a run from user mode speaks of. */
static bool is_called_from_user(const segment *seg, uint64_t call)
{
    entry_point entry = *seg->entry;
    entry.from_kernel = false;
    g_autoptr(segment) run =
        segment_run(seg->target, seg->worker, &entry, SEGMENT_TO_HANDLER, call_planner(NULL));
    SEGMENT_EACH(each, run) {
        if (event_is_note(each, NOTE_HANDOVER) && each->at->address == call)
            return segment_decide(run, each->path) == ANSWER_SATISFIABLE;
    }
    return false;
}

bool handlers_return_frames(const segment *seg)
{
    unsigned count = 0;
    EACH(call, seg->summaries) {
        if (!result_becomes_stack(code_cfg(seg->worker->text, call->from, false)->order[0]))
            continue;
        if (!call->target || !returns_argument(seg, call->target) ||
            (seg->entry->from_kernel && !is_called_from_user(seg, call->from)))
            return false;
        count++;
    }
    return count;
}
