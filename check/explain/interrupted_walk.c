#include "check/explain/interrupted_walk.h"

#include "check/explain/staging.h"
#include "check/obligations/violation.h"
#include "check/proof/run.h"
#include "spec/x86/ordinary.h"

enum { WALK_LIMIT = 3 };

typedef struct {
    arena *pool;
    segment *seg;
    const segment *arriving;
    model *values; /* of that one */
    interrupted_walk_list found;
} search;

static term holds_if(term condition, bool wanted)
{
    return wanted ? condition : term_not(condition);
}

static term in_class(segment *seg, const event *moment, const interruption *found)
{
    state *now = moment->snapshot;
    const taint users = seg->swaps_gs ? segment_users_taints(seg) | TAINT_USER_GS : 0;
    term by_gs =
        holds_if(taint_when(seg->space->sources, now->word[CPU_GS_BASE], users), found->gs != GS_KERNELS);
    term by_cr3 = holds_if(entry_state_lacks_cr3(seg, now), found->on_user_cr3);
    term by_stack =
        holds_if(segment_from_user(seg, now->word[FIELD_RSP]), found->stack.kind == STACK_OF_USER);
    return term_and(term_and(moment->path, by_gs), term_and(by_cr3, by_stack));
}

/* The event's fault may need the registers that its own example has. IRETQ is made to fault by a descriptor,
 * so the frame's selectors should be ones that it would take. */
static term_list wanted_at(const search *work, const event *moment)
{
    const segment *seg = work->seg, *arriving = work->arriving;
    const frame ordinary = ordinary_example(&seg->cpu, EXIT_IRETQ),
                saved = segment_reference(moment->snapshot);
    term_list wanted = {0};
    staging_want_machine(&wanted, seg, arriving, work->values);
    staging_want(&wanted, seg->user_gs, model_value(work->values, arriving->user_gs));
    if (arriving->user.word[FIELD_RSP]->tags & TAINT_USER && !arriving->entry->interrupts->faulting)
        staging_want(&wanted, moment->snapshot->word[FIELD_RSP],
                     model_value(work->values, arriving->user.word[FIELD_RSP]));
    staging_want_entry(&wanted, seg);
    for (size_t i = 0; i < IRET_WORD_COUNT && !seg->entry->from_kernel; i++)
        term_list_add(&wanted, term_equal(saved.word[IRET_WORDS[i]], ordinary.word[IRET_WORDS[i]]));
    if (!seg->entry->from_kernel) /* the same in the LDT */
        staging_want(&wanted, term_with(OP_OR, saved.word[FIELD_SS], 4), ordinary.word[FIELD_SS]->value | 4);
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        term held = moment->snapshot->word[each];
        if (each != FIELD_RSP && held->op == OP_VARIABLE && !space_is_pointer(seg->space, held))
            staging_want(&wanted, held, model_value(work->values, arriving->user.word[each]));
    }
    return wanted;
}

static void try_walk(search *work, const event *moment, const event *until, term when)
{
    segment *seg = work->seg;
    term condition = term_and(term_and(when, until->path), term_and(seg->facts, seg->certain));
    model *values = NULL;
    if (work->found.count == WALK_LIMIT ||
        solver_decide(seg->worker->prover, condition, &values) != ANSWER_SATISFIABLE)
        return;
    const walk *taken =
        staging_walk(work->pool, seg, NULL, until, condition, wanted_at(work, moment), 0, &values);
    arena_adopt(work->pool, values, (GDestroyNotify)model_free);
    if (taken)
        list_add(work->pool, &work->found, {seg, values, moment, taken, walk_index(taken, moment)});
}

interrupted_walk_list interrupted_walks(arena *pool, const situation *at, bool goes_on,
                                        const segment *arriving, model *values)
{
    segment *seg = segment_run(arriving->target, arriving->worker, at->entry,
                               at->entry->interrupts ? SEGMENT_UNTOUCHED : SEGMENT_ANY_FRAME,
                               (advisor){at->advice.plan_call, at->advice.context, NULL});
    search work = {pool, arena_adopt(pool, seg, (GDestroyNotify)segment_free), arriving, .values = values};
    if (seg->error || seg->entry->is_fred)
        return work.found;
    SEGMENT_EACH(moment, seg) {
        if (!event_is_note(moment, NOTE_MOMENT) || moment->at->address != at->address)
            continue;
        term when = in_class(seg, moment, &at->state);
        if (!goes_on && !work.found.count)
            try_walk(&work, moment, moment, when);
        for (unsigned i = 0; goes_on && i < seg->exits.count; i++) {
            EACH(end, seg->exits.at[i].states)
                try_walk(&work, moment, end->at, when);
        }
    }
    return work.found;
}
