/* Segment bases, selectors, MSRs and control registers. */
#include "exec/isa/meanings.h"
#include "spec/x86/msr.h"

static const struct {
    uint32_t index;
    cpu_register base;
} base_msrs[] = {
    {MSR_FS_BASE, CPU_FS_BASE}, {MSR_GS_BASE, CPU_GS_BASE}, {MSR_KERNEL_GS_BASE, CPU_OTHER_GS_BASE}};

void isa_swapgs(execution *run)
{
    const term base = run->cpu[CPU_GS_BASE];
    run->cpu[CPU_GS_BASE] = run->cpu[CPU_OTHER_GS_BASE];
    run->cpu[CPU_OTHER_GS_BASE] = base;
}

void isa_rdgsbase(execution *run)
{
    operand_write(run, 0, term_resize(run->cpu[CPU_GS_BASE], run->width));
}

void isa_wrgsbase(execution *run)
{
    run->cpu[CPU_GS_BASE] = term_resize(operand_read(run, 0), 64);
}

void isa_rdfsbase(execution *run)
{
    operand_write(run, 0, term_resize(run->cpu[CPU_FS_BASE], run->width));
}

void isa_wrfsbase(execution *run)
{
    run->cpu[CPU_FS_BASE] = term_resize(operand_read(run, 0), 64);
}

void isa_rdmsr(execution *run)
{
    const term index = register_read(run, FIELD_RCX, 32);
    term value = arbitrary(run, 64, "msr");
    for (size_t i = 0; i < G_N_ELEMENTS(base_msrs); i++)
        value = term_ite(term_is(index, base_msrs[i].index), run->cpu[base_msrs[i].base], value);
    register_write(run, FIELD_RAX, term_extract(value, 0, 32));
    register_write(run, FIELD_RDX, term_extract(value, 32, 32));
}

void isa_wrmsr(execution *run)
{
    const term index = register_read(run, FIELD_RCX, 32);
    const term value = term_concat(register_read(run, FIELD_RDX, 32), register_read(run, FIELD_RAX, 32));
    for (size_t i = 0; i < G_N_ELEMENTS(base_msrs); i++) {
        term *base = &run->cpu[base_msrs[i].base];
        *base = term_ite(term_is(index, base_msrs[i].index), value, *base);
    }
    run->outside->write_msr(run->outside->context, index, value);
}

void isa_read_control(execution *run)
{
    if (run->decoded->operands[1].reg == ZYDIS_REGISTER_CR3)
        operand_write(run, 0, run->cpu[CPU_CR3]);
    else if (run->decoded->operands[1].reg == ZYDIS_REGISTER_CR2)
        operand_write(run, 0, arbitrary(run, 64, USERS_STATE));
    else
        isa_read_unknown(run);
}

void isa_write_control(execution *run)
{
    const unsigned number = run->decoded->operands[0].reg - ZYDIS_REGISTER_CR0;
    const term value = operand_read(run, 1);
    if (number == 3) /* Bit 63 asks to keep the TLB, and is not stored. */
        run->cpu[CPU_CR3] = term_with(OP_AND, value, INT64_MAX);
    else if ((number == 0 || number == 4) && run->outside->write_control)
        run->outside->write_control(run->outside->context, number, value);
    else
        run->result.modelled = number == 2 || number == 8;
}

static term selector_of(execution *run, unsigned index, unsigned width)
{
    const ZydisRegister segment = run->decoded->operands[index].reg;
    const term selector = segment == ZYDIS_REGISTER_CS   ? term_resize(run->cpu[CPU_CS], 16)
                          : segment == ZYDIS_REGISTER_SS ? term_resize(run->cpu[CPU_SS], 16)
                                                         : arbitrary(run, 16, "selector");
    return term_resize(selector, width);
}

void isa_read_selector(execution *run)
{
    operand_write(run, 0, selector_of(run, 1, run->decoded->operands[0].size));
}

void isa_push_selector(execution *run)
{
    stack_push(run, selector_of(run, 0, run->width));
}

/* Loading FS or GS takes the base from a descriptor that the model does not know. DS, ES and SS have no base
 * in 64-bit mode. Loading SS also holds interrupts back for one instruction; the model lets them in. */
static void load_selector(execution *run, term selector)
{
    const ZydisRegister segment = run->decoded->operands[0].reg;
    if (segment == ZYDIS_REGISTER_FS || segment == ZYDIS_REGISTER_GS)
        run->cpu[segment == ZYDIS_REGISTER_FS ? CPU_FS_BASE : CPU_GS_BASE] =
            arbitrary(run, 64, "segment_base");
    else if (segment == ZYDIS_REGISTER_SS)
        run->cpu[CPU_SS] = term_resize(term_resize(selector, 16), 64);
    else
        run->result.modelled = segment == ZYDIS_REGISTER_DS || segment == ZYDIS_REGISTER_ES;
}

void isa_write_selector(execution *run)
{
    load_selector(run, operand_read(run, 1));
}

void isa_pop_selector(execution *run)
{
    load_selector(run, stack_pop(run, run->width));
}
