#include "image/patch/relocate.h"

static bool fits(uint64_t displacement, unsigned size)
{
    return load_signed((const uint8_t *)&displacement, size) == displacement;
}

bool relocate_field(uint8_t *field, unsigned size, uint64_t distance)
{
    const uint64_t moved = load_signed(field, size) + distance;
    memcpy(field, &moved, size);
    return fits(moved, size);
}

bool relocate_shorten_jump(code_window jump)
{
    const uint64_t target = jump.address + BRANCH_SIZE + load_signed(jump.bytes + 1, 4);
    if (!fits(target - jump.address - SHORT_JUMP_SIZE, 1))
        return false;
    encoding_short_jump(jump, target);
    return true;
}

const char *relocate_each(const image *kernel, const edit *alternative, code_window code,
                          relocation_rule *rule)
{
    for (unsigned at = 0; at < alternative->replacement_length;) {
        const code_shape shape = encoding_shape(code.bytes + at, code.length - at);
        if (shape.length == 0)
            return "its replacement holds an instruction that cannot be decoded";
        const code_window instruction = {code.bytes + at, code.address + at, shape.length};
        uint8_t *field = instruction.bytes + shape.relative_at;
        at += shape.length;
        const uint64_t target = shape.relative_size ? at + load_signed(field, shape.relative_size) : 0;
        if (target <= alternative->replacement_length)
            continue;
        if (!relocate_field(field, shape.relative_size, alternative->operand - code.address))
            return "a branch in its replacement cannot reach its target from there";
        const char *unsupported = rule(kernel, alternative, instruction, alternative->operand + target);
        if (unsupported)
            return unsupported;
    }
    return NULL;
}
