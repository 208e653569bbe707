#include "check/explain/trace_suffix.h"

#include <string.h>

static bool starts_trace_suffix(const event *each)
{
    return each->kind == EVENT_FREED || event_is_note(each, NOTE_SUMMARISED);
}

static void begin(trace_suffix *last, const state *from)
{
    memcpy(last->start, from->word, sizeof last->start);
    g_ptr_array_set_size(last->steps, 0);
    g_array_set_size(last->transactions, 0);
}

static void transact(trace_suffix *last, term address, term value, bool is_store)
{
    const transaction added = {address, value, is_store};
    g_array_append_val(last->transactions, added);
}

static void pop_frame(trace_suffix *last, const return_pair *leaving)
{
    for (size_t i = 0; i < IRET_WORD_COUNT; i++)
        transact(last, term_with(OP_ADD, leaving->live.word[FIELD_RSP], i * 8),
                 leaving->popped.word[IRET_WORDS[i]], false);
}

const trace_suffix *trace_suffix_under(arena *pool, const segment *seg, const exit_state *end, model *values)
{
    if (!model_value(values, end->at->path))
        return NULL;
    trace_suffix *last = ARENA_NEW(pool, trace_suffix, 1);
    last->path = end->at->path;
    last->steps = arena_pointers(pool);
    last->transactions = arena_array(pool, sizeof(transaction));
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
            g_ptr_array_add(last->steps, (void *)each);
        } else if (each->kind == EVENT_LOAD || each->kind == EVENT_STORE) {
            transact(last, each->value[0], each->value[1], each->kind == EVENT_STORE);
        }
    }
    /* A snapshot on the way into a callee is taken without the return address. */
    if (((const event *)last->steps->pdata[0])->depth > depth)
        last->start[FIELD_RSP] = term_with(OP_ADD, last->start[FIELD_RSP], (uint64_t)-8);
    if (end->leaving.instruction == EXIT_IRETQ)
        pop_frame(last, &end->leaving);
    return last;
}
