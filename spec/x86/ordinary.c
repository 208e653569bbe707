#include "spec/x86/ordinary.h"

static const uint64_t LAST_USER_PAGE = (UINT64_C(1) << 47) - 4096;

field ordinary_carries(exit_instruction instruction, field which)
{
    if (exit_is_sysexit(instruction))
        return which == FIELD_RDX ? FIELD_RIP : which == FIELD_RCX ? FIELD_RSP : FIELD_COUNT;
    return which == FIELD_RCX ? FIELD_RIP : which == FIELD_R11 ? FIELD_RFLAGS : FIELD_COUNT;
}

static term below(term word, uint64_t bound)
{
    return term_below(word, term_like(word, bound));
}

static term ordinary_flags(exit_instruction instruction, term flags)
{
    uint64_t fixed = ~FLAGS_DEFINED | FLAGS_IOPL | FLAG_MASK(FLAG_IF) | FLAG_MASK(FLAG_TF) |
                     FLAG_MASK(FLAG_RF) | FLAG_MASK(FLAG_VM);
    if (exit_is_sysexit(instruction))
        fixed |= FLAG_MASK(FLAG_VIF) | FLAG_MASK(FLAG_VIP);
    return term_is(term_with(OP_AND, flags, fixed), FLAGS_FIXED | FLAG_MASK(FLAG_IF));
}

term ordinary_holds(const machine *cpu, exit_instruction instruction, field_set clobbers, const frame *saved)
{
    const term *word = saved->word;
    const uint64_t bound = exit_is_32_bit(instruction) ? UINT64_C(1) << 32 : LAST_USER_PAGE;
    term holds = term_and(below(word[FIELD_RIP], bound), ordinary_flags(instruction, word[FIELD_RFLAGS]));
    holds = term_and(holds, term_equal(word[FIELD_CS], returns_user_cs(cpu, instruction)));
    holds = term_and(holds, term_equal(word[FIELD_SS], returns_user_ss(cpu, instruction)));
    if (exit_is_32_bit(instruction) || exit_is_sysexit(instruction))
        holds = term_and(holds, below(word[FIELD_RSP], bound));
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        const field carried = ordinary_carries(instruction, each);
        if (carried != FIELD_COUNT && !(clobbers & FIELD_BIT(each)))
            holds = term_and(holds, term_equal(word[each], word[carried]));
    }
    return holds;
}

frame ordinary_example(const machine *cpu, exit_instruction instruction)
{
    frame example;
    term *word = example.word;
    word[FIELD_RIP] = term_like(cpu->star, 0x401000);
    word[FIELD_RFLAGS] = term_like(cpu->star, FLAGS_FIXED | FLAG_MASK(FLAG_IF));
    word[FIELD_RSP] = term_like(cpu->star, exit_is_32_bit(instruction) ? 0xffffd000 : 0x7fffffffd000);
    word[FIELD_CS] = returns_user_cs(cpu, instruction);
    word[FIELD_SS] = returns_user_ss(cpu, instruction);
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        const field carried = ordinary_carries(instruction, each);
        if (each != FIELD_RSP)
            word[each] = carried == FIELD_COUNT ? term_like(cpu->star, 0x1000 + each) : word[carried];
    }
    return example;
}
