/* What each kind of edit does to a site. Each function returns the trouble that it met, or NULL. */
#include "image/draft.h"
#include "image/relocate.h"
#include "image/thunk.h"

#include <stdlib.h>

enum { VARIANT_LIMIT = 64 };

static void set_source(site_draft *draft, unsigned variant, uint64_t source)
{
    g_array_index(draft->variants, patch_variant, variant).source = source;
}

/* What a slot of pv_ops holds on every machine but Xen PV, or 0 if others replace it too. */
static uint64_t native_target(const image *kernel, uint64_t slot)
{
    static const char *const replaced[] = {
        "*spin*", "*vcpu_is_preempted", "*flush_tlb_multi", "*tlb_remove_*", "*_halt", "*io_delay",
        "*nop*",  "*load_gs_index"};
    const uint8_t *pointer = image_span(kernel, slot, sizeof(uint64_t));
    const uint64_t target = pointer ? load_unsigned(pointer, sizeof(uint64_t)) : 0;
    const image_symbol *function = image_symbol_before(kernel, target);
    if (!function || function->address != target)
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(replaced); i++)
        if (g_pattern_match_simple(replaced[i], function->name))
            return 0;
    return target;
}

/* The call takes the whole of the edit's bytes in the first `count` variants, whatever else stood there. */
static const char *call_paravirt(site_draft *draft, unsigned count, const edit *change, uint64_t slot)
{
    if (change->length < SLOT_BRANCH_SIZE)
        return "it is too short for a paravirt call";
    for (unsigned i = 0; i < count; i++)
        encoding_slot_branch(draft_window(draft, i, change), MODRM_CALL_SLOT, slot);
    const uint64_t target = native_target(draft->kernel, slot);
    if (!target)
        return NULL;
    const unsigned native = draft_fork_feature(draft, count, LINUX_FEATURE_XENPV, false);
    for (unsigned i = 0; i < native; i++)
        encoding_branch(draft_window(draft, i, change), OPCODE_CALL, target);
    return NULL;
}

static const char *make_call_direct(site_draft *draft, unsigned count, const edit *change)
{
    const uint8_t *call = image_span(draft->kernel, change->address, change->length);
    if (change->length != SLOT_BRANCH_SIZE || call[0] != OPCODE_INDIRECT || call[1] != MODRM_CALL_SLOT)
        return "the kernel expects an indirect call there, to make it direct";
    for (unsigned i = 0; i < count; i++)
        set_source(draft, i, draft->address);
    return call_paravirt(draft, count, change, change->address + SLOT_BRANCH_SIZE + load_signed(call + 2, 4));
}

/* Xen marks an indirect branch by a replacement that branches to itself. Its target is chosen during boot. */
static bool is_xen_indirect_branch(const image *kernel, const edit *change)
{
    if (kernel->family != FAMILY_XEN || !feature_always_set(kernel, change->key) ||
        change->replacement_length < BRANCH_SIZE || change->length < SLOT_BRANCH_SIZE)
        return false;
    const uint8_t *site = image_span(kernel, change->address, SLOT_BRANCH_SIZE);
    const uint8_t *branch = image_span(kernel, change->operand, BRANCH_SIZE);
    return branch && (int64_t)load_signed(branch + 1, 4) == -BRANCH_SIZE && site[0] == OPCODE_INDIRECT &&
           ((branch[0] == OPCODE_CALL && site[1] == MODRM_CALL_SLOT) ||
            (branch[0] == OPCODE_JUMP && site[1] == MODRM_JUMP_SLOT));
}

/* The kernel has patched a replacement's own returns and retpolines by the time that it copies it. */
static const char *read_replacement(const site_draft *draft, const edit *change, const uint8_t **bytes)
{
    site_draft inner = draft_begin(draft->pool, draft->kernel, change->operand, change->replacement_length);
    size_t count = 0;
    const edit *edits = edits_within(draft->kernel, inner.address, inner.length, &count);
    for (size_t i = 0; i < count; i++)
        if (edits[i].kind >= EDIT_ALTERNATIVE ||
            edits[i].address + edits[i].length > inner.address + inner.length)
            return "its replacement is itself patched in a way that is not understood";
    draft_compose(&inner, edits, count);
    *bytes = g_array_index(inner.variants, patch_variant, 0).bytes;
    if (inner.variants->len > 1)
        return "its replacement holds a paravirt call";
    return inner.length ? inner.unsupported : NULL;
}

static const char *replace(site_draft *draft, unsigned count, const edit *change)
{
    const uint8_t *replacement = NULL;
    const char *unsupported = read_replacement(draft, change, &replacement);
    for (unsigned i = 0; i < count && !unsupported; i++) {
        const code_window code = draft_window(draft, i, change);
        memcpy(code.bytes, replacement, change->replacement_length);
        unsupported = relocate_replacement(draft->kernel, change, code);
        set_source(draft, i, change->operand - (change->address - draft->address));
    }
    return unsupported;
}

static const char *apply_alternative(site_draft *draft, const edit *change)
{
    if (is_xen_indirect_branch(draft->kernel, change))
        return NULL;
    const unsigned count = draft_fork_feature(draft, draft->variants->len, change->key, !change->negated);
    const char *unsupported =
        change->direct_call ? make_call_direct(draft, count, change) : replace(draft, count, change);
    for (unsigned i = 0; i < draft->variants->len; i++)
        relocate_join_nops(patch_rules_of(draft->kernel), draft_window(draft, i, change));
    return unsupported;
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

/* MOVABS of a value that boot fills in becomes a load from where it fills it in, which is not constant. */
static const char *load_runtime_pointer(code_window code)
{
    if ((code.bytes[0] & 0xfe) != 0x48 || (code.bytes[1] & 0xf8) != 0xb8)
        return "the kernel expects a MOVABS of a run-time constant there";
    const uint8_t load[] = {(uint8_t)(0x48 | (code.bytes[0] & 1) << 2), 0x8b,
                            (uint8_t)((code.bytes[1] & 7) << 3 | 5)};
    encoding_relative(code, load, sizeof load, code.address + 2);
    return NULL;
}

/* The edits that do the same to every variant. */
static const char *rewrite(site_draft *draft, unsigned variant, const edit *change)
{
    code_window code = draft_window(draft, variant, change);
    switch (change->kind) {
    case EDIT_RETPOLINE:
        return thunk_inline_indirect(draft->kernel, code)
                   ? NULL
                   : "the kernel expects a branch to a retpoline there";
    case EDIT_RETURN:
        thunk_inline_return(draft->kernel, code); /* the kernel leaves anything else as it is */
        return NULL;
    case EDIT_THUNK:
        if (change->address != draft->address)
            return "a thunk starts in the middle of it";
        code.length = draft->length;
        thunk_write_body(change, code);
        set_source(draft, variant, draft->address);
        return NULL;
    case EDIT_TRAMPOLINE: /* without the key's symbol, the trampoline's own bytes stand for the unknown target
                           */
        encoding_slot_branch(code, MODRM_JUMP_SLOT, change->operand ? change->operand : code.address);
        return NULL;
    case EDIT_NOP:
        encoding_nops(code, USUAL_LONGEST_NOP);
        return NULL;
    case EDIT_STATIC_CALL: /* five bytes have no room for a call through the key: the trampoline does that */
        return code.length >= BRANCH_SIZE ? NULL : "the kernel expects a static call there";
    case EDIT_RUNTIME_POINTER:
        return load_runtime_pointer(code);
    default:
        return "it holds a constant that the kernel works out during boot";
    }
}

static const char *apply(site_draft *draft, const edit *change)
{
    const char *unsupported = NULL;
    switch (change->kind) {
    case EDIT_PARAVIRT:
        return call_paravirt(draft, draft->variants->len, change, change->operand);
    case EDIT_ALTERNATIVE:
        return apply_alternative(draft, change);
    case EDIT_JUMP_LABEL:
        return apply_jump_label(draft, change);
    case EDIT_XEN_JUMP:
        draft_fork_feature(draft, 1, LINUX_FEATURE_XENPV, true);
        encoding_branch(draft_window(draft, 0, change), OPCODE_JUMP, change->operand);
        return NULL;
    default:
        for (unsigned i = 0; i < draft->variants->len && !unsupported; i++)
            unsupported = rewrite(draft, i, change);
        return unsupported;
    }
}

static int compare_in_time(const void *left, const void *right)
{
    const edit *a = left, *b = right;
    return a->kind != b->kind ? a->kind - b->kind : (a->order > b->order) - (a->order < b->order);
}

void draft_compose(site_draft *draft, const edit *edits, size_t count)
{
    if (count == 0)
        return;
    g_autofree edit *ordered = g_memdup2(edits, count * sizeof *edits);
    qsort(ordered, count, sizeof *ordered, compare_in_time);
    if (count > 1 && ordered[count - 1].kind >= EDIT_NOP)
        draft->unsupported = "two patch tables claim it, in a way that is not understood";
    for (size_t i = 0; i < count && !draft->unsupported; i++) {
        draft->unsupported = apply(draft, &ordered[i]);
        draft_simplify(draft);
        if (draft->variants->len > VARIANT_LIMIT)
            draft->unsupported = "it has too many variants";
    }
}
