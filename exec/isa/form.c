/* Which row of the table, if any, models an instruction. */
#include "exec/isa/table.h"

char isa_operand_kind(const instruction_operand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return 'm';
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return 'i';
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return '?';
    switch (ZydisRegisterGetClass(operand->reg)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return 'r';
    case ZYDIS_REGCLASS_SEGMENT:
        return 's';
    case ZYDIS_REGCLASS_CONTROL:
        return 'c';
    case ZYDIS_REGCLASS_DEBUG:
        return 'd';
    case ZYDIS_REGCLASS_XMM:
        return 'x';
    case ZYDIS_REGCLASS_YMM:
        return 'y';
    default:
        return '?';
    }
}

bool isa_operand_is_vector(const instruction_operand *operand)
{
    const char kind = isa_operand_kind(operand);
    return kind == 'x' || kind == 'y';
}

isa_form isa_form_of(const instruction *decoded)
{
    isa_form form = {"-"};
    for (unsigned i = 0; i < decoded->operand_count_visible; i++)
        form.kinds[i] = isa_operand_kind(&decoded->operands[i]);
    return form;
}

bool isa_has_prefix(const instruction *decoded, uint8_t prefix)
{
    return memchr(decoded->bytes, prefix, decoded->prefix_count);
}

/* Encodings that no compiler emits, and that processors do not all run as they are decoded. */
static bool is_treacherous(const instruction *decoded, const ZydisDecodedInstruction *parts)
{
    /* Intel ignores this prefix on a near branch, and AMD cuts RIP to 16 bits. */
    if (decoded->flow != FLOW_NEXT && isa_has_prefix(decoded, PREFIX_OPERAND_SIZE))
        return true;
    /* AMD takes the condition from the prefix. */
    if (parts->mnemonic == ZYDIS_MNEMONIC_LOOPE || parts->mnemonic == ZYDIS_MNEMONIC_LOOPNE)
        return isa_has_prefix(decoded, PREFIX_REP) || isa_has_prefix(decoded, PREFIX_REPNE);
    /* AMD exchanges RAX with R8. */
    if (parts->mnemonic == ZYDIS_MNEMONIC_PAUSE)
        return parts->raw.rex.B;
    /* Only the Xeon Phi has these with VEX. */
    if (parts->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX &&
        (parts->mnemonic == ZYDIS_MNEMONIC_LZCNT || parts->mnemonic == ZYDIS_MNEMONIC_TZCNT ||
         parts->mnemonic == ZYDIS_MNEMONIC_POPCNT))
        return true;
    /* Skylake traps on this prefix beside REX.W, and a hypervisor may then run it in its own way. */
    if (parts->mnemonic == ZYDIS_MNEMONIC_MOVBE && parts->raw.rex.W &&
        isa_has_prefix(decoded, PREFIX_OPERAND_SIZE))
        return true;
    /* This SIB byte means "no base", but with an extension bit Zydis 4.0 reads it as R13D. */
    const bool is_extended =
        parts->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? !parts->raw.vex.B : parts->raw.rex.B;
    return parts->address_width == 32 && (parts->attributes & ZYDIS_ATTRIB_HAS_SIB) &&
           parts->raw.modrm.mod == 0 && parts->raw.sib.base == 5 && is_extended;
}

static bool lists(const char *forms, const char *form)
{
    const size_t length = strlen(form);
    for (const char *at = strstr(forms, form); at; at = strstr(at + 1, form))
        if ((at == forms || at[-1] == ' ') && (at[length] == '\0' || at[length] == ' '))
            return true;
    return false;
}

/* For each mnemonic, the range of the table that holds its rows. */
typedef struct {
    const isa_row *first, *end;
} row_range;

static void *index_rows(void *index)
{
    size_t count = 0;
    const isa_row *rows = isa_rows(&count);
    for (const isa_row *row = rows; row < rows + count; row++) {
        row_range *range = (row_range *)index + row->mnemonic;
        *range = (row_range){range->first ? range->first : row, row + 1};
    }
    return index;
}

static row_range rows_of(ZydisMnemonic mnemonic)
{
    static row_range index[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    static GOnce indexed = G_ONCE_INIT;
    return ((const row_range *)g_once(&indexed, index_rows, index))[mnemonic];
}

const isa_row *isa_find(const instruction *decoded, const ZydisDecodedInstruction *parts)
{
    const ZydisInstructionEncoding encoding = parts->encoding;
    if (decoded->flow == FLOW_FOREIGN || is_treacherous(decoded, parts) ||
        (encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY && encoding != ZYDIS_INSTRUCTION_ENCODING_VEX))
        return NULL;
    const isa_form form = isa_form_of(decoded);
    const row_range rows = rows_of(decoded->mnemonic);
    for (const isa_row *row = rows.first; row != rows.end; row++)
        if (row->mnemonic == decoded->mnemonic && (row->widths & decoded->operand_width) &&
            lists(row->forms, form.kinds))
            return row;
    return NULL;
}
