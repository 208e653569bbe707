/* tables IMAGE: prints what is read of the IDT, the TSS and CR4, a fact a line. */
#include "check/infer/tables.h"

static void print_gate(const check_target *target, const installed_gate *each)
{
    static const char *const TYPES[] = {"invalid", "interrupt", "trap"};
    const gate *through = &each->through;
    g_print("gate %u %s %s dpl %u ist %u cs 0x%x\n", each->vector,
            target_locate(target, target->pool, through->address), TYPES[through->type], through->dpl,
            through->ist, through->selector);
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(image) kernel = count == 2 ? image_open(arguments[1], NULL, &error) : NULL;
    if (!kernel) {
        g_printerr("%s\n", error ? error->message : "usage: tables IMAGE");
        return 2;
    }
    g_autoptr(arena) pool = arena_new();
    check_target target = {.pool = pool, .kernel = kernel, .options = &(check_options){0}};
    g_autoptr(check_worker) worker = worker_new(&target);
    const clock_t start = clock();
    tables_read(&target, worker);
    g_printerr("%.1f ms of CPU\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    EACH(each, target.tables.gates)
        print_gate(&target, each);
    EACH(each, target.inferred)
        g_print("%s: %s\n", each->name, each->text);
    g_print("cr4 set 0x%" PRIx64 " unknown 0x%" PRIx64 "\n", target.tables.cr4_set,
            target.tables.cr4_unknown);
    if (target.tables.doubt)
        g_print("doubt: %s\n", target.tables.doubt);
    return 0;
}
