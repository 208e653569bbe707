#include "harness/guest/stepper.h"

#include "harness/guest/guest.h"
#include "harness/guest/x86.h"

#define CR3_KEEP_TLB (UINT64_C(1) << 63)

/* Opcodes, with 0x0f as the high byte of the two-byte ones. */
enum {
    MOV_FROM_SEGMENT = 0x8c,
    PUSHF = 0x9c,
    POPF = 0x9d,
    HLT = 0xf4,
    STI = 0xfb,
    GROUP_6 = 0x0f00,
    GROUP_7 = 0x0f01,
    MOV_TO_CR = 0x0f22,
    WRMSR = 0x0f30,
    RDTSC = 0x0f31,
    RDMSR = 0x0f32,
    RDPMC = 0x0f33,
    CPUID = 0x0fa2,
    GROUP_9 = 0x0fc7,
};
enum { MODRM_RDTSCP = 0xf9, MODRM_RDRAND = 0xf0, MODRM_CR3 = 0xd8, MODRM_VERW = 0x28, MODRM_REGISTER = 0xc0 };

typedef struct {
    unsigned opcode, modrm;
    unsigned source; /* the register that ModRM names */
    uint64_t opcode_end;
} instruction;

static bool is_legacy_prefix(uint8_t byte)
{
    return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf2 || byte == 0xf3;
}

static instruction decode(const loaded_run *run, uint64_t at)
{
    while (is_legacy_prefix(run_byte(run, at)))
        at++;
    const unsigned rex = (run_byte(run, at) & 0xf0) == 0x40 ? run_byte(run, at++) : 0;
    unsigned opcode = run_byte(run, at++);
    if (opcode == 0x0f)
        opcode = opcode << 8 | run_byte(run, at++);
    const unsigned modrm = run_byte(run, at);
    return (instruction){opcode, modrm, (rex & 1) << 3 | (modrm & 7), at};
}

bool run_is_verw(const loaded_run *run, uint64_t address)
{
    const instruction next = decode(run, address);
    return next.opcode == GROUP_6 && (next.modrm & 0x38) == MODRM_VERW && next.modrm < MODRM_REGISTER;
}

bool run_is_sti(const loaded_run *run, uint64_t address)
{
    return decode(run, address).opcode == STI;
}

static bool is_unrepeatable(const instruction *next, const guest_state *state)
{
    const uint32_t msr = (uint32_t)state->general[GUEST_RCX];
    switch (next->opcode) {
    case RDMSR:
        return msr != MSR_GS_BASE && msr != MSR_OTHER_GS_BASE;
    case MOV_FROM_SEGMENT: /* the guest runs on its own selectors */
        return true;
    case GROUP_7:
        return next->modrm == MODRM_RDTSCP;
    case GROUP_9:
        return next->modrm >= MODRM_RDRAND;
    default:
        return next->opcode == RDTSC || next->opcode == RDPMC || next->opcode == CPUID || next->opcode == HLT;
    }
}

static bool writes_speculation_control(const instruction *next, const guest_state *state)
{
    const uint32_t msr = (uint32_t)state->general[GUEST_RCX];
    return next->opcode == WRMSR && (msr == MSR_SPEC_CTRL || msr == MSR_PRED_CMD);
}

/* Our own TF must show neither in the flags nor in what PUSHF stored. */
static void take_state(guest_state *state, const guest_trap *trap, const instruction *done)
{
    const uint64_t own_tf = (done->opcode == POPF ? trap->frame.rflags : state->rflags) & RFLAGS_TF;
    for (unsigned i = 0; i < GUEST_REGISTERS; i++)
        state->general[i] = trap->general[i];
    state->rip = trap->frame.rip;
    state->rflags = (trap->frame.rflags & ~(uint64_t)(RFLAGS_TF | RFLAGS_RF)) | own_tf;
    if (done->opcode == PUSHF && !own_tf)
        *(uint16_t *)memory_at(trap->frame.rsp) &= (uint16_t)~RFLAGS_TF;
}

static run_ending execute(const instruction *next, run_result *result)
{
    guest_state *const state = &result->end.state;
    guest_state stepping = *state;
    stepping.rflags |= RFLAGS_TF;
    const guest_trap *const trap = guest_launch(&stepping);
    write_dr6(0);
    if (trap->vector == VECTOR_DEBUG && trap->frame.cs == GUEST_CODE) {
        take_state(state, trap, next);
        return RUN_UNDER_WAY;
    }
    if (trap->frame.cs != GUEST_CODE)
        return RUN_STRAYED;
    if (writes_speculation_control(next, state)) {
        state->rip = next->opcode_end;
        return RUN_UNDER_WAY;
    }
    result->vector = trap->vector;
    result->address = read_cr2();
    return RUN_FAULTED;
}

run_ending run_step(const loaded_run *run, run_result *result)
{
    guest_state *const state = &result->end.state;
    const instruction next = decode(run, state->rip);
    if (next.opcode == RUN_FILLER)
        return RUN_STRAYED;
    if (is_unrepeatable(&next, state))
        return RUN_UNREPEATABLE;
    /* QEMU would hold our trap back too, and run the next instruction, which may be the exit. */
    if (next.opcode == STI) {
        state->rflags |= RFLAGS_IF;
        state->rip = next.opcode_end;
        return RUN_UNDER_WAY;
    }
    if (next.opcode != MOV_TO_CR || (next.modrm & ~7U) != MODRM_CR3)
        return execute(&next, result);

    const uint64_t tables = state->general[next.source] & ~CR3_KEEP_TLB;
    if (tables - RUN_TABLES >= RUN_TABLES_SIZE)
        return RUN_FOREIGN_CR3;
    if (run->has_pcid)
        return execute(&next, result);
    /* Without PCIDs bit 63 is reserved, so the write is made here, less that bit. */
    write_cr3(tables);
    state->rip = next.opcode_end + 1;
    return RUN_UNDER_WAY;
}

run_ending run_to_stop(const loaded_run *run, run_result *result)
{
    for (unsigned steps = 0; steps < RUN_STEP_LIMIT; steps++) {
        if (result->end.state.rip == run->request->stop)
            return RUN_REACHED_EXIT;
        const run_ending ending = run_step(run, result);
        if (ending != RUN_UNDER_WAY)
            return ending;
    }
    return RUN_STRAYED;
}
