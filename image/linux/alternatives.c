#include "image/linux/alternatives.h"

#include "image/linux/paravirt.h"
#include "image/linux/version.h"
#include "image/patch/alternative.h"
#include "image/patch/relocate.h"
#include "image/patch/thunk.h"
#include "image/symbols/symbol.h"

typedef enum {
    RULES_LEADING_BRANCH, /* before 6.5 */
    RULES_GENERAL,
} patch_rules;

enum { FLAG_NOT = 1, FLAG_DIRECT_CALL = 2, GENERAL_LONGEST_NOP = 11 };

/* To 4.0, a jump in a replacement is assembled for its site. */
static const char *fit_lone_call(G_GNUC_UNUSED const image *kernel, const edit *alternative, code_window code)
{
    encoding_nops(encoding_skip(code, alternative->replacement_length), USUAL_LONGEST_NOP);
    if (alternative->replacement_length == BRANCH_SIZE && code.bytes[0] == OPCODE_CALL)
        relocate_field(code.bytes + 1, 4, alternative->operand - code.address);
    return NULL;
}

/* From 4.15 to 5.7, assembly code has a whole retpoline in place of a call to a thunk. */
static bool fit_inline_retpoline(const image *kernel, const edit *alternative, code_window code)
{
    static const char HEAD[] = "\xeb\x11\xe8\x07\0\0\0\xf3\x90\x0f\xae\xe8\xeb\xf9",
                      TAIL[] = "\x24\xc3\xe8\xea\xff\xff\xff";
    enum { STORE_SIZE = 3, SIZE = sizeof HEAD - 1 + STORE_SIZE + sizeof TAIL - 1 };
    const uint8_t *store = code.bytes + sizeof HEAD - 1; /* MOV of a register to the return address */
    if (alternative->replacement_length != SIZE || memcmp(code.bytes, HEAD, sizeof HEAD - 1) != 0 ||
        (store[0] & ~4) != 0x48 || store[1] != 0x89 || (store[2] & 0xc7) != 4 ||
        memcmp(store + STORE_SIZE, TAIL, sizeof TAIL - 1) != 0 || !thunk_address(kernel, 0))
        return false;
    encoding_register_branch(code, true, (store[0] & 4U) << 1 | store[2] >> 3);
    return true;
}

static const char *fit_lone_branch(const image *kernel, const edit *alternative, code_window code)
{
    if (fit_inline_retpoline(kernel, alternative, code))
        return NULL;
    encoding_nops(encoding_skip(code, alternative->replacement_length), 1);
    if (alternative->replacement_length != BRANCH_SIZE)
        return NULL;
    if (code.bytes[0] == OPCODE_SHORT_JUMP)
        return "the kernel would take the short jump in its replacement for a long one";
    if (code.bytes[0] == OPCODE_CALL || code.bytes[0] == OPCODE_JUMP)
        relocate_field(code.bytes + 1, 4, alternative->operand - code.address);
    const code_window jump = {code.bytes, code.address, BRANCH_SIZE};
    const bool forward = (int64_t)load_signed(code.bytes + 1, 4) >= -BRANCH_SIZE;
    if (code.bytes[0] == OPCODE_JUMP && forward && relocate_shorten_jump(jump))
        encoding_nops(encoding_skip(jump, SHORT_JUMP_SIZE), USUAL_LONGEST_NOP);
    return NULL;
}

static const char *shorten(G_GNUC_UNUSED const image *kernel, G_GNUC_UNUSED const edit *alternative,
                           code_window instruction, G_GNUC_UNUSED uint64_t target)
{
    if (instruction.bytes[0] == OPCODE_JUMP)
        relocate_shorten_jump(instruction);
    return NULL;
}

static const char *fit_each(const image *kernel, const edit *alternative, code_window code)
{
    encoding_nops(encoding_skip(code, alternative->replacement_length), 1);
    return relocate_each(kernel, alternative, code, shorten);
}

/* Older kernels join only one-byte NOPs. */
static unsigned nop_run(patch_rules rules, code_window code)
{
    unsigned run = 0;
    for (;;) {
        const code_shape shape = encoding_shape(code.bytes + run, code.length - run);
        if (!shape.is_nop || (rules == RULES_LEADING_BRANCH && shape.length > 1))
            return run;
        run += shape.length;
    }
}

static void fill_run(patch_rules rules, code_window run)
{
    const uint64_t end = run.address + run.length;
    if (rules == RULES_LEADING_BRANCH)
        encoding_nops(run, USUAL_LONGEST_NOP);
    else if (run.length <= GENERAL_LONGEST_NOP)
        encoding_nops(run, GENERAL_LONGEST_NOP);
    else if (run.length <= INT8_MAX)
        encoding_short_jump(run, end);
    else {
        encoding_branch(run, OPCODE_JUMP, end);
        memset(run.bytes + BRANCH_SIZE, OPCODE_INT3, run.length - BRANCH_SIZE);
    }
}

/* The kernel does this at every alternative's site, replaced or not. */
static void join_nops(patch_rules rules, code_window code)
{
    while (code.length > 0) {
        const unsigned first = encoding_shape(code.bytes, code.length).length, run = nop_run(rules, code);
        if (first == 0)
            return;
        if (run > first)
            fill_run(rules, (code_window){code.bytes, code.address, run});
        code = encoding_skip(code, MAX(run, first));
    }
}

static const char *apply(site_draft *draft, const edit *change, patch_rules rules)
{
    const unsigned count = draft_fork_feature(draft, draft->variants->len, change->key, !change->negated);
    const char *unsupported =
        change->direct_call
            ? paravirt_make_direct(draft, count, change)
            : alternative_replace(draft, count, change, rules == RULES_GENERAL ? fit_each : fit_lone_branch);
    for (unsigned i = 0; i < draft->variants->len; i++)
        join_nops(rules, draft_window(draft, i, change));
    return unsupported;
}

static const char *apply_oldest(site_draft *draft, const edit *change)
{
    if (change->negated)
        return "the kernel knows no such feature";
    return alternative_replace(draft, draft_fork_feature(draft, draft->variants->len, change->key, true),
                               change, fit_lone_call);
}

static const char *apply_older(site_draft *draft, const edit *change)
{
    return apply(draft, change, RULES_LEADING_BRANCH);
}

static const char *apply_general(site_draft *draft, const edit *change)
{
    return apply(draft, change, RULES_GENERAL);
}

static const edit_kind OLDEST = {.stage = STAGE_ALTERNATIVE, .apply = apply_oldest};
static const edit_kind OLDER = {.stage = STAGE_ALTERNATIVE, .apply = apply_older};
static const edit_kind GENERAL = {.stage = STAGE_ALTERNATIVE, .apply = apply_general};

/* To 6.2: the feature, the site's length and the replacement's. */
static bool read_short(const uint8_t *fields, edit *entry)
{
    entry->key = load_unsigned(fields, 2) % ALTERNATIVE_NEGATED;
    entry->negated = load_unsigned(fields, 2) & ALTERNATIVE_NEGATED;
    entry->length = fields[2];
    entry->replacement_length = fields[3];
    return true;
}

/* From 4.1 to 5.12, the length of the padding follows. The site's length includes it. */
static bool read_padded(const uint8_t *fields, edit *entry)
{
    return read_short(fields, entry) && fields[4] <= entry->length;
}

/* From 6.3, 16 bits of flags follow the feature. */
static bool read_flagged(const uint8_t *fields, edit *entry)
{
    const uint64_t flags = load_unsigned(fields + 2, 2);
    entry->key = load_unsigned(fields, 2);
    entry->negated = flags & FLAG_NOT;
    entry->direct_call = flags & FLAG_DIRECT_CALL;
    entry->length = fields[4];
    entry->replacement_length = fields[5];
    return flags <= (FLAG_NOT | FLAG_DIRECT_CALL);
}

/* Nested alternatives are neighbours with one address, and all take the outermost's length. */
static void widen_nested(edit *entries, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint8_t length = 0;
        for (; end < count && entries[end].address == entries[first].address; end++)
            length = MAX(length, entries[end].length);
        for (size_t i = first; i < end; i++)
            entries[i].length = length;
    }
}

/* Entries had 12 bytes before they had padding, and again after. Only the later patcher joins NOPs. */
static const edit_kind *short_rules(const image *kernel)
{
    return linux_has_function(kernel, "apply_alternatives") && !linux_has_function(kernel, "optimize_nops")
               ? &OLDEST
               : &OLDER;
}

/* The flags came two releases before general relocation. Nothing in an image need mark those two: their own
 * helper is usually inlined, and the lack of the later one may mean that it has been renamed again. */
static const edit_kind *flagged_rules(const image *kernel)
{
    if (linux_has_function(kernel, "apply_relocation") ||
        linux_has_function(kernel, "text_poke_apply_relocation"))
        return &GENERAL;
    const bool is_early = linux_older_than(kernel, 6, 5) && !linux_older_than(kernel, 6, 3);
    return is_early || linux_has_function(kernel, "recompute_jump") ? &OLDER : &GENERAL;
}

/* The layout is the one in which every entry makes sense. */
static bool read_table(image *kernel, bool required, GArray *edits, GError **error)
{
    g_assert(edits->len == 0);
    image_table table;
    if (!alternatives_find(kernel, required, &table, error))
        return false;
    const edit_kind *kind = flagged_rules(kernel);
    if (!alternatives_parse(kernel, &table, (alternative_layout){14, read_flagged}, kind, edits, NULL))
        return alternatives_parse(kernel, &table, (alternative_layout){13, read_padded}, &OLDER, edits,
                                  NULL) ||
               alternatives_parse(kernel, &table, (alternative_layout){12, read_short}, short_rules(kernel),
                                  edits, error);
    if (kind == &GENERAL)
        widen_nested((edit *)edits->data, edits->len);
    return true;
}

bool linux_alternatives_read(image *kernel, GArray *edits, GError **error)
{
    if (!read_table(kernel, true, edits, error))
        return false;
    alternatives_bound_replacements(kernel, edits, symbol_address(kernel, "_einittext"));
    return true;
}

bool borrowed_alternatives_read(image *kernel, GArray *edits, GError **error)
{
    return read_table(kernel, false, edits, error);
}
