#include "check/explain/replay_record.h"

#include "check/explain/trace_suffix.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

typedef struct {
    GTree *initial;      /* by address: each byte that is read before it is written */
    GHashTable *current; /* by address: each byte that has been read or written */
} byte_map;

static int by_address(const void *left, const void *right)
{
    const size_t a = GPOINTER_TO_SIZE(left), b = GPOINTER_TO_SIZE(right);
    return (a > b) - (a < b);
}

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
        for (unsigned j = 0; j < decoded->decoded.length; j++)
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

static bool is_given(const trace_suffix *last, term flag_variable)
{
    for (cpu_register each = CPU_CF; each <= CPU_IF; each++) {
        const term_list variables = term_variables(last->start[each]);
        if (list_has(variables, flag_variable))
            return true;
    }
    return false;
}

/* A flag that an instruction leaves undefined, or that VERW sets, is the emulator's to choose. */
static bool rests_on_free_flag(const trace_suffix *last, term a, model *values)
{
    const uint64_t predicted = model_value(values, a);
    const term_list variables = term_variables(a);
    bool rests = false;
    for (unsigned i = 0; i < variables.count && !rests; i++) {
        term variable = variables.at[i];
        if (variable->width != 1)
            continue;
        const uint64_t bit = model_value(values, variable);
        model_set(values, variable, !bit);
        rests = model_value(values, a) != predicted && !is_given(last, variable);
        model_set(values, variable, bit);
    }
    return rests;
}

static bool is_repeatable(const trace_suffix *last, const exit_state *end, model *values)
{
    for (unsigned i = 0; i < last->steps.count; i++) {
        const event *each = last->steps.at[i];
        if (each->at->decoded->flow == FLOW_BRANCH && rests_on_free_flag(last, each->value[0], values))
            return false;
    }
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        if (rests_on_free_flag(last, end->leaving.live.word[each], values))
            return false;
    }
    return true;
}

static void record_memory(node *element, GTree *initial)
{
    for (GTreeNode *each = g_tree_node_first(initial); each;) {
        const uint64_t address = GPOINTER_TO_SIZE(g_tree_node_key(each));
        g_autoptr(GString) digits = g_string_new(NULL);
        for (; each && GPOINTER_TO_SIZE(g_tree_node_key(each)) == address + digits->len / 2;
             each = g_tree_node_next(each))
            g_string_append_printf(digits, "%02x", GPOINTER_TO_UINT(g_tree_node_value(each)));
        node_set_hex(node_add_text(element, "memory", "%s", digits->str), "address", address);
    }
}

static void record_word(node *element, const char *kind, const char *name, uint64_t value)
{
    node_set(node_add_text(element, kind, "0x%" PRIx64, value), "name", name);
}

static void record_registers(node *element, const char *kind, const term *cpu, model *values)
{
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        record_word(element, kind, field_name(each), model_value(values, cpu[each]));
    record_word(element, kind, "rflags", model_value(values, step_rflags(cpu)));
    record_word(element, kind, "gs-base", model_value(values, cpu[CPU_GS_BASE]));
    record_word(element, kind, "other-gs-base", model_value(values, cpu[CPU_OTHER_GS_BASE]));
    record_word(element, kind, "cr3", model_value(values, cpu[CPU_CR3]));
}

void replay_record(node *example, const segment *seg, const exit_state *end, term watched, model *values)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(GTree) initial = g_tree_new(by_address);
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
    record_registers(element, "register", last->start, values);
    record_memory(element, initial);
    record_registers(element, "expect", end->at->snapshot->word, values);
    if (word) {
        node_set_hex(element, "watch", model_value(values, watched));
        record_word(element, "expect", "watched", model_value(values, word));
    }
}
