#include "check/infer/tables.h"

#include "check/infer/tables_cr4.h"
#include "check/infer/tables_search.h"
#include "check/infer/tables_steps.h"
#include "exec/flow/scan.h"

static void read_any_kernel(found_tables *found, arena *pool, check_worker *worker, code *text)
{
    const image *kernel = found->target->kernel;
    const address_list cr4_writes = tables_find_cr4_writes(pool, kernel);
    const bool loads_tables = scan_instructions(pool, kernel, "\x0f\x01", ZYDIS_MNEMONIC_LIDT).count ||
                              scan_instructions(pool, kernel, "\x0f\x01", ZYDIS_MNEMONIC_LGDT).count;
    const references *index = loads_tables || cr4_writes.count ? references_of(worker) : NULL;
    if (loads_tables)
        tables_search(found, pool, index, text);
    found_finish(found);
    if (cr4_writes.count)
        tables_read_cr4(found->target, pool, index, text, cr4_writes);
}

void tables_read(check_target *target, check_worker *worker)
{
    if (target->tables.gates.count || target->tables.doubt)
        return;
    g_autoptr(arena) pool = arena_new();
    /* The worker's graphs learn the targets of jumps, which would tie these runs to what it has explored. */
    g_autoptr(code) text = code_new(target->kernel);
    found_tables found = {.target = target};
    const image_boot *boot = image_boot_of(target->kernel);
    if (!boot) {
        read_any_kernel(&found, pool, worker, text);
        return;
    }
    tables_run_steps(&found, pool, boot, text);
    found_finish(&found);
    target->tables.cr4_unknown = UINT64_MAX; /* such a kernel keeps it in variables, and its profile tells */
}
