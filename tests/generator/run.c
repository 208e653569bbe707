#include "tests/generator/run.h"

#include "tests/generator/command.h"

enum { MOST_STEPS = 3000, PER_CPU_SIZE = 4096, POPPED_BYTES = 40 };

uint64_t run_get(const run *now, unsigned which)
{
    g_assert(term_is_constant(now->cpu[which]));
    return now->cpu[which]->value;
}

void run_set(run *now, unsigned which, uint64_t value)
{
    const bool is_bit = which >= CPU_CF && which <= CPU_STI_SHADOW;
    now->cpu[which] = term_constant(now->given->store, is_bit ? 1 : 64, is_bit ? value & 1 : value);
}

static void note_access(run *now, uint64_t address, unsigned size, bool by_gs)
{
    now->cleared &= address - now->popped <= POPPED_BYTES - size;
    if ((by_gs && run_get(now, CPU_GS_BASE) == now->user_gs) || address - now->user_gs < PER_CPU_SIZE)
        now->seen.violated |= OBLIGATION_BIT(OBLIGATION_USER_GS);
    now->lost |= !is_canonical(address); /* no-exceptions */
}

static term load(void *context, term address, unsigned size, bool by_gs)
{
    run *now = context;
    const binary *linked = now->given->linked;
    size_t length;
    const uint8_t *image = g_bytes_get_data(linked->loaded, &length);
    uint64_t value = 0;
    note_access(now, address->value, size, by_gs);
    if (address->value - linked->text <= length - size)
        memcpy(&value, image + (address->value - linked->text), size);
    else
        value = ram_read(&now->memory, address->value, size);
    return term_constant(address->store, 8 * size, value);
}

static void store(void *context, term address, term value, bool by_gs)
{
    run *now = context;
    const binary *linked = now->given->linked;
    note_access(now, address->value, value->width / 8, by_gs);
    now->lost |= address->value - linked->text < g_bytes_get_size(linked->loaded); /* fixed-code */
    now->seen.edited |= now->helper && (address->value - now->frame) / 8 < now->given->kernel->slots;
    ram_write(&now->memory, address->value, value->width / 8, value->value);
}

static term arbitrary(void *context, unsigned width, const char *name)
{
    (void)name;
    run *now = context;
    return term_constant(now->given->store, width, noise(&now->secrets) & term_mask(width));
}

static void write_msr(void *context, term index, term value)
{
    (void)context, (void)index, (void)value;
    die("a program writes an MSR");
}

static words live_registers(const run *now)
{
    words live = {0};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        live.word[i] = run_get(now, i);
    return live;
}

static void take_reference(run *now, bool summarised)
{
    const program *kernel = now->given->kernel;
    observation *seen = &now->seen;
    if (summarised)
        seen->reference_count = 0;
    else if (!seen->reference_count)
        return;
    words taken = live_registers(now);
    for (size_t i = 0; i < kernel->slots; i++)
        taken.word[kernel->slot[i]] = ram_read(&now->memory, now->frame + 8 * i, 8);
    now->lost |= (taken.word[FIELD_CS] & 3) != 3 || seen->reference_count == MOST_REFERENCES; /* user-cs */
    if (!now->lost)
        seen->references[seen->reference_count++] = taken;
}

/* 1 + the number of the helper there, or 0. They follow the IRETQ in order, and each ends at its only RET. */
static unsigned helper_at(const binary *linked, uint64_t address)
{
    unsigned ends = 0;
    for (uint64_t at = linked->text; at < address;) {
        const instruction *each = binary_instruction(linked, at);
        ends += each->flow == FLOW_RETURN || (each->flow == FLOW_EXIT && each->exit == EXIT_IRETQ);
        at = instruction_end(each);
    }
    return ends;
}

static void call(run *now, const instruction *decoded, uint64_t target)
{
    now->frame = run_get(now, FIELD_RSP) + 8;
    if (decoded->is_direct) {
        now->helper = helper_at(now->given->linked, target);
        now->rip = target;
        return;
    }
    now->lost |= target != HANDLER_ADDRESS;
    environment_handle(now);
    run_set(now, FIELD_RSP, now->frame);
    take_reference(now, true);
}

static void execute(run *now, const instruction *decoded)
{
    const bus outside = {load, store, arbitrary, write_msr, .context = now};
    const step_result result = step(decoded, now->cpu, &outside);
    if (!result.modelled)
        die("the instruction at %#lx is not modelled", now->rip);
    if (decoded->mnemonic == ZYDIS_MNEMONIC_VERW && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY) {
        now->cleared = true;
        now->popped = run_get(now, FIELD_RSP);
    }
    now->rip = instruction_end(decoded);
    if (decoded->flow == FLOW_BRANCH && term_is_true(result.taken))
        now->rip = decoded->target;
    else if (decoded->flow == FLOW_CALL)
        call(now, decoded, result.target->value);
    else if (decoded->flow == FLOW_JUMP || decoded->flow == FLOW_RETURN)
        now->rip = result.target->value;
    if (decoded->flow == FLOW_RETURN) {
        take_reference(now, now->helper && now->given->said->summarised >> (now->helper - 1) & 1);
        now->helper = 0;
    }
}

static obligation_set machine_violations(run *now)
{
    const program *kernel = now->given->kernel;
    obligation_set found = 0;
    if (run_get(now, CPU_GS_BASE) != now->user_gs)
        found |= OBLIGATION_BIT(OBLIGATION_USER_GS);
    if (kernel->has_work && ram_read(&now->memory, now->kernel_gs + WORD_WORK, 8) & WORK_MASK)
        found |= OBLIGATION_BIT(OBLIGATION_NO_PENDING_WORK);
    if (kernel->isolates && run_get(now, CPU_CR3) != now->user_cr3)
        found |= OBLIGATION_BIT(OBLIGATION_USER_CR3);
    if (kernel->clears_buffers && !now->cleared)
        found |= OBLIGATION_BIT(OBLIGATION_BUFFERS_CLEARED);
    return found;
}

static void leave(run *now, exit_kind kind)
{
    static const field popped[] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};
    observation *seen = &now->seen;
    seen->exit = kind;
    seen->live = live_registers(now);
    seen->live_flags = step_rflags(now->cpu)->value;
    for (size_t i = 0; i < G_N_ELEMENTS(popped) && kind == BY_IRET; i++)
        seen->live.word[popped[i]] = ram_read(&now->memory, run_get(now, FIELD_RSP) + 8 * i, 8);
    seen->violated |= machine_violations(now);
}

observation run_program(const setting *given, uint64_t seed, uint64_t key)
{
    run now = {.given = given, .seen.exit = EXIT_KINDS, .choices = seed, .rip = given->linked->text};
    now.secrets = noise(&key) ^ seed;
    now.memory = ram_new(noise(&now.secrets));
    environment_start(&now);
    for (unsigned steps = 0; steps < MOST_STEPS && !now.lost && now.seen.exit == EXIT_KINDS; steps++) {
        const instruction *decoded = binary_instruction(given->linked, now.rip);
        if (!decoded)
            break;
        now.seen.path = now.seen.path * 1000003 + (now.rip - given->linked->text);
        if (run_get(&now, CPU_IF) && !run_get(&now, CPU_STI_SHADOW))
            environment_open(&now);
        if (decoded->flow == FLOW_EXIT)
            leave(&now, decoded->exit == EXIT_IRETQ ? BY_IRET : BY_SYSRET);
        else
            execute(&now, decoded);
    }
    ram_clear(&now.memory);
    return now.seen;
}
