/* Each choice is mostly the ordinary one. A case then has few oddities, so that one fault does not hide the
 * next, and the emulators' known deviations stay a minority. */
#include "diff/generate.h"

#include "diff/dice.h"
#include "spec/x86/descriptor.h"

#define FLAT_CODE_64 UINT64_C(0x00affb000000ffff)
#define FLAT_CODE_32 UINT64_C(0x00cffb000000ffff)
#define FLAT_DATA UINT64_C(0x00cff3000000ffff)
#define DESCRIPTOR_LIMIT UINT64_C(0x008f00000000ffff)

static uint64_t edge_address(const dice *roll)
{
    static const unsigned EDGES[] = {16, 31, 32, 47, 47, 48, 56, 56, 57, 63};
    const uint64_t edge = UINT64_C(1) << EDGES[below(roll, G_N_ELEMENTS(EDGES))];
    const uint64_t side = one_in(roll, 3) ? -edge : edge;
    return side + below(roll, 4) - 2;
}

static uint64_t address(const dice *roll, bool narrow)
{
    const uint64_t user = any(roll) >> (narrow ? 32 : 65 - roll->address_bits);
    switch (below(roll, 24)) {
    case 0:
    case 1:
    case 2:
        return edge_address(roll);
    case 3:
        return ~user;
    case 4:
        return user ^ UINT64_C(1) << (32 + below(roll, 32));
    default:
        return user;
    }
}

static uint64_t target(const dice *roll, bool narrow)
{
    const uint64_t chosen = address(roll, narrow);
    /* Ring 3 may enter the landing page at its start alone. */
    return one_in(roll, 4) || (uint32_t)(chosen - TRIAL_LANDING) < GUEST_PAGE ? TRIAL_LANDING : chosen;
}

static uint64_t user_flags(const dice *roll)
{
    uint64_t flags = QUIET_RFLAGS | FLAG_MASK(FLAG_IF) | (any(roll) & HARMLESS_FLAGS);
    flags ^= sometimes(roll, 8, FLAG_MASK(FLAG_TF));
    flags ^= sometimes(roll, 10, FLAG_MASK(FLAG_RF));
    flags ^= sometimes(roll, 4, UINT64_C(1) << below(roll, 22));
    flags ^= sometimes(roll, 8, UINT64_C(1) << below(roll, 64));
    return one_in(roll, 50) ? any(roll) : flags;
}

static uint64_t live_flags(const dice *roll, probe chosen)
{
    uint64_t flags = QUIET_RFLAGS | (any(roll) & HARMLESS_FLAGS);
    flags |= sometimes(roll, 3, FLAG_MASK(FLAG_IF));
    flags |= sometimes(roll, 8, (uint64_t)below(roll, 4) << FLAG_IOPL);
    flags |= sometimes(roll, 12, FLAG_MASK(FLAG_NT));
    /* The interrupt probe sets IF by an STI, which must not be stepped. */
    const bool uses_sti = chosen == PROBE_INTERRUPT && flags & FLAG_MASK(FLAG_IF);
    return flags | sometimes(roll, 16, uses_sti ? 0 : FLAG_MASK(FLAG_TF));
}

/* What STAR or SYSENTER_CS holds: the user's selectors follow it. */
static uint16_t selector_base(const dice *roll, uint16_t usual)
{
    if (one_in(roll, 24))
        return (uint16_t)below(roll, 8);
    if (one_in(roll, 6))
        return (uint16_t)(below(roll, GUEST_CODE - 64) | sometimes(roll, 2, 3));
    return usual;
}

static uint64_t selector_slot(const dice *roll, uint64_t usual)
{
    uint64_t slot = usual;
    if (one_in(roll, 40))
        slot = below(roll, 4);
    else if (one_in(roll, 16))
        slot = below(roll, GUEST_CODE) | sometimes(roll, 2, 3);
    return slot | sometimes(roll, 16, any(roll) << 16);
}

/* Type, S, DPL, P; then AVL, L and the size bit. */
static uint64_t descriptor(const dice *roll, uint64_t usual)
{
    const uint64_t access = UINT64_C(1) << (40 + below(roll, 8));
    const uint64_t size = UINT64_C(1) << (52 + below(roll, 3));
    usual ^= sometimes(roll, 8, access);
    usual ^= sometimes(roll, 16, size);
    usual ^= sometimes(roll, 64, (uint64_t)below(roll, 256) << 40);
    return one_in(roll, 100) ? 0 : usual;
}

/* A short code segment, with RIP on either side of its limit. */
static void shorten(const dice *roll, trial_setup *setup, guest_frame *saved)
{
    const uint64_t limit = below(roll, 0x10000);
    const bool in_pages = one_in(roll, 2);
    setup->code_descriptor = (setup->code_descriptor & ~DESCRIPTOR_LIMIT) | limit | (uint64_t)in_pages << 55;
    saved->rip = (in_pages ? limit << 12 | 0xfff : limit) + below(roll, 3) - 1;
}

static trial reference_for(const dice *roll, tried_instruction instruction)
{
    const bool sysexit = exit_is_sysexit((exit_instruction)instruction);
    const bool narrow =
        instruction == TRY_IRETQ ? one_in(roll, 3) : exit_is_32_bit((exit_instruction)instruction);
    trial_setup setup = {.sysenter_cs = selector_base(roll, 0x10)};
    const uint64_t user_base = selector_base(roll, 0x23);
    setup.star = user_base << 48 | UINT64_C(0x10) << 32;
    setup.null_ss = one_in(roll, 8);
    setup.code_descriptor = descriptor(roll, narrow ? FLAT_CODE_32 : FLAT_CODE_64);
    setup.stack_descriptor = descriptor(roll, FLAT_DATA);
    if (one_in(roll, 32)) /* conforming, so any DPL will do */
        setup.code_descriptor ^= UINT64_C(1) << DESCRIPTOR_CONFORMING | (uint64_t)below(roll, 4)
                                                                            << DESCRIPTOR_DPL;

    const uint64_t cs = (sysexit ? setup.sysenter_cs + 16U : user_base) + (narrow ? 0 : 16);
    guest_frame saved;
    saved.rip = target(roll, narrow);
    saved.cs = selector_slot(roll, cs) | 3;
    saved.rflags = user_flags(roll);
    saved.rsp = address(roll, narrow);
    saved.ss = selector_slot(roll, ((sysexit ? cs : user_base) + 8) | 3);
    if (one_in(roll, 16))
        shorten(roll, &setup, &saved);
    return trial_of_frame(setup, saved);
}

static trial exit_for(const dice *roll, tried_instruction instruction, const trial *reference, probe chosen)
{
    trial exit = *reference;
    exit.instruction = instruction;
    exit.rflags = live_flags(roll, chosen);
    if (instruction == TRY_IRETQ)
        return exit;
    const guest_frame *const saved = &reference->popped;
    const uint64_t rip = one_in(roll, 16) ? target(roll, false) : saved->rip;
    if (exit_is_sysexit((exit_instruction)instruction)) {
        exit.rdx = rip;
        exit.rcx = saved->rsp;
    } else {
        exit.rcx = rip;
        exit.r11 = one_in(roll, 16) ? user_flags(roll) : saved->rflags;
        exit.rsp = saved->rsp;
    }
    return exit;
}

void generate_cases(uint64_t seed, uint32_t stream, platform where, replay_case *cases, size_t count)
{
    static const tried_instruction MIX[] = {TRY_SYSRETQ,  TRY_SYSRETQ,  TRY_SYSRETQ, TRY_SYSRETL,
                                            TRY_SYSEXITQ, TRY_SYSEXITL, TRY_IRETQ};
    g_autoptr(GRand) source = dice_source(seed, stream);
    const dice roll = {source, where.la57 ? 57 : 48};
    for (size_t i = 0; i < count; i++) {
        const tried_instruction instruction = MIX[below(&roll, G_N_ELEMENTS(MIX))];
        const probe chosen = below(&roll, PROBE_COUNT);
        trial *const both = cases[i].way;
        both[WAY_REFERENCE] = reference_for(&roll, instruction);
        both[WAY_EXIT] = exit_for(&roll, instruction, &both[WAY_REFERENCE], chosen);
        trial_aim(&both[WAY_EXIT], chosen);
        trial_aim(&both[WAY_REFERENCE], chosen);
    }
}
