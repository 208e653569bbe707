#include "check/explain/trace_suffix.h"

#include <string.h>

static bool starts_trace_suffix(const event *each)
{
    return each->kind == EVENT_FREED || event_is_note(each, NOTE_SUMMARISED);
}

static void begin(trace_suffix *last, const state *from)
{
    memcpy(last->start, from->word, sizeof last->start);
    last->steps.count = last->transactions.count = 0;
}

static void transact(arena *pool, trace_suffix *last, term address, term value, bool is_store)
{
    list_add(pool, &last->transactions, {address, value, is_store});
}

static void pop_frame(arena *pool, trace_suffix *last, const return_pair *leaving)
{
    for (size_t i = 0; i < IRET_WORD_COUNT; i++)
        transact(pool, last, term_with(OP_ADD, leaving->live.word[FIELD_RSP], i * 8),
                 leaving->popped.word[IRET_WORDS[i]], false);
}

trace_suffix *trace_suffix_under(arena *pool, const segment *seg, const exit_state *end, model *values)
{
    if (!model_value(values, end->at->path))
        return NULL;
    trace_suffix *last = ARENA_NEW(pool, trace_suffix, 1);
    last->path = end->at->path;
    begin(last, seg->initial);
    unsigned depth = 0;
    for (const event *each = seg->explored.log.at; each < end->at; each++) {
        if (!model_value(values, each->path))
            continue;
        if (starts_trace_suffix(each)) {
            begin(last, each->snapshot);
            depth = each->depth;
        } else if (each->kind == EVENT_STEP) {
            last->path = term_and(last->path, each->path);
            list_add(pool, &last->steps, each);
        } else if (each->kind == EVENT_LOAD || each->kind == EVENT_STORE) {
            transact(pool, last, each->value[0], each->value[1], each->kind == EVENT_STORE);
        }
    }
    /* A snapshot on the way into a callee is taken without the return address. */
    if (last->steps.count && last->steps.at[0]->depth > depth)
        last->start[FIELD_RSP] = term_with(OP_ADD, last->start[FIELD_RSP], (uint64_t)-8);
    if (end->leaving.instruction == EXIT_IRETQ)
        pop_frame(pool, last, &end->leaving);
    return last;
}
