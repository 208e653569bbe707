#include "tests/support/test_case_steer.h"

enum { POST_CODE_PORT = 0x80, FLUSH_EVERYTHING = 2, X87_SSE_AVX = 7 };

static void patch(test_case *made, unsigned offset, unsigned bits, uint64_t value)
{
    memcpy(made->before.code + offset, &value, bits / 8);
    instruction_decode(&made->decoded, made->before.code, sizeof made->before.code, TEST_CASE_CODE);
}

void test_case_set_immediate(test_case *made, uint64_t value)
{
    patch(made, instruction_details_of(&made->decoded).whole.raw.imm[0].offset, made->decoded.immediate_size,
          value);
}

/* NULL for anything but a general register. */
static uint64_t *word_of(test_case *made, ZydisRegister name)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    const bool is_general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return is_general ? &made->before.word[whole - ZYDIS_REGISTER_RAX] : NULL;
}

/* A memory operand gets the value wherever in the window it comes to lie. */
static void set_operand(test_case *made, unsigned index, uint64_t value)
{
    const instruction_operand *operand = &made->decoded.operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        test_case_set_immediate(made, value);
    else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        *word_of(made, operand->reg) = value;
    for (unsigned at = 0; operand->type == ZYDIS_OPERAND_TYPE_MEMORY && at < TEST_CASE_WINDOW_SIZE; at += 8)
        memcpy(made->before.window + at, &value, 8);
}

static uint64_t address_of(test_case *made, const memory_operand *memory)
{
    const uint64_t *base = word_of(made, memory->base), *index = word_of(made, memory->index);
    uint64_t sum = (uint64_t)memory->displacement + (base ? *base : 0) + (index ? *index * memory->scale : 0);
    if (memory->base && !base)
        sum += instruction_end(&made->decoded);
    if (memory->base != ZYDIS_REGISTER_RSP && memory->base != ZYDIS_REGISTER_RBP)
        sum &= term_mask(made->decoded.address_width);
    return sum + (memory->segment == ZYDIS_REGISTER_GS   ? made->before.word[WORD_GS_BASE]
                  : memory->segment == ZYDIS_REGISTER_FS ? made->before.word[WORD_FS_BASE]
                                                         : 0);
}

static bool aim(test_case *made, const memory_operand *memory, uint64_t target)
{
    uint64_t *base = word_of(made, memory->base), *index = word_of(made, memory->index);
    if (index && !base)
        *index &= 0xffff;
    const uint64_t miss = target - address_of(made, memory);
    const instruction_details details = instruction_details_of(&made->decoded);
    const ZydisDecodedInstructionRaw *raw = &details.whole.raw;
    if (base)
        *base += miss;
    else
        patch(made, raw->disp.offset, raw->disp.size, (uint64_t)raw->disp.value + miss);
    return address_of(made, memory) == target;
}

static bool uses_vectors(const instruction *decoded)
{
    return isa_operand_is_vector(&decoded->operands[0]) || isa_operand_is_vector(&decoded->operands[1]);
}

/* The bits of an operand's offset in the window that may vary. */
static unsigned spread_of(const instruction *decoded, GRand *random)
{
    enum { LEGACY_AREA_BITS = 4096 };
    if (decoded->category == ZYDIS_CATEGORY_STRINGOP)
        return g_rand_boolean(random) ? 31 : 0x1ff;
    if (uses_vectors(decoded) || decoded->operands[0].size >= LEGACY_AREA_BITS)
        return 0xc0;
    const bool may_straddle = decoded->flow == FLOW_NEXT && decoded->row->oracle == ORACLE_HOST &&
                              !(decoded->attributes & ZYDIS_ATTRIB_ACCEPTS_LOCK);
    return may_straddle && g_rand_boolean(random) ? 0xff : 0xf0;
}

/* Hidden operands come last, and are aimed first: an explicit one may share RSP with them. */
static bool aim_operands(test_case *made, GRand *random)
{
    const instruction *decoded = &made->decoded;
    const ZydisMnemonic mnemonic = decoded->mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_LEA || mnemonic == ZYDIS_MNEMONIC_NOP)
        return true;
    for (unsigned i = decoded->operand_count; i-- > 0;) {
        const instruction_operand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        const unsigned spread = spread_of(decoded, random);
        const uint64_t target = TEST_CASE_WINDOW + 256 + (g_rand_int(random) & spread);
        if (!aim(made, &operand->mem,
                 mnemonic == ZYDIS_MNEMONIC_CLRSSBSY || mnemonic == ZYDIS_MNEMONIC_WRSSQ
                     ? TEST_CASE_BUSY_TOKEN
                     : target))
            return false;
    }
    return true;
}

static void steer_branch(test_case *made, GRand *random)
{
    const uint64_t distance = (uint64_t)g_rand_int_range(random, 16, 128);
    if (made->decoded.is_direct)
        test_case_set_immediate(made, g_rand_boolean(random) ? distance : -distance);
    else if (made->decoded.flow == FLOW_RETURN) /* Its hidden operands are RIP, RSP and the stack. */
        set_operand(made, made->decoded.operand_count - 1U, TEST_CASE_CODE + distance);
    else
        set_operand(made, 0, TEST_CASE_CODE + distance);
}

static uint64_t canonical_value(GRand *random)
{
    return (uint64_t)((int64_t)(test_case_value(random) << 16) >> 16);
}

static void steer_system_move(test_case *made, GRand *random)
{
    const instruction_operand *target = &made->decoded.operands[0];
    const uint64_t choice = g_rand_int(random);
    const char kind = isa_operand_kind(target);
    if (kind == 's')
        set_operand(made, 1, choice & 1 ? GUEST_DATA : 0);
    else if (kind == 'd')
        set_operand(made, 1, 0x400);
    else if (kind != 'c')
        return;
    else if (target->reg == ZYDIS_REGISTER_CR3)
        set_operand(made, 1, choice << 63 | TEST_CASE_ROOT_B | choice >> 20);
    else if (target->reg == ZYDIS_REGISTER_CR8)
        set_operand(made, 1, choice % 15);
    else if (target->reg != ZYDIS_REGISTER_CR2)
        set_operand(made, 1, target->reg == ZYDIS_REGISTER_CR0 ? TEST_CASE_CR0 : TEST_CASE_CR4);
}

static void steer_msr(uint64_t *word, GRand *random)
{
    static const uint32_t indices[] = {0xc0000100, 0xc0000101, 0xc0000102, 0xc0000082};
    const uint64_t value = canonical_value(random);
    word[FIELD_RCX] = word[FIELD_RCX] << 32 | indices[g_rand_int(random) % G_N_ELEMENTS(indices)];
    word[FIELD_RAX] = word[FIELD_RAX] << 32 | (uint32_t)value;
    word[FIELD_RDX] = word[FIELD_RDX] << 32 | value >> 32;
}

static void steer_shadow_stack(test_case *made, uint64_t mode)
{
    made->before.shadow_stack = mode;
    made->before.word[WORD_RFLAGS] &= ~FLAG_MASK(FLAG_IF);
}

static void steer_privileged(test_case *made, GRand *random)
{
    uint64_t *word = made->before.word;
    switch (made->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
        steer_system_move(made, random);
        break;
    case ZYDIS_MNEMONIC_POP: /* Its hidden operands are RSP and the stack. */
        set_operand(made, 2, g_rand_boolean(random) ? GUEST_DATA : 0);
        break;
    case ZYDIS_MNEMONIC_RDMSR:
    case ZYDIS_MNEMONIC_WRMSR:
        steer_msr(word, random);
        break;
    case ZYDIS_MNEMONIC_WRFSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
        set_operand(made, 0, canonical_value(random));
        break;
    case ZYDIS_MNEMONIC_WRPKRU:
        word[FIELD_RAX] &= ~UINT64_C(3); /* Bochs applies key 0 to the supervisor's pages too. */
        word[FIELD_RDX] <<= 32;
        G_GNUC_FALLTHROUGH;
    case ZYDIS_MNEMONIC_RDPKRU:
    case ZYDIS_MNEMONIC_XGETBV:
        word[FIELD_RCX] <<= 32;
        break;
    case ZYDIS_MNEMONIC_IN:
    case ZYDIS_MNEMONIC_OUT:
        set_operand(made, made->decoded.mnemonic == ZYDIS_MNEMONIC_IN, POST_CODE_PORT);
        break;
    case ZYDIS_MNEMONIC_INVPCID:
        set_operand(made, 0, FLUSH_EVERYTHING);
        G_GNUC_FALLTHROUGH;
    case ZYDIS_MNEMONIC_LDMXCSR:
        memset(made->before.window, 0, TEST_CASE_WINDOW_SIZE);
        break;
    case ZYDIS_MNEMONIC_XSETBV:
        word[FIELD_RAX] = word[FIELD_RAX] << 32 | X87_SSE_AVX;
        word[FIELD_RCX] <<= 32;
        word[FIELD_RDX] <<= 32;
        break;
    case ZYDIS_MNEMONIC_HLT:
        word[WORD_RFLAGS] |= FLAG_MASK(FLAG_IF);
        break;
    case ZYDIS_MNEMONIC_RDSSPD:
    case ZYDIS_MNEMONIC_RDSSPQ:
        steer_shadow_stack(made, g_rand_boolean(random) ? SHADOW_STACK_BUSY : SHADOW_STACK_OFF);
        break;
    case ZYDIS_MNEMONIC_INCSSPD:
    case ZYDIS_MNEMONIC_INCSSPQ:
    case ZYDIS_MNEMONIC_CLRSSBSY:
    case ZYDIS_MNEMONIC_WRSSQ:
        steer_shadow_stack(made, SHADOW_STACK_BUSY);
        break;
    case ZYDIS_MNEMONIC_SETSSBSY:
        steer_shadow_stack(made, SHADOW_STACK_FREE);
        break;
    default:
        break;
    }
}

static void steer_ordinary(test_case *made, GRand *random)
{
    const instruction *decoded = &made->decoded;
    const ZydisMnemonic mnemonic = decoded->mnemonic;
    uint64_t *word = made->before.word;
    if (decoded->flow != FLOW_NEXT)
        steer_branch(made, random);
    else if (decoded->category == ZYDIS_CATEGORY_STRINGOP)
        word[FIELD_RCX] = g_rand_int(random) % 25;
    else if (mnemonic == ZYDIS_MNEMONIC_ENTER) /* It probes the new top of the stack. */
        test_case_set_immediate(made, g_rand_int(random) % 200);
    else if (mnemonic == ZYDIS_MNEMONIC_DIV || mnemonic == ZYDIS_MNEMONIC_IDIV)
        word[FIELD_RDX] = (uint64_t)g_rand_int_range(random, -1, 2);
    else if (g_str_has_prefix(ZydisMnemonicGetString(mnemonic), "bt") &&
             !strcmp(isa_form_of(decoded).kinds, "mr"))
        set_operand(made, 1, (uint64_t)g_rand_int_range(random, -2000, 2000));
}

static bool has_mask(const instruction *decoded)
{
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    return g_str_has_prefix(name, "xsave") || g_str_has_prefix(name, "xrstor");
}

/* Zeros are a valid state to restore, but for the bit by which XRSTORS wants the compacted layout. */
static void steer_saved_state(test_case *made, GRand *random)
{
    static const char *const RESTORERS[] = {"fxrstor", "xrstor", "frstor", "fld", "vldmxcsr"};
    const char *name = ZydisMnemonicGetString(made->decoded.mnemonic);
    for (size_t i = 0; i < G_N_ELEMENTS(RESTORERS); i++) {
        if (g_str_has_prefix(name, RESTORERS[i]))
            memset(made->before.window, 0, TEST_CASE_WINDOW_SIZE);
    }
    for (unsigned at = 15; g_str_has_prefix(name, "xrstors") && at < TEST_CASE_WINDOW_SIZE; at += 64)
        made->before.window[at] = 0x80;
    if (has_mask(&made->decoded)) {
        made->before.word[FIELD_RAX] =
            made->before.word[FIELD_RAX] << 32 | (g_rand_int(random) & X87_SSE_AVX);
        made->before.word[FIELD_RDX] <<= 32;
    }
}

static bool keeps_mask(const test_case *made)
{
    return !has_mask(&made->decoded) ||
           ((uint32_t)made->before.word[FIELD_RAX] <= X87_SSE_AVX && !(uint32_t)made->before.word[FIELD_RDX]);
}

bool test_case_steer(test_case *made, GRand *random)
{
    steer_saved_state(made, random);
    if (made->decoded.row->oracle == ORACLE_HOST)
        steer_ordinary(made, random);
    else
        steer_privileged(made, random);
    /* Aiming may spoil a register that was just chosen. */
    return aim_operands(made, random) && keeps_mask(made) &&
           (made->decoded.mnemonic != ZYDIS_MNEMONIC_INVPCID ||
            *word_of(made, made->decoded.operands[0].reg) == FLUSH_EVERYTHING);
}
