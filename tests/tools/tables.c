/* tables IMAGE [msrs]: prints what is read of the IDT, the TSS and CR4, a fact a line. With `msrs`, it goes
 * on to the MSRs that `check` settles, and to its entries. */
#include "check/infer/tables.h"
#include "check/infer/setup.h"
#include "result/check.h"
#include "tests/support/table_facts.h"

static void print_tables(const check_target *target)
{
    const machine_tables *tables = &target->tables;
    EACH(each, tables->gates)
        print_gate(target->kernel, each->vector, each->through);
    for (unsigned i = 0; i <= IST_COUNT; i++)
        print_stack(i, tables->stacks[i]);
    EACH(each, target->inferred)
        g_print("%s: %s\n", each->name, each->text);
    g_print("cr4 set 0x%" PRIx64 " unknown 0x%" PRIx64 "\n", tables->cr4_set, tables->cr4_unknown);
    if (tables->doubt)
        g_print("doubt: %s\n", tables->doubt);
}

static void print_msrs(const check_target *target)
{
    print_msr(target->kernel, MSR_STAR, target->facts.star);
    print_msr(target->kernel, MSR_FMASK, target->fmask);
    print_msr(target->kernel, MSR_SYSENTER_CS, target->facts.sysenter_cs);
    EACH(entry, target->entries) {
        if (entry_is_fast(entry))
            print_msr(target->kernel,
                      entry->rule.via == VIA_SYSCALL     ? MSR_LSTAR
                      : entry->rule.via == VIA_SYSCALL32 ? MSR_CSTAR
                                                         : MSR_SYSENTER_EIP,
                      entry->address);
    }
}

/* Alone, so that an image needs no entries. */
static const check_target *read_tables(arena *pool, const image *kernel, const check_options *options)
{
    check_target *target = ARENA_NEW(pool, check_target, 1);
    *target = (check_target){.pool = pool, .kernel = kernel, .options = options};
    g_autoptr(check_worker) worker = worker_new(target);
    const clock_t start = clock();
    tables_read(target, worker);
    g_printerr("%.1f ms of CPU\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    return target;
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(image) kernel = count == 2 || count == 3 ? image_open(arguments[1], NULL, &error) : NULL;
    g_autoptr(arena) pool = arena_new();
    g_autoptr(node) report = NULL;
    const check_options options = {0};
    const check_target *target = !kernel      ? NULL
                                 : count == 3 ? check_prepare(pool, kernel, &options, &report, &error)
                                              : read_tables(pool, kernel, &options);
    if (!target) {
        g_printerr("%s\n", error ? error->message : "usage: tables IMAGE [msrs]");
        return 2;
    }
    print_tables(target);
    if (count == 3)
        print_msrs(target);
    return 0;
}
