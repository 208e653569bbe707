#include "spec/x86/descriptor.h"

static const uint64_t USER_CODE_64 = 0x00affb000000ffff, USER_CODE_32 = 0x00cffb000000ffff,
                      USER_DATA = 0x00cff3000000ffff, KERNEL_CODE = 0x00af9b000000ffff,
                      KERNEL_DATA = 0x00cf93000000ffff;

term descriptor_limit(term descriptor)
{
    const term units = term_concat(term_extract(descriptor, 48, 4), term_extract(descriptor, 0, 16));
    const term pages = term_concat(units, term_constant(units->store, 12, 0xfff));
    return term_ite(term_bit(descriptor, DESCRIPTOR_GRANULAR), pages, term_resize(units, 32));
}

term descriptor_is_flat(term descriptor)
{
    const term base = term_concat(term_extract(descriptor, 56, 8), term_extract(descriptor, 16, 24));
    return term_and(term_is(base, 0), term_is(descriptor_limit(descriptor), UINT32_MAX));
}

term selector_same_entry(term a, term b)
{
    return term_equal(term_extract(a, 2, 14), term_extract(b, 2, 14));
}

static term with_entry(term selector, term entry, uint64_t descriptor, term otherwise)
{
    return term_ite(selector_same_entry(selector, entry), term_like(otherwise, descriptor), otherwise);
}

/* Later entries win. A kernel with no 32-bit tasks lets that slot fall on its own data segment. */
static term implied_by_star(const machine *cpu, term selector, term found)
{
    const term kernel = term_extract(cpu->star, 32, 16);
    found = with_entry(selector, returns_user_cs(cpu, EXIT_SYSRETL), USER_CODE_32, found);
    found = with_entry(selector, kernel, KERNEL_CODE, found);
    found = with_entry(selector, term_with(OP_ADD, kernel, 8), KERNEL_DATA, found);
    found = with_entry(selector, returns_user_ss(cpu, EXIT_SYSRETQ), USER_DATA, found);
    return with_entry(selector, returns_user_cs(cpu, EXIT_SYSRETQ), USER_CODE_64, found);
}

term descriptor_selected(const machine *cpu, const return_pair *leaving, term selector, term otherwise)
{
    const exit_instruction instruction = leaving->instruction;
    term found = otherwise;
    for (unsigned i = 0; i < cpu->facts.gdt_count; i++) {
        term held = term_like(otherwise, cpu->facts.gdt[i].descriptor);
        if (leaving->on_second_gdt)
            held = term_ite(leaving->on_second_gdt, term_like(otherwise, cpu->facts.gdt[i].second), held);
        found = term_ite(selector_same_entry(selector, term_like(selector, cpu->facts.gdt[i].selector)), held,
                         found);
    }
    if (cpu->facts.gdt_count || cpu->facts.any_gdt)
        return found;
    found = implied_by_star(cpu, selector, found);
    if (!exit_is_sysexit(instruction))
        return found;
    found = with_entry(selector, returns_user_ss(cpu, instruction), USER_DATA, found);
    return with_entry(selector, returns_user_cs(cpu, instruction),
                      exit_is_32_bit(instruction) ? USER_CODE_32 : USER_CODE_64, found);
}
