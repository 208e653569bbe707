/* Instructions on state that the model does not keep. What they read from it is free, and what they write to
 * it is forgotten; their effect on the general registers, the flags and ordinary memory is covered. */
#include "exec/isa/meanings.h"
#include "exec/isa/step.h"
#include "exec/isa/table.h"

static bool only_waits(ZydisMnemonic name)
{
    return name == ZYDIS_MNEMONIC_NOP || name == ZYDIS_MNEMONIC_ENDBR32 || name == ZYDIS_MNEMONIC_ENDBR64 ||
           name == ZYDIS_MNEMONIC_PAUSE || name == ZYDIS_MNEMONIC_LFENCE || name == ZYDIS_MNEMONIC_MFENCE ||
           name == ZYDIS_MNEMONIC_SFENCE;
}

bool step_acts_unseen(const instruction *decoded)
{
    static isa_meaning *const forgetful[] = {
        isa_nothing,        isa_consume,      isa_verw,    isa_clrssbsy, isa_write_control,
        isa_write_selector, isa_pop_selector, isa_restore, isa_vzero,    isa_save_x87};
    for (size_t i = 0; decoded->row && i < G_N_ELEMENTS(forgetful); i++) {
        if (decoded->row->meaning == forgetful[i])
            return !only_waits(decoded->mnemonic);
    }
    return decoded->mnemonic == ZYDIS_MNEMONIC_IN || isa_operand_is_vector(&decoded->operands[0]);
}

static term unknown(execution *run, unsigned width)
{
    const ZydisMnemonic name = run->decoded->mnemonic;
    const bool is_users =
        name == ZYDIS_MNEMONIC_RDPKRU || name == ZYDIS_MNEMONIC_STMXCSR || name == ZYDIS_MNEMONIC_VSTMXCSR;
    return arbitrary(run, width, is_users ? USERS_STATE : ZydisMnemonicGetString(name));
}

void isa_nothing(execution *run)
{
    (void)run;
}

void isa_read_unknown(execution *run)
{
    operand_write(run, 0, unknown(run, run->decoded->operands[0].size));
}

void isa_read_unknown_pair(execution *run)
{
    register_write(run, FIELD_RAX, unknown(run, 32));
    register_write(run, FIELD_RDX, unknown(run, 32));
}

void isa_rdtscp(execution *run)
{
    isa_read_unknown_pair(run);
    register_write(run, FIELD_RCX, unknown(run, 32));
}

void isa_cpuid(execution *run)
{
    static const field OUTPUTS[] = {FIELD_RAX, FIELD_RDX, FIELD_RCX, FIELD_RBX};
    const char *name =
        term_is_constant(register_read(run, FIELD_RAX, 32)) ? "cpuid" : USERS_STATE; /* by its leaf */
    for (size_t i = 0; i < G_N_ELEMENTS(OUTPUTS); i++)
        register_write(run, OUTPUTS[i], arbitrary(run, 32, name));
}

void isa_rdpkru(execution *run)
{
    register_write(run, FIELD_RAX, unknown(run, 32));
    register_write(run, FIELD_RDX, term_constant(run->store, 32, 0));
}

static void report_in_carry(execution *run)
{
    flags_clear(run, FLAGS_ARITHMETIC);
    run->cpu[CPU_CF] = unknown(run, 1);
}

void isa_rdrand(execution *run)
{
    isa_read_unknown(run);
    report_in_carry(run);
}

/* The last operand is read, which matters to whoever watches the accesses. */
void isa_consume(execution *run)
{
    const unsigned last = run->decoded->operand_count_visible - 1U;
    const unsigned width = run->decoded->operands[last].size;
    for (unsigned done = 0; operand_is_memory(run, last) && done < width; done += 64)
        operand_load(run, last, done / 8, MIN(width - done, 64));
}

void isa_verw(execution *run)
{
    isa_consume(run);
    run->cpu[CPU_ZF] = unknown(run, 1);
}

void isa_lsl(execution *run)
{
    isa_verw(run);
    operand_write_if(run, 0, flag_is_set(run, CPU_ZF), unknown(run, run->decoded->operands[0].size));
}

/* Without shadow stacks this is a NOP, which is how kernels test for them. */
void isa_rdssp(execution *run)
{
    const term enabled = term_bit(arbitrary(run, 1, "shadow_stack_enabled"), 0);
    operand_write_if(run, 0, enabled, unknown(run, run->width));
}

/* The token that it clears is on a shadow stack, which is no ordinary memory. */
void isa_clrssbsy(execution *run)
{
    isa_consume(run);
    report_in_carry(run);
}
