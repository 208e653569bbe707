/* Zydis formats the operands; the mnemonics are spelt as kernel developers know them from objdump. */
#include "exec/text/instruction_text.h"

#include "exec/isa/table.h"

static const char *size_suffix(unsigned width)
{
    return width == 8 ? "b" : width == 16 ? "w" : width == 32 ? "l" : width == 64 ? "q" : "";
}

static bool is_conditional(const instruction *decoded)
{
    const ZydisInstructionCategory category = decoded->category;
    return category == ZYDIS_CATEGORY_CMOV || category == ZYDIS_CATEGORY_SETCC ||
           (category == ZYDIS_CATEGORY_COND_BR && decoded->opcode < 0x90);
}

/* A suffix is due where memory is accessed and no register tells its size. */
static bool needs_suffix(const instruction *decoded)
{
    const instruction_operand *first = &decoded->operands[0];
    if (decoded->operand_count_visible == 0 || first->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return false;
    switch (decoded->category) {
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_SHIFT:
        return true;
    case ZYDIS_CATEGORY_BINARY:
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_LOGICAL:
        return decoded->operand_count_visible == 1 ||
               decoded->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    default:
        return false;
    }
}

static const char *other_spelling(const instruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CBW:
        return "cbtw";
    case ZYDIS_MNEMONIC_CWDE:
        return "cwtl";
    case ZYDIS_MNEMONIC_CDQE:
        return "cltq";
    case ZYDIS_MNEMONIC_CWD:
        return "cwtd";
    case ZYDIS_MNEMONIC_CDQ:
        return "cltd";
    case ZYDIS_MNEMONIC_CQO:
        return "cqto";
    case ZYDIS_MNEMONIC_PUSHFQ:
        return "pushf";
    case ZYDIS_MNEMONIC_POPFQ:
        return "popf";
    case ZYDIS_MNEMONIC_MOV:
        return decoded->immediate_size == 64 ? "movabs" : NULL;
    case ZYDIS_MNEMONIC_IRETQ:
        return fred_return_name(decoded->eret);
    case ZYDIS_MNEMONIC_SYSRET:
        return decoded->exit == EXIT_SYSRETQ ? "sysretq" : "sysretl";
    default:
        return NULL;
    }
}

static void append_mnemonic(GString *text, const instruction *decoded)
{
    static const char *const conditions[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                             "s", "ns", "p", "np", "l", "ge", "le", "g"};
    const ZydisMnemonic mnemonic = decoded->mnemonic;
    const char *name = ZydisMnemonicGetString(mnemonic);
    const char *size = size_suffix(decoded->operands[0].size);
    if (other_spelling(decoded))
        g_string_append(text, other_spelling(decoded));
    else if (is_conditional(decoded))
        g_string_append_printf(text, "%s%s",
                               name[0] == 'j'   ? "j"
                               : name[0] == 's' ? "set"
                                                : "cmov",
                               conditions[decoded->opcode & 15]);
    else if (mnemonic == ZYDIS_MNEMONIC_MOVZX || mnemonic == ZYDIS_MNEMONIC_MOVSX ||
             mnemonic == ZYDIS_MNEMONIC_MOVSXD)
        g_string_append_printf(text, "%.4s%s%s", name, size_suffix(decoded->operands[1].size), size);
    else if (decoded->category == ZYDIS_CATEGORY_STRINGOP)
        g_string_append_printf(text, "%.4s%s", name, size);
    else if (decoded->is_far)
        g_string_append_printf(text, "l%s%s", name, size_suffix(decoded->operand_width));
    else
        g_string_append_printf(text, "%s%s", name, needs_suffix(decoded) ? size : "");
}

static ZydisFormatter operand_formatter(void)
{
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        ZydisFormatterSetProperty(&formatter, settings[i].property, settings[i].value);
    return formatter;
}

static void append_operands(GString *text, const instruction *decoded)
{
    const ZydisFormatter formatter = operand_formatter();
    /* A long NOP has a register operand in its encoding only. */
    const unsigned count = decoded->category == ZYDIS_CATEGORY_WIDENOP ? 1 : decoded->operand_count_visible;
    const bool is_indirect =
        (decoded->flow == FLOW_JUMP || decoded->flow == FLOW_CALL) && !decoded->is_direct;
    const instruction_details details = instruction_details_of(decoded);
    for (unsigned i = count; i-- > 0;) {
        ZydisDecodedOperand shown = details.operands[i];
        if (shown.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && shown.imm.is_signed && !shown.imm.is_relative) {
            shown.imm.is_signed = ZYAN_FALSE;
            shown.imm.value.u &= term_mask(decoded->operand_width);
        }
        char operand[64] = "";
        ZydisFormatterFormatOperand(&formatter, &details.whole, &shown, operand, sizeof operand,
                                    decoded->address, NULL);
        g_string_append_printf(text, "%c%s%s", i == count - 1 ? ' ' : ',', is_indirect ? "*" : "", operand);
    }
}

char *instruction_text(const instruction *decoded)
{
    const ZydisInstructionAttributes has = decoded->attributes;
    GString *text = g_string_new(has & ZYDIS_ATTRIB_HAS_LOCK    ? "lock "
                                 : has & ZYDIS_ATTRIB_HAS_REP   ? "rep "
                                 : has & ZYDIS_ATTRIB_HAS_REPE  ? "repz "
                                 : has & ZYDIS_ATTRIB_HAS_REPNE ? "repnz "
                                                                : "");
    append_mnemonic(text, decoded);
    append_operands(text, decoded);
    return g_string_free(text, FALSE);
}

bool instruction_serialises(const instruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_MOV: {
        const char kind = isa_operand_kind(&decoded->operands[0]);
        return kind == 'd' || (kind == 'c' && decoded->operands[0].reg != ZYDIS_REGISTER_CR8);
    }
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_INVD:
    case ZYDIS_MNEMONIC_INVEPT:
    case ZYDIS_MNEMONIC_INVLPG:
    case ZYDIS_MNEMONIC_INVPCID:
    case ZYDIS_MNEMONIC_INVVPID:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_LGDT:
    case ZYDIS_MNEMONIC_LIDT:
    case ZYDIS_MNEMONIC_LLDT:
    case ZYDIS_MNEMONIC_LTR:
    case ZYDIS_MNEMONIC_RSM:
    case ZYDIS_MNEMONIC_SERIALIZE:
    case ZYDIS_MNEMONIC_WBINVD:
    case ZYDIS_MNEMONIC_WRMSR:
        return true;
    default:
        return false;
    }
}
