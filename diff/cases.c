#include "diff/cases.h"

#include "base/data.h"
#include "smt/term/model.h"

#define DESCRIPTOR_BASE UINT64_C(0xff0000ffffff0000)

trial trial_of_frame(trial_setup setup, guest_frame popped)
{
    setup.code_selector = (uint16_t)popped.cs;
    setup.stack_selector = (uint16_t)popped.ss;
    if (setup.code_selector >> 2 == setup.stack_selector >> 2)
        setup.stack_descriptor = setup.code_descriptor;
    return (trial){setup, .rsp = TRIAL_STACK, .rflags = QUIET_RFLAGS, .popped = popped,
                   .instruction = TRY_IRETQ};
}

void trial_aim(trial *tried, probe chosen)
{
    /* QEMU keeps RIP's upper half after SYSEXITL, and crashes on a breakpoint that only the lower half
     * matches. Aimed at the whole word, such a breakpoint is never hit. */
    const uint64_t sources[TRY_COUNT] = {[TRY_SYSRETQ] = tried->rcx,
                                         [TRY_SYSRETL] = (uint32_t)tried->rcx,
                                         [TRY_SYSEXITQ] = tried->rdx,
                                         [TRY_SYSEXITL] = tried->rdx,
                                         [TRY_IRETQ] = tried->popped.rip};
    tried->breakpoint = sources[tried->instruction];
    tried->probe = chosen;
}

bool is_the_guests(uint16_t selector)
{
    return selector >= GUEST_CODE && selector < GUEST_SELECTORS_END;
}

bool setup_fits(const trial_setup *setup)
{
    return !is_the_guests(setup->code_selector) && !is_the_guests(setup->stack_selector);
}

static trial trial_of_input(const machine *cpu, return_input input, probe chosen)
{
    g_autoptr(model) none = model_new();
    trial tried = {.setup = {.star = model_value(none, cpu->star),
                             .sysenter_cs = (uint16_t)model_value(none, cpu->sysenter_cs),
                             .null_ss = !model_value(none, cpu->cached_ss_usable)}};
    const term *const live = input.live.word, *const popped = input.popped.word;
    if (input.instruction == EXIT_IRETQ) {
        tried.setup.code_descriptor = model_value(none, input.code) & ~DESCRIPTOR_BASE;
        tried.setup.stack_descriptor = model_value(none, input.stack) & ~DESCRIPTOR_BASE;
        tried = trial_of_frame(tried.setup, (guest_frame){model_value(none, popped[FIELD_RIP]),
                                                          model_value(none, popped[FIELD_CS]),
                                                          model_value(none, popped[FIELD_RFLAGS]),
                                                          model_value(none, popped[FIELD_RSP]),
                                                          model_value(none, popped[FIELD_SS])});
    } else {
        tried.instruction = input.instruction;
        tried.rsp = model_value(none, live[FIELD_RSP]);
    }
    tried.rcx = model_value(none, live[FIELD_RCX]);
    tried.rdx = model_value(none, live[FIELD_RDX]);
    tried.r11 = model_value(none, live[FIELD_R11]);
    tried.rflags = (model_value(none, live[FIELD_RFLAGS]) & TRIAL_LIVE_FLAGS) | QUIET_RFLAGS;
    trial_aim(&tried, chosen);
    return tried;
}

replay_case case_of_return_pair(const machine *cpu, const return_pair *leaving, probe chosen)
{
    return (replay_case){
        {[WAY_EXIT] = trial_of_input(cpu, return_pair_exit_input(cpu, leaving), chosen),
         [WAY_REFERENCE] = trial_of_input(cpu, return_pair_reference_input(cpu, leaving), chosen)}};
}

observation *cases_run(platform where, const replay_case *cases, size_t count, unsigned timeout_seconds,
                       GError **error)
{
    g_autofree char *program = data_path("harness/trials.guest", error);
    const guest_job job = {program, cases, count * sizeof *cases, count * WAY_COUNT * sizeof(observation),
                           timeout_seconds};
    return program ? emulator_run(where, &job, error) : NULL;
}
