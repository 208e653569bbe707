/* The program that turns a series of run requests into an array of run results. */
#include "harness/guest/guest.h"
#include "harness/guest/probe.h"
#include "harness/guest/stepper.h"
#include "harness/guest/x86.h"

#include <cpuid.h>

enum { CPUID_PCID = 1 << 17 };

typedef struct {
    uint64_t words[GUEST_PAGE / sizeof(uint64_t)];
} page;

static page frames[RUN_PAGE_LIMIT] __attribute__((aligned(GUEST_PAGE)));

static bool enable_pcid(void)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (ecx & CPUID_PCID)
        write_cr4(read_cr4() | CR4_PCIDE);
    return ecx & CPUID_PCID;
}

static bool map_pages(const loaded_run *run, run_result *result)
{
    page *const roots = memory_at(RUN_TABLES);
    guest_tables_reset(roots[0].words);
    for (uint64_t i = 0; i < run->request->page_count; i++) {
        result->address = run->pages[i].address;
        if (!guest_map(roots[0].words, result->address, &frames[i], PAGE_WRITABLE))
            return false;
        frames[i] = *(const page *)run->pages[i].bytes;
    }
    roots[1] = roots[0];
    return true;
}

static tried_instruction exit_at(const loaded_run *run, uint64_t address)
{
    const bool wide = (run_byte(run, address) & 0xf8) == 0x48;
    const unsigned first = run_byte(run, address + wide), second = run_byte(run, address + wide + 1);
    if (first == 0x0f && second == 0x07)
        return wide ? TRY_SYSRETQ : TRY_SYSRETL;
    if (first == 0x0f && second == 0x35)
        return wide ? TRY_SYSEXITQ : TRY_SYSEXITL;
    return wide && first == 0xcf ? TRY_IRETQ : TRY_COUNT;
}

static run_ending go_through_exit(const loaded_run *run, run_result *result)
{
    guest_state state = result->end.state;
    trial found = {.setup = run->request->setup,
                   .rcx = state.general[GUEST_RCX],
                   .rdx = state.general[GUEST_RDX],
                   .r11 = state.general[GUEST_R11],
                   .rsp = state.general[GUEST_RSP],
                   .rflags = state.rflags,
                   .instruction = exit_at(run, state.rip)};
    if (found.instruction == TRY_COUNT)
        return RUN_STRAYED;
    if (found.instruction == TRY_IRETQ) {
        result->vector = VECTOR_PAGE;
        result->address = found.rsp;
        if (!run_is_mapped(run, found.rsp) || !run_is_mapped(run, found.rsp + sizeof found.popped - 1))
            return RUN_FAULTED;
        found.popped = *(const guest_frame *)memory_at(found.rsp);
    }
    for (unsigned i = 0; i < RUN_PROBES; i++) {
        found.probe = i == 0 ? PROBE_FETCH : PROBE_BREAKPOINT;
        result->exit[i] = found;
        result->seen[i] = probe_return(&state, &found);
        found.breakpoint = result->seen[i].rip;
    }
    return RUN_REACHED_EXIT;
}

static run_ending perform(const loaded_run *run, run_result *result)
{
    run_state *const now = &result->end;
    *now = run->request->start;
    if (!map_pages(run, result))
        return RUN_UNMAPPABLE;
    write_msr(MSR_GS_BASE, now->gs_base);
    write_msr(MSR_OTHER_GS_BASE, now->other_gs_base);
    write_cr3(now->cr3);
    const run_ending ending = run_to_stop(run, result);
    now->gs_base = read_msr(MSR_GS_BASE);
    now->other_gs_base = read_msr(MSR_OTHER_GS_BASE);
    now->cr3 = read_cr3();
    const uint64_t watch = run->request->watch;
    if (watch && run_is_mapped(run, watch) && run_is_mapped(run, watch + 7))
        now->watched = *(const uint64_t *)memory_at(watch);
    return ending == RUN_REACHED_EXIT && !run->request->stops_short ? go_through_exit(run, result) : ending;
}

void guest_main(const void *input, size_t input_size, void *output)
{
    probes_prepare();
    const uint64_t boot_tables = read_cr3();
    const bool has_pcid = enable_pcid();
    const char *const end = (const char *)input + input_size;
    run_result *result = output;
    for (const run_request *request = input; (const char *)request < end; result++) {
        const loaded_run run = {request, (const run_page *)(request + 1), has_pcid};
        result->ending = perform(&run, result);
        probes_stand_down();
        write_cr3(boot_tables);
        request = (const run_request *)(run.pages + request->page_count);
    }
}
