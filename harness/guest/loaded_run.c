#include "harness/guest/loaded_run.h"

#include "harness/guest/guest.h"
#include "harness/guest/x86.h"

#include <cpuid.h>

enum { CPUID_PCID = 1 << 17, CPUID_FSGSBASE = 1 };

typedef struct {
    uint64_t words[GUEST_PAGE / sizeof(uint64_t)];
} page;

static page frames[RUN_PAGE_LIMIT] __attribute__((aligned(GUEST_PAGE)));
/* The run's top-level tables are not mapped while it runs. */
static page root;

bool run_enable_features(void)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid_count(7, 0, eax, ebx, ecx, edx);
    if (ebx & CPUID_FSGSBASE)
        write_cr4(read_cr4() | CR4_FSGSBASE);
    __cpuid(1, eax, ebx, ecx, edx);
    if (ecx & CPUID_PCID)
        write_cr4(read_cr4() | CR4_PCIDE);
    return ecx & CPUID_PCID;
}

bool run_load(const loaded_run *run, run_result *result)
{
    result->end = run->request->start;
    guest_tables_reset(root.words);
    for (uint64_t i = 0; i < run->request->page_count; i++) {
        result->address = run->pages[i].address;
        if (!guest_map(root.words, result->address, &frames[i], PAGE_WRITABLE))
            return false;
        frames[i] = *(const page *)run->pages[i].bytes;
    }
    page *const roots = memory_at(RUN_TABLES);
    roots[0] = roots[1] = root;
    run_write_machine(&result->end);
    return true;
}

void run_read_machine(const loaded_run *run, run_state *now)
{
    now->gs_base = read_msr(MSR_GS_BASE);
    now->other_gs_base = read_msr(MSR_OTHER_GS_BASE);
    now->cr3 = read_cr3();
    const uint64_t watch = run->request->watch;
    if (watch && run_holds(run, watch, sizeof now->watched))
        now->watched = *(const uint64_t *)memory_at(watch);
}

void run_write_machine(const run_state *now)
{
    write_msr(MSR_GS_BASE, now->gs_base);
    write_msr(MSR_OTHER_GS_BASE, now->other_gs_base);
    write_cr3(now->cr3);
}

bool run_is_mapped(const loaded_run *run, uint64_t address)
{
    for (uint64_t i = 0; i < run->request->page_count; i++)
        if (address - run->pages[i].address < GUEST_PAGE)
            return true;
    return false;
}

bool run_holds(const loaded_run *run, uint64_t address, uint64_t size)
{
    return run_is_mapped(run, address) && run_is_mapped(run, address + size - 1);
}

uint8_t run_byte(const loaded_run *run, uint64_t address)
{
    return run_is_mapped(run, address) ? *(const uint8_t *)memory_at(address) : RUN_FILLER;
}

uint8_t run_replace_byte(const loaded_run *run, uint64_t address, uint8_t byte)
{
    const uint8_t old = run_byte(run, address);
    if (run_is_mapped(run, address))
        *(volatile uint8_t *)memory_at(address) = byte;
    return old;
}

void run_toggle_rights(const loaded_run *run, uint64_t address, uint64_t rights)
{
    if (!run_is_mapped(run, address))
        return;
    *guest_page_entry(root.words, address) ^= rights;
    write_cr3(read_cr3());
}
