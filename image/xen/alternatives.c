#include "image/xen/alternatives.h"

#include "image/format/section.h"
#include "image/patch/alternative.h"
#include "image/patch/relocate.h"
#include "image/patch/thunk.h"
#include "image/symbols/symbol.h"

static const char *check_relocated(const image *kernel, const edit *alternative, code_window instruction,
                                   uint64_t target)
{
    const uint8_t opcode = instruction.bytes[0];
    if (instruction.address == alternative->address && (opcode == OPCODE_JUMP || opcode == OPCODE_CALL))
        return NULL;
    if (opcode == OPCODE_JUMP && target == thunk_address(kernel, RETURN_THUNK))
        return NULL;
    return "its replacement has a relative operand that Xen is not known to relocate";
}

static const char *fit(const image *kernel, const edit *alternative, code_window code)
{
    encoding_nops(encoding_skip(code, alternative->replacement_length), USUAL_LONGEST_NOP);
    return relocate_each(kernel, alternative, code, check_relocated);
}

/* Xen marks an indirect branch by a replacement that branches to itself. Its target is chosen during boot. */
static bool is_indirect_branch(const image *kernel, const edit *change)
{
    if (change->key != XEN_FEATURE_ALWAYS || change->replacement_length < BRANCH_SIZE ||
        change->length < SLOT_BRANCH_SIZE)
        return false;
    const uint8_t *site = image_span(kernel, change->address, SLOT_BRANCH_SIZE);
    const uint8_t *branch = image_span(kernel, change->operand, BRANCH_SIZE);
    return branch && (int64_t)load_signed(branch + 1, 4) == -BRANCH_SIZE && site[0] == OPCODE_INDIRECT &&
           ((branch[0] == OPCODE_CALL && site[1] == MODRM_CALL_SLOT) ||
            (branch[0] == OPCODE_JUMP && site[1] == MODRM_JUMP_SLOT));
}

static const char *apply(site_draft *draft, const edit *change)
{
    if (is_indirect_branch(draft->kernel, change))
        return NULL;
    const unsigned count = draft_fork_feature(draft, draft->variants->len, change->key, !change->negated);
    return alternative_replace(draft, count, change, fit);
}

/* The feature; the lengths of the site, the replacement and the site's padding; a zero. */
static bool read_fields(const uint8_t *fields, edit *entry)
{
    entry->key = load_unsigned(fields, 2) % ALTERNATIVE_NEGATED;
    entry->negated = load_unsigned(fields, 2) & ALTERNATIVE_NEGATED;
    entry->length = (uint8_t)(fields[2] + fields[4]);
    entry->replacement_length = fields[3];
    return fields[2] + fields[4] <= UINT8_MAX && fields[5] == 0;
}

bool xen_alternatives_read(image *kernel, GArray *edits, GError **error)
{
    static const edit_kind ALTERNATIVE = {.stage = STAGE_ALTERNATIVE, .apply = apply};
    image_table table;
    if (!alternatives_find(kernel, true, &table, error) ||
        !alternatives_parse(kernel, &table, (alternative_layout){14, read_fields}, &ALTERNATIVE, edits,
                            error))
        return false;
    /* Xen links its replacements into .init.text. */
    alternatives_bound_replacements(kernel, edits, symbol_address(kernel, "_einittext"));
    return true;
}
