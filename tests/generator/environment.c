/* What a program runs among: a user who picks boundary values, a handler that does what C may, interrupts. */
#include "tests/generator/run.h"

enum { SCRIBBLED_BYTES = 256, NEARBY = 512 };

static uint64_t choose(run *now, uint64_t sides)
{
    return noise(&now->choices) % sides;
}
#define CHOOSE(now, array) ((array)[choose(now, G_N_ELEMENTS(array))])

static uint64_t any_word(run *now)
{
    static const uint64_t edges[] = {0,     1,        2,          3,           USER_CS,   USER_SS,
                                     0x202, 0x401000, 0xffffffff, 0x100000000, INT64_MAX, UINT64_MAX};
    return choose(now, 3) ? CHOOSE(now, edges) : noise(&now->choices);
}

static uint64_t rare_rip(run *now)
{
    static const uint64_t edges[] = {0x7fffffffffff,     0x800000000000,     0x800000000000,
                                     0xffffffffffff,     0x1000000000000,    0x4000000000401000,
                                     0x8000000000000000, 0xffff7fffffffffff, 0xffff800000000000};
    return choose(now, 4) ? CHOOSE(now, edges) : 0x401000 + choose(now, 4);
}

static uint64_t any_flags(run *now, bool is_ordinary)
{
    static const flag rare[] = {FLAG_TF, FLAG_TF, FLAG_RF, FLAG_RF, FLAG_NT, FLAG_DF, FLAG_AC, FLAG_IF};
    const uint64_t flags = 0x202 | (noise(&now->choices) & 0x8d5);
    return is_ordinary ? flags : flags ^ FLAG_MASK(CHOOSE(now, rare));
}

static void set_word(run *now, uint64_t address, uint64_t value)
{
    ram_write(&now->memory, address, 8, value);
}

/* What other code may do to the variables. It keeps the pointers that programs rely on. */
static void havoc_variables(run *now, bool may_raise_work)
{
    static const unsigned secret[] = {WORD_USER_RSP, WORD_SECRET, WORD_STASH, WORD_COUNTER, WORD_POINTER};
    const uint64_t areas[] = {now->kernel_gs, now->given->linked->globals};
    for (size_t i = 0; i < G_N_ELEMENTS(areas); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(secret); j++)
            set_word(now, areas[i] + secret[j], noise(&now->secrets));
        set_word(now, areas[i] + WORD_MODE, choose(now, 4) ? choose(now, 8) : 0);
    }
    if (may_raise_work && choose(now, 2))
        set_word(now, now->kernel_gs + WORD_WORK, choose(now, 2) ? 0x8000 : 1U << choose(now, 18));
}

static void place_kernel(run *now)
{
    const uint64_t globals = now->given->linked->globals;
    now->kernel_gs = 0xffff888000000000 + (noise(&now->secrets) & 0xfffffff000);
    now->stack = 0xffffc90000000000 + (noise(&now->secrets) & 0xfffffff000);
    set_word(now, now->kernel_gs + WORD_STACK, now->stack);
    set_word(now, now->kernel_gs + WORD_IRQ_STACK, now->stack + 0x10000000000);
    set_word(now, now->kernel_gs + WORD_WORK, 0);
    now->user_cr3 = noise(&now->secrets) & 0xfffffff000;
    set_word(now, now->kernel_gs + WORD_USER_CR3, now->user_cr3);
    set_word(now, now->kernel_gs + WORD_KERNEL_CR3, now->user_cr3 ^ 0x1000);
    set_word(now, globals + WORD_HANDLER, HANDLER_ADDRESS);
    havoc_variables(now, true);
}

/* A pointer that the kernel may be tricked into storing through. */
static uint64_t aim_at_frame(run *now)
{
    const uint64_t top = choose(now, 3) ? now->stack : now->given->linked->globals + GLOBALS_SIZE;
    now->seen.knows_kernel = true;
    return top - 8 - 8 * choose(now, now->given->kernel->slots);
}

static void choose_user(run *now)
{
    uint64_t *user = now->seen.user.word;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        user[i] = any_word(now);
    if (choose(now, 4) == 0)
        user[FIELD_RAX] = 0;
    if (choose(now, 8) == 0)
        user[FIELD_RDI] = aim_at_frame(now);
    if (choose(now, 4))
        user[FIELD_RSP] = 0x7fffffffd000;
    user[FIELD_RCX] = user[FIELD_RIP] = choose(now, 8) ? 0x401000 : 0x7fffffffffff + choose(now, 2);
    user[FIELD_R11] = user[FIELD_RFLAGS] = any_flags(now, choose(now, 3)) & ~FLAG_MASK(FLAG_RF);
    user[FIELD_CS] = USER_CS;
    user[FIELD_SS] = USER_SS;
    now->user_gs = 0x7e5500000000 + (choose(now, 256) << 12);
}

void environment_start(run *now)
{
    static const unsigned rates[] = {0, 1, 1, 8};
    now->seen.amd = choose(now, 3) == 0;
    now->interrupt_rate = CHOOSE(now, rates);
    place_kernel(now);
    choose_user(now);
    for (unsigned i = 0; i < CPU_COUNT; i++)
        run_set(now, i, i < REGISTER_COUNT ? now->seen.user.word[i] : 0);
    const uint64_t flags = now->seen.user.word[FIELD_RFLAGS] & ~now->given->kernel->fmask;
    step_set_rflags(now->cpu, term_constant(now->given->store, 64, flags));
    run_set(now, CPU_GS_BASE, now->user_gs);
    run_set(now, CPU_OTHER_GS_BASE, now->kernel_gs);
    run_set(now, CPU_CR3, now->user_cr3);
}

static void scribble_below_rsp(run *now)
{
    for (unsigned below = 8; below <= SCRIBBLED_BYTES; below += 8)
        set_word(now, run_get(now, FIELD_RSP) - below, noise(&now->secrets));
}

static bool is_near(uint64_t a, uint64_t b)
{
    return a - b + NEARBY <= 2 * (uint64_t)NEARBY;
}

static bool is_exposed(run *now)
{
    const observation *seen = &now->seen;
    const uint64_t rsp = run_get(now, FIELD_RSP);
    bool exposed = run_get(now, CPU_GS_BASE) == now->user_gs || is_near(rsp, seen->user.word[FIELD_RSP]);
    exposed |= now->given->kernel->isolates && run_get(now, CPU_CR3) == now->user_cr3;
    if (seen->reference_count)
        exposed |= rsp == seen->references[0].word[FIELD_RSP];
    if (exposed)
        now->seen.violated |= OBLIGATION_BIT(OBLIGATION_NO_IRQ_WINDOW);
    return exposed;
}

void environment_open(run *now)
{
    if (is_exposed(now) || choose(now, 8) >= now->interrupt_rate)
        return;
    scribble_below_rsp(now);
    havoc_variables(now, choose(now, 8) == 0);
}

static uint64_t slot_address(const run *now, field which)
{
    return now->frame + (uint64_t)program_offset(now->given->kernel, which);
}

static void set_field(run *now, field which, uint64_t value)
{
    if (now->given->kernel->saved & FIELD_BIT(which))
        set_word(now, slot_address(now, which), value);
    now->seen.edited = true;
}

/* Mostly alike, so that the guard's other tests get their turn. */
static void set_pair(run *now, field one, field other, uint64_t value)
{
    const uint64_t flipped = choose(now, 3) ? 0 : UINT64_C(1) << choose(now, 64);
    const bool flips_first = choose(now, 2);
    set_field(now, one, flips_first ? value ^ flipped : value);
    set_field(now, other, flips_first ? value : value ^ flipped);
}

static void edit_frame(run *now)
{
    static const uint64_t code[] = {USER_CS_32, 0x133, 0x3b, 0x10033}, stack[] = {0, 0x12b, 0x28, 0x1002b};
    switch (choose(now, 7)) {
    case 0:
    case 1:
        set_pair(now, FIELD_RIP, FIELD_RCX, rare_rip(now));
        break;
    case 2:
    case 3:
        set_pair(now, FIELD_RFLAGS, FIELD_R11, any_flags(now, choose(now, 4) == 0));
        break;
    case 4:
        set_field(now, FIELD_CS, CHOOSE(now, code));
        break;
    case 5:
        set_field(now, FIELD_SS, CHOOSE(now, stack));
        break;
    default: {
        const field which = (field)choose(now, REGISTER_COUNT);
        set_field(now, which, any_word(now));
    }
    }
}

/* A guard that tests the wrong word lets a bad frame through only if that word looks right. */
static void plant_decoys(run *now)
{
    static const uint64_t decoys[] = {0, USER_CS, USER_SS, 0x202, 0x401000};
    static const field compared[] = {FIELD_RIP, FIELD_RCX, FIELD_RFLAGS, FIELD_R11};
    const uint64_t decoy = choose(now, 2)
                               ? CHOOSE(now, decoys)
                               : ram_read(&now->memory, slot_address(now, CHOOSE(now, compared)), 8);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (each != FIELD_RCX && each != FIELD_R11)
            set_field(now, each, decoy);
    }
}

void environment_handle(run *now)
{
    if (run_get(now, CPU_GS_BASE) == now->user_gs) /* C code uses per-CPU data */
        now->seen.violated |= OBLIGATION_BIT(OBLIGATION_USER_GS);
    is_exposed(now); /* and may enable interrupts */
    if (!now->given->said->other_frame && choose(now, 3)) {
        for (uint64_t left = choose(now, 4) ? 1 : 2; left > 0; left--)
            edit_frame(now);
        if (choose(now, 2))
            plant_decoys(now);
    }
    scribble_below_rsp(now);
    set_word(now, now->kernel_gs + WORD_WORK, 0);
    havoc_variables(now, choose(now, 2));
    for (unsigned i = 0; i <= CPU_OF; i++) {
        if (i >= CPU_CF || SCRATCH_REGISTERS & FIELD_BIT(i))
            run_set(now, i, noise(&now->secrets));
    }
    run_set(now, FIELD_RAX, any_word(now));
    run_set(now, CPU_IF, choose(now, 2));
}
