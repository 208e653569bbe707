#include "image/linux/edits.h"

#include "image/linux/paravirt.h"
#include "image/patch/thunk.h"

static const char *apply_paravirt(site_draft *draft, const edit *change)
{
    return paravirt_call(draft, draft->variants->len, change, change->operand);
}

/* The opcode of a branch with a 32-bit displacement, or NULL. */
static const uint8_t *near_branch(code_window code, uint64_t *target)
{
    const code_shape shape = encoding_shape(code.bytes, code.length);
    if (shape.length != code.length || shape.relative_size != 4)
        return NULL;
    const uint8_t *opcode = code.bytes + shape.opcode_at;
    *target = code.address + code.length + load_signed(code.bytes + shape.relative_at, 4);
    const bool conditional = opcode[0] == OPCODE_ESCAPE && opcode[1] >> 4 == 8;
    return conditional || *opcode == OPCODE_CALL || *opcode == OPCODE_JUMP ? opcode : NULL;
}

static const char *apply_return(site_draft *draft, const edit *change)
{
    for (unsigned i = 0; i < draft->variants->len; i++) {
        const code_window code = draft_window(draft, i, change);
        uint64_t target = 0;
        const uint8_t *opcode = near_branch(code, &target);
        /* The kernel leaves anything else as it is. */
        if (opcode && *opcode == OPCODE_JUMP && target == thunk_address(draft->kernel, RETURN_THUNK))
            encoding_return(code);
    }
    return NULL;
}

static bool inline_indirect(const image *kernel, code_window code)
{
    uint64_t target = 0;
    const uint8_t *opcode = near_branch(code, &target);
    for (unsigned number = 0; opcode && number < RETURN_THUNK; number++) {
        if (target != thunk_address(kernel, number))
            continue;
        const bool is_call = *opcode == OPCODE_CALL;
        if (*opcode == OPCODE_ESCAPE) { /* a conditional tail call: skip the jump on the opposite condition */
            code.bytes[0] = (uint8_t)(0x70 + ((opcode[1] & 0xf) ^ 1));
            code.bytes[1] = (uint8_t)(code.length - SHORT_JUMP_SIZE);
            code = encoding_skip(code, SHORT_JUMP_SIZE);
        }
        encoding_register_branch(code, is_call, number);
        return true;
    }
    return false;
}

static const char *apply_retpoline(site_draft *draft, const edit *change)
{
    for (unsigned i = 0; i < draft->variants->len; i++)
        if (!inline_indirect(draft->kernel, draft_window(draft, i, change)))
            return "the kernel expects a branch to a retpoline there";
    return NULL;
}

/* Without the key's symbol, the trampoline's own bytes stand for the unknown target. */
static const char *apply_trampoline(site_draft *draft, const edit *change)
{
    if (change->length < SLOT_BRANCH_SIZE)
        return "this static call's trampoline has no room for a jump through its key";
    for (unsigned i = 0; i < draft->variants->len; i++)
        encoding_slot_branch(draft_window(draft, i, change), MODRM_JUMP_SLOT,
                             change->operand ? change->operand : change->address);
    return NULL;
}

static const char *apply_nop(site_draft *draft, const edit *change)
{
    encoding_nops(draft_window(draft, 0, change), USUAL_LONGEST_NOP);
    return NULL;
}

static const char *apply_jump_label(site_draft *draft, const edit *change)
{
    const code_window code = draft_window(draft, 0, change);
    const bool is_jump = code.bytes[0] == OPCODE_JUMP || code.bytes[0] == OPCODE_SHORT_JUMP;
    const uint64_t distance = change->operand - (code.address + code.length);
    if ((code.length != SHORT_JUMP_SIZE && code.length != BRANCH_SIZE) ||
        (is_jump ? load_signed(code.bytes + 1, code.length - 1) != distance
                 : !encoding_shape(code.bytes, code.length).is_nop))
        return "the kernel expects a static branch's jump or NOP there";
    encoding_nops(code, USUAL_LONGEST_NOP);
    const char *key = image_symbol_before(draft->kernel, change->key)
                          ? arena_adopt(draft->pool, image_locate(draft->kernel, change->key), g_free)
                          : NULL;
    draft_fork(draft, 1, (patch_condition){{false, change->address, key}, true});
    if (code.length == SHORT_JUMP_SIZE)
        encoding_short_jump(draft_window(draft, 0, change), change->operand);
    else
        encoding_branch(draft_window(draft, 0, change), OPCODE_JUMP, change->operand);
    return NULL;
}

/* Five bytes have no room for a call through the key: the trampoline does that. */
static const char *apply_static_call(G_GNUC_UNUSED site_draft *draft, const edit *change)
{
    return change->length >= BRANCH_SIZE ? NULL : "the kernel expects a static call there";
}

/* MOVABS of a value that boot fills in becomes a load from where it fills it in, which is not constant. */
static const char *apply_runtime_pointer(site_draft *draft, const edit *change)
{
    const code_window code = draft_window(draft, 0, change);
    if ((code.bytes[0] & 0xfe) != 0x48 || (code.bytes[1] & 0xf8) != 0xb8)
        return "the kernel expects a MOVABS of a run-time constant there";
    const uint8_t load[] = {(uint8_t)(0x48 | (code.bytes[0] & 1) << 2), 0x8b,
                            (uint8_t)((code.bytes[1] & 7) << 3 | 5)};
    encoding_relative(code, load, sizeof load, code.address + 2);
    return NULL;
}

static const char *apply_runtime_value(G_GNUC_UNUSED site_draft *draft, G_GNUC_UNUSED const edit *change)
{
    return "it holds a constant that the kernel works out during boot";
}

static const char *apply_xen_jump(site_draft *draft, const edit *change)
{
    draft_fork_feature(draft, 1, LINUX_FEATURE_XENPV, true);
    encoding_branch(draft_window(draft, 0, change), OPCODE_JUMP, change->operand);
    return NULL;
}

const edit_kind EDIT_PARAVIRT = {.stage = STAGE_EARLY, .apply = apply_paravirt};
const edit_kind EDIT_RETPOLINE = {.stage = STAGE_EARLY, .apply = apply_retpoline};
const edit_kind EDIT_RETURN = {.stage = STAGE_EARLY, .apply = apply_return};
const edit_kind EDIT_TRAMPOLINE = {.stage = STAGE_LATE, .apply = apply_trampoline};
const edit_kind EDIT_NOP = {.stage = STAGE_ALONE, .apply = apply_nop};
const edit_kind EDIT_JUMP_LABEL = {.stage = STAGE_ALONE, .apply = apply_jump_label};
const edit_kind EDIT_STATIC_CALL = {.stage = STAGE_ALONE, .apply = apply_static_call, .retargeted = true};
const edit_kind EDIT_RUNTIME_POINTER = {.stage = STAGE_ALONE, .apply = apply_runtime_pointer};
const edit_kind EDIT_RUNTIME_VALUE = {.stage = STAGE_ALONE, .apply = apply_runtime_value};
const edit_kind EDIT_XEN_JUMP = {.stage = STAGE_ALONE, .apply = apply_xen_jump};
