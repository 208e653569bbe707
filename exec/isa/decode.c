/* From bytes to an instruction, its flow and its row of the table. */
#include "exec/isa/table.h"

#include <string.h>

static ZydisDecoder long_mode_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static flow flow_of(const ZydisDecodedInstruction *decoded)
{
    if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return FLOW_FOREIGN;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return FLOW_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_RET:
        return FLOW_RETURN;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_INT3:
        return FLOW_TRAP;
    case ZYDIS_MNEMONIC_SYSRET:
    case ZYDIS_MNEMONIC_SYSEXIT:
    case ZYDIS_MNEMONIC_IRETQ:
        return FLOW_EXIT;
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_UIRET:
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_RSM:
    case ZYDIS_MNEMONIC_VMLAUNCH:
    case ZYDIS_MNEMONIC_VMRESUME:
    case ZYDIS_MNEMONIC_VMRUN:
    case ZYDIS_MNEMONIC_XABORT:
    case ZYDIS_MNEMONIC_XEND:
        return FLOW_FOREIGN;
    default:
        return decoded->meta.category == ZYDIS_CATEGORY_COND_BR ? FLOW_BRANCH : FLOW_NEXT;
    }
}

static exit_instruction exit_of(const ZydisDecodedInstruction *decoded)
{
    const bool wide = decoded->operand_width == 64;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_SYSRET)
        return wide ? EXIT_SYSRETQ : EXIT_SYSRETL;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_SYSEXIT)
        return wide ? EXIT_SYSEXITQ : EXIT_SYSEXITL;
    return EXIT_IRETQ;
}

/* Zydis 4.0 knows none of these. Each is decoded as the older instruction that it is modelled on. */
static const struct newcomer {
    const char *bytes, *like;
    fred_return eret;
} NEWCOMERS[] = {{"\xf3\x0f\x01\xca", "\x48\xcf", ERETU},
                 {"\xf2\x0f\x01\xca", "\x48\xcf", ERETS},
                 {"\x0f\x01\xc6", "\x0f\x30", NO_ERET} /* WRMSRNS */};

static const struct newcomer *newcomer_at(const uint8_t *bytes, size_t available)
{
    const bool may_be = available >= 3 && (bytes[1] == 1 || bytes[2] == 1);
    for (const struct newcomer *each = NEWCOMERS; may_be && each < NEWCOMERS + G_N_ELEMENTS(NEWCOMERS);
         each++) {
        if (available >= strlen(each->bytes) && memcmp(bytes, each->bytes, strlen(each->bytes)) == 0)
            return each;
    }
    return NULL;
}

static bool read_details(instruction_details *details, const uint8_t *bytes, size_t available)
{
    const ZydisDecoder decoder = long_mode_decoder();
    const struct newcomer *newer = newcomer_at(bytes, available);
    ZydisDecoderContext context;
    if (ZYAN_FAILED(
            ZydisDecoderDecodeInstruction(&decoder, &context, newer ? (const uint8_t *)newer->like : bytes,
                                          newer ? strlen(newer->like) : available, &details->whole)) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &details->whole, details->operands,
                                               details->whole.operand_count)))
        return false;
    if (newer) {
        details->whole.length = (uint8_t)strlen(newer->bytes);
        details->whole.raw.prefix_count = 0;
    }
    /* Zydis 4.1 has SWAPGS write GS, which would read as a load of the selector. */
    if (details->whole.mnemonic == ZYDIS_MNEMONIC_SWAPGS)
        details->whole.operand_count = 0;
    return true;
}

instruction_details instruction_details_of(const instruction *decoded)
{
    instruction_details details = {0};
    read_details(&details, decoded->bytes, decoded->length);
    return details;
}

bool instruction_fixed_address(const instruction *decoded, unsigned operand, uint64_t *address)
{
    const instruction_details details = instruction_details_of(decoded);
    return ZYAN_SUCCESS(
        ZydisCalcAbsoluteAddress(&details.whole, &details.operands[operand], decoded->address, address));
}

static void copy_operand(instruction_operand *ours, const ZydisDecodedOperand *theirs)
{
    ours->type = (uint8_t)theirs->type;
    ours->actions = theirs->actions;
    ours->is_hidden = theirs->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    ours->size = theirs->size;
    if (theirs->type == ZYDIS_OPERAND_TYPE_REGISTER)
        ours->reg = (uint16_t)theirs->reg.value;
    if (theirs->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        ours->immediate = theirs->imm.value.u;
    if (theirs->type == ZYDIS_OPERAND_TYPE_MEMORY)
        ours->mem = (memory_operand){(uint8_t)theirs->mem.type,     theirs->mem.scale,
                                     (uint16_t)theirs->mem.segment, (uint16_t)theirs->mem.base,
                                     (uint16_t)theirs->mem.index,   theirs->mem.disp.value};
}

static void copy_details(instruction *ours, const instruction_details *details)
{
    const ZydisDecodedInstruction *theirs = &details->whole;
    ours->length = theirs->length;
    ours->mnemonic = theirs->mnemonic;
    ours->category = theirs->meta.category;
    ours->attributes = theirs->attributes;
    ours->cpu_flags = theirs->cpu_flags;
    ours->prefix_count = theirs->raw.prefix_count;
    ours->opcode = theirs->opcode;
    ours->operand_width = theirs->operand_width;
    ours->address_width = theirs->address_width;
    ours->immediate_size = theirs->raw.imm[0].size;
    ours->immediate_byte = (uint8_t)theirs->raw.imm[0].value.u;
    ours->operand_count = theirs->operand_count;
    ours->operand_count_visible = theirs->operand_count_visible;
    ours->is_vex = theirs->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
    ours->is_far = theirs->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    for (unsigned i = 0; i < theirs->operand_count; i++)
        copy_operand(&ours->operands[i], &details->operands[i]);
}

bool instruction_decode(instruction *decoded, const uint8_t *bytes, size_t available, uint64_t address)
{
    memset(decoded, 0, sizeof *decoded);
    decoded->address = address;
    instruction_details details;
    if (!read_details(&details, bytes, available))
        return false;
    copy_details(decoded, &details);
    memcpy(decoded->bytes, bytes, decoded->length);
    const struct newcomer *newer = newcomer_at(bytes, available);
    decoded->eret = newer ? newer->eret : NO_ERET;
    decoded->flow = flow_of(&details.whole);
    if (decoded->flow == FLOW_EXIT)
        decoded->exit = exit_of(&details.whole);
    decoded->is_direct =
        decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && details.operands[0].imm.is_relative;
    if (decoded->is_direct)
        decoded->target = instruction_end(decoded) + decoded->operands[0].immediate;
    decoded->row = isa_find(decoded, &details.whole);
    return true;
}

unsigned instruction_measure(const uint8_t *bytes, size_t available, unsigned *head)
{
    const struct newcomer *newer = newcomer_at(bytes, available);
    if (newer)
        return *head = (unsigned)strlen(newer->bytes);
    ZydisDecoder decoder = long_mode_decoder();
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    ZydisDecodedInstruction decoded;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, available, &decoded)))
        return 0;
    /* 3DNow! ends in its opcode, and a vector instruction's last byte may name a register. */
    const ZydisDecodedInstructionRaw *raw = &decoded.raw;
    /* A SIB byte bears on the length only where ModRM has no displacement to give. */
    const bool has_idle_sib = decoded.attributes & ZYDIS_ATTRIB_HAS_SIB && raw->modrm.mod;
    *head = decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ? decoded.length
            : has_idle_sib                                        ? raw->sib.offset
            : raw->disp.size                                      ? raw->disp.offset
            : raw->imm[0].size                                    ? raw->imm[0].offset
                                                                  : decoded.length;
    return decoded.length;
}

const char *fred_return_name(fred_return which)
{
    return which == ERETU ? "eretu" : which == ERETS ? "erets" : NULL;
}
