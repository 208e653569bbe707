#include "image/patch/alternative.h"

#include "image/format/section.h"
#include "image/patch/index.h"

static void mark_replacement(image_section *section)
{
    section->replacement = true;
}

bool alternatives_find(image *kernel, bool required, image_table *table, GError **error)
{
    for (guint i = 0; i < kernel->sections->len; i++) {
        image_section *section = &g_array_index(kernel->sections, image_section, i);
        section->replacement = g_str_equal(section->name, ".altinstr_replacement");
    }
    if (!table_find(kernel, ".altinstructions", "__alt_instructions", "__alt_instructions_end", table, error))
        return false;
    return table->present || !required ||
           fail(error, "its table of alternatives cannot be found; give its System.map with --map");
}

static bool makes_sense(const image *kernel, const edit *entry)
{
    return entry->key < FEATURE_LIMIT && entry->replacement_length <= entry->length &&
           image_holds_code(kernel, entry->address, 0) &&
           (!entry->replacement_length || image_span(kernel, entry->operand, entry->replacement_length));
}

bool alternatives_parse(const image *kernel, const image_table *table, alternative_layout layout,
                        const edit_kind *kind, GArray *edits, GError **error)
{
    const guint known = edits->len;
    bool valid = table->size % layout.entry_size == 0;
    for (uint64_t at = 0; valid && at < table->size; at += layout.entry_size) {
        edit entry = {
            .kind = kind, .address = table_target(table, at), .operand = table_target(table, at + 4)};
        valid = layout.read(table->bytes + at + 8, &entry) && makes_sense(kernel, &entry) &&
                edit_add(kernel, edits, entry, table->name, NULL);
    }
    if (valid)
        return true;
    g_array_set_size(edits, known);
    return fail(error, "the table .altinstructions points outside the code, or is in a layout that is not "
                       "understood (those of Linux from 3.19 and Xen from 4.11 are)");
}

void alternatives_bound_replacements(image *kernel, const GArray *edits, uint64_t floor)
{
    uint64_t start = UINT64_MAX, end = 0;
    for (guint i = 0; i < edits->len; i++) {
        const edit *entry = &g_array_index(edits, edit, i);
        if (entry->replacement_length) {
            start = MIN(start, entry->operand);
            end = MAX(end, entry->operand + entry->replacement_length);
        }
    }
    if (start >= floor && !section_named(kernel, ".altinstr_replacement"))
        sections_mark(kernel, start, end, mark_replacement);
}

/* The kernel has patched a replacement's own returns and retpolines by the time that it copies it. */
static const char *read_replacement(const site_draft *draft, const edit *change, const uint8_t **bytes)
{
    site_draft inner = draft_begin(draft->pool, draft->kernel, change->operand, change->replacement_length);
    size_t count = 0;
    const edit *edits = edits_within(draft->kernel, inner.address, inner.length, &count);
    for (size_t i = 0; i < count; i++)
        if (edits[i].kind->stage != STAGE_EARLY ||
            edits[i].address + edits[i].length > inner.address + inner.length)
            return "its replacement is itself patched in a way that is not understood";
    draft_compose(&inner, edits, count);
    *bytes = g_array_index(inner.variants, patch_variant, 0).bytes;
    if (inner.variants->len > 1)
        return "its replacement holds a paravirt call";
    return inner.length ? inner.unsupported : NULL;
}

const char *alternative_replace(site_draft *draft, unsigned count, const edit *change,
                                replacement_fitter *fit)
{
    const uint8_t *replacement = NULL;
    const char *unsupported = read_replacement(draft, change, &replacement);
    if (!unsupported)
        draft_set_source(draft, count, change->operand - (change->address - draft->address));
    for (unsigned i = 0; i < count && !unsupported; i++) {
        const code_window code = draft_window(draft, i, change);
        memcpy(code.bytes, replacement, change->replacement_length);
        unsupported = fit(draft->kernel, change, code);
    }
    return unsupported;
}
