#include "check/infer/tables_root.h"

bool root_loads_idt(const root *each, uint64_t base)
{
    EACH(table, each->log.tables) {
        if (table->is_idt && table->bytes.start == base)
            return true;
    }
    return false;
}

bool log_reads_idt(const boot_data *data, const boot_log *log)
{
    EACH(read, log->reads) {
        const watched_table *table = boot_data_table_at(data, read->start);
        if (table && table->is_idt)
            return true;
    }
    return false;
}

bool taking_is_harmless(const boot_data *known, code *text, uint64_t taker)
{
    enum { GLANCE_BUDGET = 5000 };
    g_autoptr(arena) pool = arena_new();
    boot_data *data = boot_data_new(pool, known->kernel);
    data->only_idt = true;
    boot_data_distrust(data, (extent){0, UINT64_MAX});
    EACH(table, known->watched)
        boot_data_watch(data, table->bytes, table->is_idt);
    const boot_options options = {.text = text,
                                  .needed = arena_table(pool, NULL, NULL),
                                  .ends_early = true,
                                  .is_lean = true,
                                  .budget = GLANCE_BUDGET};
    g_hash_table_add(options.needed, GSIZE_TO_POINTER(taker));
    boot_log log = {0};
    const boot_state *end = boot_run(boot_state_new(data), taker, &options, &log);
    bool acts = log.changes || log.doubt || log.needs_caller || log.pointers.count || log.lost.count;
    EACH(table, data->watched)
        acts = acts || table->doubt;
    return !acts && !log_reads_idt(data, &log) && !(end && boot_has_idt_at_hand(end));
}

static bool write_same_gate(const boot_log *a, const boot_log *b)
{
    for (unsigned vector = 0; vector < VECTOR_COUNT; vector++) {
        if (a->gate_written[vector] && b->gate_written[vector])
            return true;
    }
    return false;
}

static bool loads_another_idt(const root *a, const root *b)
{
    if (!(a->log.effects & b->log.effects & EFFECT_LOADS_IDT))
        return false;
    EACH(table, a->log.tables) {
        if (table->is_idt && !root_loads_idt(b, table->bytes.start))
            return true;
    }
    return a->log.is_vague != b->log.is_vague;
}

static bool reads_pointer_of(const boot_data *data, const root *a, const root *b)
{
    EACH(read, a->log.reads) {
        if (list_has(b->log.pointers, read->start) && !boot_data_table_at(data, read->start))
            return true;
    }
    return false;
}

/* The root may never run, and then that gate stays. */
static bool overwrites_file_gate(const boot_data *data, const boot_log *log)
{
    enum { ATTRIBUTES = 5, CHECKED = 0x9e, PRESENT_GATE = 0x8e };
    EACH(table, data->watched) {
        size_t available = 0;
        const uint8_t *bytes =
            table->is_idt ? image_bytes(data->kernel, table->bytes.start, &available) : NULL;
        for (size_t vector = 0; bytes && vector < MIN(available, table->bytes.size) / GATE_SIZE; vector++) {
            if (log->gate_written[vector] &&
                (bytes[vector * GATE_SIZE + ATTRIBUTES] & CHECKED) == PRESENT_GATE)
                return true;
        }
    }
    return false;
}

need root_need(const boot_data *data, root_list roots, const root *each)
{
    need most = each->log.changes || each->log.doubt ? NEED_LUCK : NEED_NONE;
    if (!each->has_callers || each->log.needs_caller)
        return each->has_callers ? NEED_ARGUMENTS : NEED_NONE;
    if (overwrites_file_gate(data, &each->log))
        most = NEED_ORDER;
    EACH(other, roots) {
        if (other == each)
            continue;
        if (most && g_hash_table_contains(other->log.ran, GSIZE_TO_POINTER(each->start)))
            return NEED_ARGUMENTS;
        if (write_same_gate(&each->log, &other->log) || loads_another_idt(each, other) ||
            loads_another_idt(other, each) || reads_pointer_of(data, each, other) ||
            reads_pointer_of(data, other, each))
            most = NEED_ORDER;
    }
    return most;
}
