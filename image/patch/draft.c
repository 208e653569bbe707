#include "image/patch/draft.h"

#include "image/format/section.h"
#include "image/reader.h"

#include <stdlib.h>

enum { VARIANT_LIMIT = 64 };

static patch_variant *variant_at(const site_draft *draft, unsigned index)
{
    return &g_array_index(draft->variants, patch_variant, index);
}

static void *copy_of(arena *pool, const void *data, size_t size, size_t room)
{
    void *copy = arena_alloc(pool, size + room);
    return size ? memcpy(copy, data, size) : copy;
}

site_draft draft_begin(arena *pool, const image *kernel, uint64_t address, unsigned length)
{
    site_draft draft = {pool, kernel, address, length, arena_array(pool, sizeof(patch_variant)), NULL};
    const uint8_t *bytes = image_span(kernel, address, length);
    const patch_variant original = {.bytes = copy_of(pool, bytes, bytes ? length : 0, bytes ? 0 : length),
                                    .source = address};
    g_array_append_val(draft.variants, original);
    if (!bytes)
        draft.unsupported = "it crosses the end of a section";
    return draft;
}

void draft_finish(site_draft *draft, patch_site *site)
{
    site->address = draft->address;
    site->length = draft->length;
    site->variants = variant_at(draft, 0);
    site->variant_count = draft->variants->len;
    site->unsupported = draft->unsupported;
}

static const patch_condition *condition_on(const patch_variant *variant, patch_switch selector)
{
    for (unsigned i = 0; i < variant->condition_count; i++) {
        const patch_switch own = variant->conditions[i].selector;
        if (own.is_feature == selector.is_feature && own.number == selector.number)
            return &variant->conditions[i];
    }
    return NULL;
}

unsigned draft_fork(site_draft *draft, unsigned count, patch_condition condition)
{
    unsigned copies = 0;
    for (unsigned i = 0; i < count; i++) {
        patch_variant copy = *variant_at(draft, copies + i);
        const patch_condition *known = condition_on(&copy, condition.selector);
        if (known && known->value != condition.value)
            continue;
        patch_condition *conditions =
            copy_of(draft->pool, copy.conditions, copy.condition_count * sizeof condition, sizeof condition);
        if (!known)
            conditions[copy.condition_count++] = condition;
        copy.conditions = conditions;
        copy.bytes = copy_of(draft->pool, copy.bytes, draft->length, 0);
        g_array_insert_val(draft->variants, copies++, copy);
    }
    return copies;
}

unsigned draft_fork_feature(site_draft *draft, unsigned count, uint64_t number, bool value)
{
    const image_reader *reader = draft->kernel->reader;
    if (reader->feature_always_set && reader->feature_always_set(number))
        return value ? count : 0;
    const char *name = reader->feature_name ? reader->feature_name(draft->kernel, number) : NULL;
    return draft_fork(draft, count, (patch_condition){{true, number, name}, value});
}

code_window draft_window(const site_draft *draft, unsigned variant, const edit *change)
{
    uint8_t *bytes = (uint8_t *)variant_at(draft, variant)->bytes;
    return (code_window){bytes + (change->address - draft->address), change->address, change->length};
}

void draft_set_source(site_draft *draft, unsigned count, uint64_t source)
{
    for (unsigned i = 0; i < count; i++)
        variant_at(draft, i)->source = source;
}

static bool implies(const patch_variant *narrow, const patch_variant *wide)
{
    for (unsigned i = 0; i < wide->condition_count; i++) {
        const patch_condition *own = condition_on(narrow, wide->conditions[i].selector);
        if (!own || own->value != wide->conditions[i].value)
            return false;
    }
    return true;
}

/* Past a variant with one condition, that condition is known to be false. */
static void drop_known_condition(const patch_variant *earlier, patch_variant *later)
{
    if (earlier->condition_count != 1)
        return;
    patch_condition *own = (patch_condition *)condition_on(later, earlier->conditions[0].selector);
    if (own && own->value != earlier->conditions[0].value)
        *own = later->conditions[--later->condition_count];
}

static void drop_unreachable(site_draft *draft)
{
    for (unsigned i = 0; i < draft->variants->len; i++) {
        for (unsigned later = draft->variants->len - 1; later > i; later--) {
            if (implies(variant_at(draft, later), variant_at(draft, i)))
                g_array_remove_index(draft->variants, later);
            else
                drop_known_condition(variant_at(draft, i), variant_at(draft, later));
        }
    }
}

/* A variant is needless if whatever would run in its stead is the same code. */
static bool is_needless(const site_draft *draft, unsigned index)
{
    const patch_variant *variant = variant_at(draft, index);
    for (unsigned i = index + 1; i < draft->variants->len; i++) {
        const patch_variant *later = variant_at(draft, i);
        if (later->source != variant->source || memcmp(later->bytes, variant->bytes, draft->length) != 0)
            return false;
        if (implies(variant, later))
            return true;
    }
    return false;
}

/* Drops the variants and conditions that make no difference. */
static void simplify(site_draft *draft)
{
    for (unsigned i = draft->variants->len; i-- > 0;)
        if (is_needless(draft, i))
            g_array_remove_index(draft->variants, i);
    drop_unreachable(draft);
}

static int compare_in_time(const void *left, const void *right)
{
    const edit *a = left, *b = right;
    if (a->kind->stage != b->kind->stage)
        return a->kind->stage < b->kind->stage ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void draft_compose(site_draft *draft, const edit *edits, size_t count)
{
    if (count == 0)
        return;
    g_autofree edit *ordered = g_memdup2(edits, count * sizeof *edits);
    qsort(ordered, count, sizeof *ordered, compare_in_time);
    if (count > 1 && ordered[count - 1].kind->stage == STAGE_ALONE)
        draft->unsupported = "two patch tables claim it, in a way that is not understood";
    for (size_t i = 0; i < count && !draft->unsupported; i++) {
        draft->unsupported = ordered[i].kind->apply(draft, &ordered[i]);
        simplify(draft);
        if (draft->variants->len > VARIANT_LIMIT)
            draft->unsupported = "it has too many variants";
    }
}
