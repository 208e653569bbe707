#include "check/explain/replay_record.h"

#include "check/explain/free_flag.h"
#include "check/explain/run_record.h"
#include "check/explain/trace_suffix.h"
#include "exec/memory/memory.h"

typedef struct {
    GTree *initial;      /* by address: each byte that is read before it is written */
    GHashTable *current; /* by address: each byte that has been read or written */
} byte_map;

/* False if a read finds another byte than is there. */
static bool access_byte(const byte_map *bytes, uint64_t address, uint8_t byte, bool is_store)
{
    void *key = GSIZE_TO_POINTER(address), *value = GUINT_TO_POINTER(byte), *held = NULL;
    if (!g_hash_table_lookup_extended(bytes->current, key, NULL, &held))
        g_tree_insert(bytes->initial, key, is_store ? NULL : value); /* a store needs its page too */
    else if (!is_store)
        return held == value;
    g_hash_table_insert(bytes->current, key, value);
    return true;
}

static bool lay_out(const byte_map *bytes, const trace_suffix *last, model *values)
{
    bool steady = true;
    for (unsigned i = 0; i < last->steps.count; i++) {
        const instruction *decoded = last->steps.at[i]->at->decoded;
        for (unsigned j = 0; j < decoded->length; j++)
            steady = steady && access_byte(bytes, decoded->address + j, decoded->bytes[j], false);
    }
    for (unsigned i = 0; i < last->transactions.count; i++) {
        const transaction *each = &last->transactions.at[i];
        const uint64_t address = model_value(values, each->address), value = model_value(values, each->value);
        for (unsigned j = 0; j < each->value->width / 8; j++)
            steady = steady && access_byte(bytes, address + j, (uint8_t)(value >> j * 8), each->is_store);
    }
    return steady;
}

static bool is_repeatable(const trace_suffix *last, const exit_state *end, model *values)
{
    term_list given = {0};
    given_flags_add(&given, last->start, CPU_CF, CPU_IF);
    for (unsigned i = 0; i < last->steps.count; i++) {
        const event *each = last->steps.at[i];
        if (each->at->decoded->flow == FLOW_BRANCH && rests_on_free_flag(given, each->value[0], values))
            return false;
    }
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        if (rests_on_free_flag(given, end->leaving.live.word[each], values))
            return false;
    }
    return true;
}

void replay_record(node *example, const segment *seg, const exit_state *end, term watched, model *values)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(GTree) initial = run_bytes_new();
    const byte_map bytes = {initial, arena_table(pool, NULL, NULL)};
    trace_suffix *last = trace_suffix_under(pool, seg, end, values);
    term word = watched ? memory_load(seg->space, end->at->snapshot, watched, 8) : NULL;
    if (last && word)
        list_add(pool, &last->transactions, {watched, word, false});
    const char *obstacle =
        seg->entry->is_fred || (end->at->at->decoded && end->at->at->decoded->eret) ? "no emulator runs FRED"
        : !last                             ? "the fault lies on a pass of a loop that goes round again"
        : end->at->at->is_tail_call         ? "the handler is reached by a jump"
        : !is_repeatable(last, end, values) ? "the path rests on a flag that the model leaves free"
        : !lay_out(&bytes, last, values)    ? "the path needs memory to change while it runs"
                                            : NULL;
    if (obstacle) {
        node_set(example, "no-run", obstacle);
        return;
    }
    node *element = node_add(example, "run");
    node_set_hex(element, "start", last->steps.at[0]->at->address);
    node_set_hex(element, "stop", end->at->at->address);
    run_record_registers(element, "register", last->start, values);
    run_record_memory(element, initial);
    run_record_registers(element, "expect", end->at->snapshot->word, values);
    if (word) {
        node_set_hex(element, "watch", model_value(values, watched));
        run_record_word(element, "expect", "watched", model_value(values, word));
    }
}
