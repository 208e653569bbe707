/* The program that turns a series of run requests into an array of run results. */
#include "harness/guest/guest.h"
#include "harness/guest/probe.h"
#include "harness/guest/stepper.h"
#include "harness/guest/x86.h"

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
        if (!run_holds(run, found.rsp, sizeof found.popped))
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
    if (!run_load(run, result))
        return RUN_UNMAPPABLE;
    const run_ending ending = run_to_stop(run, result);
    run_read_machine(run, &result->end);
    return ending == RUN_REACHED_EXIT && !run->request->stops_short ? go_through_exit(run, result) : ending;
}

void guest_main(const void *input, size_t input_size, void *output)
{
    probes_prepare();
    const uint64_t boot_tables = read_cr3();
    const bool has_pcid = run_enable_features();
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
