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

bool instruction_decode(instruction *decoded, const uint8_t *bytes, size_t available, uint64_t address)
{
    const ZydisDecoder decoder = long_mode_decoder();
    memset(decoded, 0, offsetof(instruction, operands[3]));
    decoded->address = address;
    const struct newcomer *newer = newcomer_at(bytes, available);
    ZydisDecoderContext context;
    if (ZYAN_FAILED(
            ZydisDecoderDecodeInstruction(&decoder, &context, newer ? (const uint8_t *)newer->like : bytes,
                                          newer ? strlen(newer->like) : available, &decoded->decoded)) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &decoded->decoded, decoded->operands,
                                               decoded->decoded.operand_count)))
        return false;
    if (newer) {
        decoded->decoded.length = (uint8_t)strlen(newer->bytes);
        decoded->eret = newer->eret;
    }
    memcpy(decoded->bytes, bytes, decoded->decoded.length);
    /* Zydis 4.1 has SWAPGS write GS, which would read as a load of the selector. */
    if (decoded->decoded.mnemonic == ZYDIS_MNEMONIC_SWAPGS) {
        decoded->decoded.operand_count = 0;
        decoded->operands[0] = (ZydisDecodedOperand){0};
    }
    decoded->flow = flow_of(&decoded->decoded);
    if (decoded->flow == FLOW_EXIT)
        decoded->exit = exit_of(&decoded->decoded);
    const ZydisDecodedOperand *first = &decoded->operands[0];
    decoded->is_direct = first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && first->imm.is_relative;
    if (decoded->is_direct)
        decoded->target = instruction_end(decoded) + first->imm.value.u;
    decoded->row = isa_find(decoded);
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
    *head = decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ? decoded.length
            : raw->disp.size                                      ? raw->disp.offset
            : raw->imm[0].size                                    ? raw->imm[0].offset
                                                                  : decoded.length;
    return decoded.length;
}

const char *fred_return_name(fred_return which)
{
    return which == ERETU ? "eretu" : which == ERETS ? "erets" : NULL;
}
