/* As for the returns, each choice is mostly the ordinary one. */
#include "diff/entry_generate.h"

#include "diff/dice.h"

#define ABSENT_DATA UINT64_C(0x00cf13000000ffff)
#define LINUX_FMASK UINT64_C(0x257fd5)
enum { TYPE_INTERRUPT = 0xe, TYPE_TRAP = 0xf };

static bool is_near(uint64_t address, uint64_t page)
{
    return address - (page - GUEST_PAGE) < UINT64_C(3) * GUEST_PAGE;
}

/* Canonical, in either half, and clear of all that the guest maps. */
static uint64_t unmapped(const dice *roll)
{
    for (;;) {
        const uint64_t low = any(roll) >> (65 - roll->address_bits);
        const uint64_t address = one_in(roll, 4) ? low : ~low;
        if (address > UINT32_MAX && !is_near(address, CAUSES_HIGH) && !is_near(address, ENTRY_STACK_PAGE))
            return address;
    }
}

/* The handler's first instruction traps, by another vector than the one whose gate is on trial. */
static uint64_t handler(const dice *roll, unsigned vector)
{
    if (vector == VECTOR_PF || (vector != VECTOR_UD && one_in(roll, 8)))
        return CAUSES_HIGH + CAUSE_INVALID + below(roll, GUEST_PAGE - CAUSE_INVALID);
    return unmapped(roll);
}

/* With room for a frame below it, and for the words that the guest reads above. */
static uint64_t stack_top(const dice *roll)
{
    const uint64_t top = ENTRY_STACK_PAGE + 64 + below(roll, GUEST_PAGE - 128);
    return one_in(roll, 2) ? top : top & ~UINT64_C(15);
}

static uint64_t live_flags(const dice *roll, entry_cause cause)
{
    uint64_t flags = FLAGS_FIXED | (any(roll) & HARMLESS_FLAGS);
    flags |= one_in(roll, 4) && cause != CAUSE_INTERRUPT ? 0 : FLAG_MASK(FLAG_IF);
    flags |= cause == CAUSE_STEP || one_in(roll, 5) ? FLAG_MASK(FLAG_TF) : 0;
    flags |= cause == CAUSE_INTO ? FLAG_MASK(FLAG_OF) : 0;
    flags |= sometimes(roll, 4, FLAG_MASK(FLAG_NT));
    flags |= sometimes(roll, 4, FLAG_MASK(FLAG_RF));
    return flags | sometimes(roll, 8, (uint64_t)below(roll, 4) << FLAG_IOPL);
}

/* All of the state but RIP's offset in the page of causes. */
static void choose_state(const dice *roll, entry_trial *tried)
{
    const bool narrow = tried->cause == CAUSE_INTO || one_in(roll, 4);
    const bool in_kernel = !narrow && one_in(roll, cause_takes_gate(tried->cause) ? 2 : 8);
    const uint64_t width = narrow ? UINT32_MAX : UINT64_MAX;
    guest_frame *const from = &tried->from;
    from->rip = narrow || one_in(roll, 4) ? CAUSES_LOW : CAUSES_HIGH;
    from->cs = in_kernel ? ENTRY_KERNEL_CS : narrow ? ENTRY_USER_CS_32 : ENTRY_USER_CS;
    from->rflags = live_flags(roll, tried->cause);
    from->rsp = (in_kernel || one_in(roll, 8) ? stack_top(roll) : any(roll)) & width;
    from->ss = !in_kernel ? ENTRY_USER_SS : one_in(roll, 3) ? 0 : GUEST_DATA;
    tried->rcx = any(roll) & width;
    tried->r11 = any(roll) & width;
}

/* Neither instruction reads a descriptor, so any selector will do. */
static uint16_t kernel_selector(const dice *roll)
{
    if (one_in(roll, 16))
        return (uint16_t)below(roll, 8);
    return one_in(roll, 4) ? (uint16_t)any(roll) : ENTRY_KERNEL_CS;
}

static uint64_t flag_mask(const dice *roll)
{
    if (one_in(roll, 3))
        return (uint32_t)any(roll);
    return one_in(roll, 16) ? 0 : LINUX_FMASK ^ sometimes(roll, 2, UINT64_C(1) << below(roll, 22));
}

static uint64_t choose_msrs(const dice *roll, entry_trial *tried)
{
    tried->star = any(roll) & ~(UINT64_C(0xffff) << 32);
    tried->star |= (uint64_t)kernel_selector(roll) << 32;
    tried->fmask = flag_mask(roll);
    tried->lstar = handler(roll, VECTOR_COUNT);
    tried->cstar = handler(roll, VECTOR_COUNT);
    tried->sysenter_cs = kernel_selector(roll);
    tried->sysenter_eip = handler(roll, VECTOR_COUNT);
    tried->sysenter_esp = one_in(roll, 2) ? stack_top(roll) : unmapped(roll);
    return entry_msr_target(tried);
}

/* An empty descriptor raises #GP. An absent one raises #NP, or #SS if it is for the stack. */
static unsigned choose_bad_segment(const dice *roll, entry_trial *tried)
{
    const uint64_t ring = tried->from.cs & 3;
    tried->selector = (uint16_t)((tried->selector & ~3U) | ring);
    if (one_in(roll, 2))
        return VECTOR_GP;
    tried->descriptor = ABSENT_DATA | ring << 45;
    return tried->cause == CAUSE_LOAD_SS ? VECTOR_SS : VECTOR_NP;
}

static unsigned choose_vector(const dice *roll, entry_trial *tried)
{
    switch (tried->cause) {
    case CAUSE_INT:
        return below(roll, one_in(roll, 2) ? FIRST_INTERRUPT : VECTOR_COUNT);
    case CAUSE_INTERRUPT: /* The last is the APIC's spurious vector, for which Bochs takes no EOI. */
        return FIRST_INTERRUPT + below(roll, VECTOR_COUNT - 1 - FIRST_INTERRUPT);
    case CAUSE_LOAD_DS:
    case CAUSE_LOAD_SS:
        return choose_bad_segment(roll, tried);
    default:
        return CAUSES[tried->cause].vector;
    }
}

/* Type, DPL and P. A gate must not refuse INT n if the refusal would come back to the same gate. */
static uint64_t gate_access(const dice *roll, const entry_trial *tried)
{
    const bool is_int = CAUSES[tried->cause].source == BY_INT;
    const uint64_t type = one_in(roll, 3) ? TYPE_TRAP : TYPE_INTERRUPT;
    if (is_int && (tried->vector == VECTOR_GP || tried->vector == VECTOR_NP))
        return type | 0xe0;
    const uint64_t dpl = one_in(roll, 3) ? below(roll, 4) : is_int ? 3 : 0;
    const uint64_t access = (one_in(roll, 16) ? below(roll, 32) : type) | dpl << 5;
    return access | (one_in(roll, 16) ? 0 : 0x80);
}

static uint64_t choose_gate(const dice *roll, entry_trial *tried)
{
    tried->selector = (uint16_t)(ENTRY_SELECTORS_END + below(roll, GUEST_CODE - ENTRY_SELECTORS_END));
    tried->vector = (uint8_t)choose_vector(roll, tried);
    for (size_t i = 0; i < GUEST_STACKS; i++)
        tried->stacks[i] = stack_top(roll);
    /* Bochs gives a trap at the first instruction of an NMI's handler the interrupted RIP. */
    const uint64_t address =
        tried->cause == CAUSE_NMI ? CAUSES_HIGH + CAUSE_LATE : handler(roll, tried->vector);
    const uint64_t access = gate_access(roll, tried);
    const uint64_t ist = one_in(roll, 2) ? below(roll, GUEST_STACKS) : 0;
    uint64_t selector = one_in(roll, 2) ? GUEST_CODE : ENTRY_KERNEL_CS;
    selector |= sometimes(roll, 4, below(roll, 4));
    tried->gate[0] = (address & 0xffff) | selector << 16 | ist << 32 | access << 40 | (address >> 16) << 48;
    tried->gate[1] = address >> 32;
    return address;
}

static entry_trial entry_for(const dice *roll, entry_cause cause)
{
    entry_trial tried = {.cause = (uint8_t)cause};
    choose_state(roll, &tried);
    const uint64_t address = cause_takes_gate(cause) ? choose_gate(roll, &tried) : choose_msrs(roll, &tried);
    tried.from.rip +=
        cause == CAUSE_INT ? CAUSE_INTS + tried.vector * (unsigned)CAUSE_SLOT : cause * CAUSE_SLOT;
    if (tried.vector != VECTOR_DB && cause != CAUSE_NMI && one_in(roll, 4))
        tried.breakpoint = address;
    return tried;
}

void generate_entries(uint64_t seed, uint32_t stream, platform where, entry_trial *trials, size_t count)
{
    static const entry_cause MORE[] = {CAUSE_SYSCALL,  CAUSE_SYSCALL,  CAUSE_SYSCALL,
                                       CAUSE_SYSENTER, CAUSE_SYSENTER, CAUSE_INT,
                                       CAUSE_INT,      CAUSE_INT,      CAUSE_INTERRUPT};
    g_autoptr(GRand) source = dice_source(seed, stream);
    const dice roll = {source, where.la57 ? 57 : 48};
    for (size_t i = 0; i < count; i++) {
        const unsigned pick = below(&roll, CAUSE_COUNT + G_N_ELEMENTS(MORE));
        trials[i] = entry_for(&roll, pick < CAUSE_COUNT ? pick : MORE[pick - CAUSE_COUNT]);
    }
}
