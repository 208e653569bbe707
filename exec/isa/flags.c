/* The flags: how results set them, how conditions read them, and the instructions that touch nothing else. */
#include "exec/isa/meanings.h"

term flag_is_set(const execution *run, cpu_register which)
{
    return term_bit(run->cpu[which], 0);
}

void flag_set_if(execution *run, cpu_register which, term condition)
{
    run->cpu[which] = term_from_truth(condition, 1);
}

term flag_undefined(execution *run, cpu_register which)
{
    static const char *const names[] = {"undefined_cf", "undefined_pf", "undefined_af",
                                        "undefined_zf", "undefined_sf", "undefined_of"};
    return arbitrary(run, 1, names[which - CPU_CF]);
}

void flags_clear(execution *run, unsigned which)
{
    const term zero = term_constant(run->store, 1, 0);
    for (cpu_register each = CPU_CF; each <= CPU_OF; each++)
        if (which >> (each - CPU_CF) & 1)
            run->cpu[each] = zero;
}

void flags_undefine(execution *run, unsigned which)
{
    for (cpu_register each = CPU_CF; each <= CPU_OF; each++)
        if (which >> (each - CPU_CF) & 1)
            run->cpu[each] = flag_undefined(run, each);
}

static term parity(term result)
{
    enum { EVEN_NIBBLES = 0x9669 };
    const term nibble = term_binary(OP_XOR, term_extract(result, 0, 4), term_extract(result, 4, 4));
    const term table = term_constant(result->store, 16, EVEN_NIBBLES);
    return term_extract(term_binary(OP_SHR, table, term_resize(nibble, 16)), 0, 1);
}

void flags_describe(execution *run, term result)
{
    flag_set_if(run, CPU_ZF, term_is(result, 0));
    run->cpu[CPU_SF] = sign_of(result);
    run->cpu[CPU_PF] = run->outside->frees_minor_flags ? flag_undefined(run, CPU_PF) : parity(result);
}

static term is_less(const execution *run)
{
    return term_bit(term_binary(OP_XOR, run->cpu[CPU_SF], run->cpu[CPU_OF]), 0);
}

static term positive_condition(const execution *run, unsigned code)
{
    enum { OVERFLOW, BELOW, ZERO, BELOW_OR_EQUAL, SIGN, PARITY, LESS };
    switch (code) {
    case OVERFLOW:
        return flag_is_set(run, CPU_OF);
    case BELOW:
        return flag_is_set(run, CPU_CF);
    case ZERO:
        return flag_is_set(run, CPU_ZF);
    case BELOW_OR_EQUAL:
        return term_or(flag_is_set(run, CPU_CF), flag_is_set(run, CPU_ZF));
    case SIGN:
        return flag_is_set(run, CPU_SF);
    case PARITY:
        return flag_is_set(run, CPU_PF);
    case LESS:
        return is_less(run);
    default:
        return term_or(is_less(run), flag_is_set(run, CPU_ZF));
    }
}

term flags_condition(const execution *run)
{
    const unsigned code = run->decoded->opcode & 15U;
    const term condition = positive_condition(run, code >> 1);
    return code & 1 ? term_not(condition) : condition;
}

static void assign(execution *run, cpu_register which, bool value)
{
    run->cpu[which] = term_constant(run->store, 1, value);
}

void isa_clc(execution *run)
{
    assign(run, CPU_CF, false);
}

void isa_stc(execution *run)
{
    assign(run, CPU_CF, true);
}

void isa_cmc(execution *run)
{
    run->cpu[CPU_CF] = term_complement(run->cpu[CPU_CF]);
}

void isa_cld(execution *run)
{
    assign(run, CPU_DF, false);
}

void isa_std(execution *run)
{
    assign(run, CPU_DF, true);
}

void isa_cli(execution *run)
{
    assign(run, CPU_IF, false);
}

void isa_sti(execution *run)
{
    run->cpu[CPU_STI_SHADOW] = term_complement(run->cpu[CPU_IF]);
    assign(run, CPU_IF, true);
}

void isa_clac(execution *run)
{
    run->cpu[CPU_SYSTEM_FLAGS] = term_with(OP_AND, run->cpu[CPU_SYSTEM_FLAGS], ~FLAG_MASK(FLAG_AC));
}

void isa_stac(execution *run)
{
    run->cpu[CPU_SYSTEM_FLAGS] = term_with(OP_OR, run->cpu[CPU_SYSTEM_FLAGS], FLAG_MASK(FLAG_AC));
}

void isa_lahf(execution *run)
{
    const term low_flags = term_resize(step_rflags(run->cpu), 8);
    register_write(run, FIELD_RAX, term_concat(low_flags, register_read(run, FIELD_RAX, 8)));
}

void isa_sahf(execution *run)
{
    const term ah = term_extract(run->cpu[FIELD_RAX], 8, 8);
    run->cpu[CPU_CF] = term_extract(ah, FLAG_CF, 1);
    run->cpu[CPU_PF] = term_extract(ah, FLAG_PF, 1);
    run->cpu[CPU_AF] = term_extract(ah, FLAG_AF, 1);
    run->cpu[CPU_ZF] = term_extract(ah, FLAG_ZF, 1);
    run->cpu[CPU_SF] = term_extract(ah, FLAG_SF, 1);
}

void isa_pushf(execution *run)
{
    stack_push(run, term_with(OP_AND, step_rflags(run->cpu), ~(FLAG_MASK(FLAG_RF) | FLAG_MASK(FLAG_VM))));
}

/* In ring 0 POPF loads IF and IOPL too. It clears RF, and unlike STI it does not delay interrupts. */
void isa_popf(execution *run)
{
    const uint64_t loaded = FLAG_MASK(FLAG_TF) | 3 * FLAG_MASK(FLAG_IOPL) | FLAG_MASK(FLAG_NT) |
                            FLAG_MASK(FLAG_AC) | FLAG_MASK(FLAG_ID);
    const term kept = term_with(OP_AND, run->cpu[CPU_SYSTEM_FLAGS], ~(loaded | FLAG_MASK(FLAG_RF)));
    const term popped = stack_pop(run, 64);
    step_set_rflags(run->cpu, popped);
    run->cpu[CPU_SYSTEM_FLAGS] = term_binary(OP_OR, kept, term_with(OP_AND, popped, loaded));
}
