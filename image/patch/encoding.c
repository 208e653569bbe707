#include "image/patch/encoding.h"

#include <Zydis/Zydis.h>
#include <glib.h>
#include <string.h>

code_shape encoding_shape(const uint8_t *bytes, size_t available)
{
    static const uint8_t WRMSRNS[] = {0x0f, 0x01, 0xc6}; /* which Zydis 4.0 does not know */
    if (bytes && available >= sizeof WRMSRNS && memcmp(bytes, WRMSRNS, sizeof WRMSRNS) == 0)
        return (code_shape){.length = sizeof WRMSRNS};
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!bytes || !ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, available, &decoded)))
        return (code_shape){0};
    code_shape shape = {
        .length = decoded.length,
        .is_nop = decoded.mnemonic == ZYDIS_MNEMONIC_NOP &&
                  (decoded.opcode == OPCODE_NOP || decoded.opcode == 0x1f),
        .opcode_at = bytes[0] == OPCODE_CS,
    };
    if (decoded.raw.imm[0].is_relative) {
        shape.relative_at = decoded.raw.imm[0].offset;
        shape.relative_size = decoded.raw.imm[0].size / 8U;
    } else if (decoded.raw.disp.size && decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM &&
               decoded.raw.modrm.mod == 0 && decoded.raw.modrm.rm == 5) {
        shape.relative_at = decoded.raw.disp.offset;
        shape.relative_size = decoded.raw.disp.size / 8U;
    }
    return shape;
}

code_window encoding_skip(code_window code, unsigned count)
{
    g_assert(count <= code.length);
    return (code_window){code.bytes + count, code.address + count, code.length - count};
}

void encoding_nops(code_window code, unsigned longest)
{
    static const uint8_t nops[][11] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
        {0x66, 0x0f, 0x1f, 0x84},
        {0x66, 0x2e, 0x0f, 0x1f, 0x84},
        {0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84},
    };
    while (code.length > 0) {
        const unsigned size = MIN(code.length, longest);
        memcpy(code.bytes, nops[size - 1], size);
        code = encoding_skip(code, size);
    }
}

void encoding_relative(code_window code, const uint8_t *opcode, unsigned opcode_size, uint64_t target)
{
    const code_window rest = encoding_skip(code, opcode_size + 4);
    const uint32_t displacement = (uint32_t)(target - rest.address);
    memcpy(code.bytes, opcode, opcode_size);
    memcpy(code.bytes + opcode_size, &displacement, sizeof displacement);
    encoding_nops(rest, USUAL_LONGEST_NOP);
}

void encoding_branch(code_window code, uint8_t opcode, uint64_t target)
{
    encoding_relative(code, &opcode, 1, target);
}

void encoding_slot_branch(code_window code, uint8_t modrm, uint64_t slot)
{
    encoding_relative(code, (const uint8_t[]){OPCODE_INDIRECT, modrm}, 2, slot);
}

void encoding_short_jump(code_window code, uint64_t target)
{
    const code_window rest = encoding_skip(code, SHORT_JUMP_SIZE);
    code.bytes[0] = OPCODE_SHORT_JUMP;
    code.bytes[1] = (uint8_t)(target - rest.address);
    memset(rest.bytes, OPCODE_INT3, rest.length);
}

void encoding_register_branch(code_window code, bool is_call, unsigned number)
{
    const uint8_t branch[] = {0x41, OPCODE_INDIRECT, (uint8_t)((is_call ? 0xd0 : 0xe0) + number % 8)};
    const unsigned size = number < 8 ? 2 : 3;
    const code_window rest = encoding_skip(code, size);
    memcpy(code.bytes, branch + sizeof branch - size, size);
    if (is_call)
        encoding_nops(rest, USUAL_LONGEST_NOP);
    else
        memset(rest.bytes, OPCODE_INT3, rest.length);
}

void encoding_return(code_window code)
{
    memset(code.bytes, OPCODE_INT3, code.length);
    code.bytes[0] = OPCODE_RET;
}
