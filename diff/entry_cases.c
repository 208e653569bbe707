#include "diff/entry_cases.h"

#include "base/data.h"

const cause_facts CAUSES[CAUSE_COUNT] = {
    [CAUSE_SYSCALL] = {"syscall", BY_SYSCALL, VECTOR_COUNT, .length = 2},
    [CAUSE_SYSENTER] = {"sysenter", BY_SYSENTER, VECTOR_COUNT, .length = 2},
    [CAUSE_INT] = {"int", BY_INT, VECTOR_COUNT, .length = 2},
    [CAUSE_INT3] = {"int3", BY_INT, VECTOR_BP, .length = 1},
    [CAUSE_INTO] = {"into", BY_INT, VECTOR_OF, .length = 1},
    [CAUSE_STEP] = {"single-step", BY_HARDWARE, VECTOR_DB, .length = 1},
    [CAUSE_DIVIDE] = {"divide", BY_HARDWARE, VECTOR_DE, .is_fault = true},
    [CAUSE_UD2] = {"ud2", BY_HARDWARE, VECTOR_UD, .is_fault = true},
    [CAUSE_LOAD_DS] = {"load-ds", BY_HARDWARE, VECTOR_COUNT, .is_fault = true},
    [CAUSE_LOAD_SS] = {"load-ss", BY_HARDWARE, VECTOR_COUNT, .is_fault = true},
    [CAUSE_READ] = {"read", BY_HARDWARE, VECTOR_PF, .is_fault = true},
    [CAUSE_INTERRUPT] = {"interrupt", BY_HARDWARE, VECTOR_COUNT, .length = 0},
    [CAUSE_NMI] = {"nmi", BY_HARDWARE, VECTOR_NMI, .length = 0},
};

event_source entry_source(const entry_trial *tried)
{
    const bool is_narrow_syscall = tried->cause == CAUSE_SYSCALL && tried->from.cs == ENTRY_USER_CS_32;
    return is_narrow_syscall ? BY_SYSCALL32 : CAUSES[tried->cause].source;
}

uint64_t entry_msr_target(const entry_trial *tried)
{
    const event_source source = entry_source(tried);
    return source == BY_SYSENTER ? tried->sysenter_eip : source == BY_SYSCALL32 ? tried->cstar : tried->lstar;
}

entry_observation *entries_run(platform where, const entry_trial *trials, size_t count,
                               unsigned timeout_seconds, GError **error)
{
    g_autofree char *program = data_path("harness/entries.guest", error);
    const guest_job job = {program, trials, count * sizeof *trials, count * sizeof(entry_observation),
                           timeout_seconds};
    return program ? emulator_run(where, &job, error) : NULL;
}
