#include "check/explain/run_record.h"

static int by_address(const void *left, const void *right)
{
    const size_t a = GPOINTER_TO_SIZE(left), b = GPOINTER_TO_SIZE(right);
    return (a > b) - (a < b);
}

GTree *run_bytes_new(void)
{
    return g_tree_new(by_address);
}

void run_record_memory(node *element, GTree *bytes)
{
    for (GTreeNode *each = g_tree_node_first(bytes); each;) {
        const uint64_t address = GPOINTER_TO_SIZE(g_tree_node_key(each));
        g_autoptr(GString) digits = g_string_new(NULL);
        for (; each && GPOINTER_TO_SIZE(g_tree_node_key(each)) == address + digits->len / 2;
             each = g_tree_node_next(each))
            g_string_append_printf(digits, "%02x", GPOINTER_TO_UINT(g_tree_node_value(each)));
        node_set_hex(node_add_text(element, "memory", "%s", digits->str), "address", address);
    }
}

void run_record_word(node *element, const char *kind, const char *name, uint64_t value)
{
    node_set(node_add_text(element, kind, "0x%" PRIx64, value), "name", name);
}

void run_record_registers(node *element, const char *kind, const term *cpu, model *values)
{
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        run_record_word(element, kind, field_name(each), model_value(values, cpu[each]));
    run_record_word(element, kind, "rflags", model_value(values, step_rflags(cpu)));
    run_record_word(element, kind, "gs-base", model_value(values, cpu[CPU_GS_BASE]));
    run_record_word(element, kind, "other-gs-base", model_value(values, cpu[CPU_OTHER_GS_BASE]));
    run_record_word(element, kind, "cr3", model_value(values, cpu[CPU_CR3]));
}
