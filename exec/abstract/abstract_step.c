#include "exec/abstract/abstract_step.h"

#include "exec/abstract/disturbance.h"

static term bus_load(void *context, term address, unsigned size, bool by_gs G_GNUC_UNUSED)
{
    abstract_run *run = context;
    term value = abstract_load(run->now, address);
    if (value && value->width >= size * 8)
        return run->known_load = term_resize(value, size * 8);
    value = abstract_unknown(&run->domain, size * 8);
    g_hash_table_insert(run->loaded, (void *)value, (void *)address);
    return value;
}

unsigned abstract_entry_register(const abstract_run *run, term value, uint64_t *offset)
{
    *offset = term_offset(value);
    unsigned which = 0;
    while (which < REGISTER_COUNT && run->domain.entry[which] != term_base(value))
        which++;
    return which;
}

void abstract_write(abstract_run *run, term address, term value, unsigned size)
{
    uint64_t offset;
    const unsigned pointer = abstract_entry_register(run, address, &offset);
    offset -= pointer == FIELD_RSP ? 8 : 0; /* RSP at the call is above the return address. */
    for (uint64_t byte = offset; pointer < REGISTER_COUNT && byte != offset + size; byte++)
        run->effects.words_at[pointer] |= byte / 8 < 64 ? UINT64_C(1) << byte / 8 : 0;
    if (address->tags & IS_ON_STACK || (run->now->is_exposed && !term_is_constant(address)))
        abstract_lose_exposed(&run->domain, run->now, address);
    if (value)
        abstract_expose(&run->domain, run->now, value);
    if (abstract_kind(&run->domain, address) & IS_ON_STACK) {
        run->effects.is_unbalanced |= address == run->domain.entry[FIELD_RSP] && !value;
        abstract_store(&run->domain, run->now, address, value, size);
    } else {
        run->effects.stores = true;
        run->has_stashed_return |= value == run->domain.return_address;
    }
}

result_effect abstract_source_word(const abstract_run *run, term value)
{
    term address = g_hash_table_lookup(run->loaded, value);
    if (address && term_is_constant(address))
        return (result_effect){RESULT_WORD, address->value};
    term offset = address ? term_binary(OP_SUB, address, run->domain.entry[CPU_GS_BASE]) : NULL;
    return offset && term_is_constant(offset) ? (result_effect){RESULT_PER_CPU_WORD, offset->value}
                                              : (result_effect){.kind = RESULT_OTHER};
}

void abstract_pop_flags_from(abstract_run *run, term address)
{
    uint64_t offset;
    const unsigned pointer = address ? abstract_entry_register(run, address, &offset) : REGISTER_COUNT;
    run->effects.flags_through |= pointer < REGISTER_COUNT && pointer != FIELD_RSP ? FIELD_BIT(pointer) : 0;
}

static void bus_store(void *context, term address, term value, bool by_gs G_GNUC_UNUSED)
{
    abstract_write(context, address, value, value->width / 8);
}

static term bus_arbitrary(void *context, unsigned width, const char *name G_GNUC_UNUSED)
{
    return abstract_unknown(&((abstract_run *)context)->domain, width);
}

static term bus_read_vector(void *context, unsigned word G_GNUC_UNUSED)
{
    return bus_arbitrary(context, 64, "vector");
}

static void bus_write_vector(void *context G_GNUC_UNUSED, unsigned word G_GNUC_UNUSED,
                             term value G_GNUC_UNUSED)
{
}

static void bus_write_msr(void *context, term index, term value G_GNUC_UNUSED)
{
    ((abstract_run *)context)->effects.disturbs_machine |= disturbs_by_msr(index);
}

void abstract_havoc(const abstract_run *run, field_set written)
{
    for (unsigned i = 0; i <= CPU_OF; i++) {
        if (i >= REGISTER_COUNT || written & FIELD_BIT(i))
            run->now->cpu[i] = abstract_unknown(&run->domain, run->now->cpu[i]->width);
    }
}

void abstract_call(abstract_run *run, const uint64_t words_at[REGISTER_COUNT])
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        for (uint64_t word = 0; word < 64 && words_at[i] >> word; word++) {
            if (words_at[i] >> word & 1)
                abstract_write(run, term_with(OP_ADD, run->now->cpu[i], word * 8), NULL, 8);
        }
    }
    for (field each = 0; each < FIELD_RIP; each++) {
        if (CALLER_SAVED & FIELD_BIT(each))
            abstract_expose(&run->domain, run->now, run->now->cpu[each]);
    }
    if (run->now->is_exposed)
        abstract_lose_exposed(&run->domain, run->now, NULL);
}

/* An instruction that the model lacks writes what its operands say. */
static void step_blindly(abstract_run *run, const instruction *decoded)
{
    bool stores = false;
    for (unsigned i = 0; i < decoded->operand_count; i++)
        stores |= decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                  decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (instruction_reads(decoded) & FIELD_BIT(each))
            abstract_expose(&run->domain, run->now, run->now->cpu[each]);
    }
    if (stores && run->now->is_exposed)
        abstract_lose_exposed(&run->domain, run->now, NULL);
    run->effects.stores |= stores;
    abstract_havoc(run, instruction_writes(decoded));
    if (decoded->cpu_flags && (decoded->cpu_flags->modified | decoded->cpu_flags->set_1) & ZYDIS_CPUFLAG_IF)
        run->now->cpu[CPU_IF] = abstract_unknown(&run->domain, 1);
}

step_result abstract_step(abstract_run *run, const instruction *decoded)
{
    const bus outside = {.load = bus_load,
                         .store = bus_store,
                         .arbitrary = bus_arbitrary,
                         .write_msr = bus_write_msr,
                         .context = run,
                         .frees_minor_flags = true,
                         .read_vector = bus_read_vector,
                         .write_vector = bus_write_vector};
    const abstract_state before = *run->now;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ)
        abstract_pop_flags_from(
            run, g_hash_table_lookup(run->loaded, abstract_load(run->now, before.cpu[FIELD_RSP])));
    run->known_load = NULL;
    const step_result result = step(decoded, run->now->cpu, &outside);
    /* A routine that writes whichever MSR it is given is not taken to write a base. */
    const bool is_any_msr = decoded->mnemonic == ZYDIS_MNEMONIC_WRMSR &&
                            !term_is_constant(term_resize(before.cpu[FIELD_RCX], 32));
    for (unsigned i = 0; i < CPU_COUNT && (!result.modelled || is_any_msr); i++)
        run->now->cpu[i] = before.cpu[i];
    if (!result.modelled)
        step_blindly(run, decoded);
    run->effects.enables_interrupts |= !abstract_is_at_most_entry_if(&run->domain, run->now->cpu[CPU_IF]);
    run->effects.disturbs_machine |=
        disturbs_by_step(&run->domain, decoded, before.cpu, run->now->cpu, run->known_load);
    term tables = run->now->cpu[CPU_CR3];
    run->effects.loads_fixed_cr3 |=
        tables->op == OP_AND && abstract_source_word(run, tables->operand[0]).kind != RESULT_OTHER;
    return result;
}
