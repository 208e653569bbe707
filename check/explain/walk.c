#include "check/explain/walk.h"

#include "spec/x86/msr.h"

#include <string.h>

enum { ALL_REGISTERS = (1 << REGISTER_COUNT) - 1 };

typedef struct {
    arena *pool;
    const segment *seg;
    model *values;
    walk *taken;
    stride next; /* what is known of it before its step */
    unsigned summaries_seen;
} walker;

static stride *last_stride(const walker *work)
{
    return work->taken->strides.count ? &work->taken->strides.at[work->taken->strides.count - 1] : NULL;
}

static void note_state(walker *work, const state *now)
{
    work->next.latest = now;
    work->next.is_interruptible =
        model_value(work->values, now->word[CPU_IF]) && !model_value(work->values, now->word[CPU_STI_SHADOW]);
}

static void add_stride(walker *work, const event *step)
{
    work->next.at = step->at;
    work->next.step = step;
    list_add(work->pool, &work->taken->strides, work->next);
    work->next = (stride){.latest = work->next.latest,
                          .is_interruptible = model_value(work->values, work->next.latest->word[CPU_IF])};
    work->taken->whole.path = term_and(work->taken->whole.path, step->path);
}

static void add_access(walker *work, transaction made)
{
    if (!last_stride(work))
        return;
    list_add(work->pool, &last_stride(work)->accesses, made);
    list_add(work->pool, &work->taken->whole.transactions, made);
}

/* A register that the callee keeps is left as the emulator has it. */
static field_set changed_by_callee(walker *work, const event *after)
{
    while (work->summaries_seen < work->seg->summaries.count) {
        const summary *call = &work->seg->summaries.at[work->summaries_seen++];
        if (call->from != after->at->address || !model_value(work->values, call->before->path))
            continue;
        field_set changed = FIELD_BIT(FIELD_RSP);
        for (field each = 0; each < (field)REGISTER_COUNT; each++)
            changed |= call->before->word[each] == after->snapshot->word[each] ? 0 : FIELD_BIT(each);
        return changed;
    }
    return ALL_REGISTERS;
}

static bool reads_gs_base(const walker *work, const event *freed)
{
    const uint32_t msr = (uint32_t)model_value(work->values, freed->snapshot->word[FIELD_RCX]);
    return freed->at->decoded->mnemonic == ZYDIS_MNEMONIC_RDMSR &&
           (msr == MSR_GS_BASE || msr == MSR_KERNEL_GS_BASE);
}

static void add_load_of_state(walker *work, const event *each)
{
    stride *last = last_stride(work);
    if (last && each->kind == EVENT_NOTE && each->detail) {
        last->departure = each->snapshot;
        last->departure_loads = changed_by_callee(work, each);
    } else if (last && each->kind == EVENT_FREED && last->at == each->at && !last->departure) {
        last->departure = reads_gs_base(work, each) ? NULL : each->snapshot;
        last->departure_loads = instruction_writes(each->at->decoded);
    } else {
        work->next.replaced = work->next.arrival ? work->next.replaced : work->next.latest;
        work->next.arrival = each->snapshot;
        work->next.arrival_loads |= each->kind == EVENT_FREED ? ALL_REGISTERS : 0;
    }
}

static void follow(walker *work, const event *each)
{
    const bool loads_state = each->kind == EVENT_FREED || event_is_note(each, NOTE_SUMMARISED);
    if (loads_state)
        add_load_of_state(work, each);
    if (loads_state || event_is_note(each, NOTE_SWITCHED))
        note_state(work, each->snapshot);
    else if (each->kind == EVENT_STEP)
        add_stride(work, each);
    else if (each->kind == EVENT_LOAD || each->kind == EVENT_STORE)
        add_access(work, (transaction){each->value[0], each->value[1], each->kind == EVENT_STORE});
}

static void pop_frame(walker *work, const event *until)
{
    EACH(paths, work->seg->exits) {
        EACH(end, paths->states) {
            const return_pair *leaving = &end->leaving;
            for (size_t i = 0; end->at == until && leaving->instruction == EXIT_IRETQ && i < IRET_WORD_COUNT;
                 i++)
                add_access(work, (transaction){term_with(OP_ADD, leaving->live.word[FIELD_RSP], i * 8),
                                               leaving->popped.word[IRET_WORDS[i]], false});
        }
    }
}

const event *walk_last_call(const segment *seg, const event *until, model *values)
{
    const event *last = NULL;
    for (const event *each = seg->explored.log.at; each < until; each++)
        last = event_is_note(each, NOTE_SUMMARISED) && each->detail && model_value(values, each->path) ? each
                                                                                                       : last;
    return last;
}

walk *walk_under(arena *pool, const segment *seg, const event *from, const event *until, model *values)
{
    if (!model_value(values, until->path) || !until->at->decoded)
        return NULL;
    walk *taken = ARENA_NEW(pool, walk, 1);
    taken->start = from ? from->snapshot : seg->initial;
    taken->whole.path = until->path;
    memcpy(taken->whole.start, taken->start->word, sizeof taken->whole.start);
    walker work = {pool, seg, values, .taken = taken};
    note_state(&work, taken->start);
    for (const event *each = from ? from + 1 : seg->explored.log.at; each < until; each++) {
        if (model_value(values, each->path))
            follow(&work, each);
    }
    if (!last_stride(&work) || last_stride(&work)->at != until->at)
        add_stride(&work, until);
    pop_frame(&work, until);
    return taken;
}

unsigned walk_index(const walk *taken, const event *during)
{
    unsigned index = 0;
    while (index + 1 < taken->strides.count && taken->strides.at[index].step < during)
        index++;
    const bool has_begun =
        index && taken->strides.at[index].step > during && taken->strides.at[index - 1].at == during->at;
    return index - has_begun;
}
