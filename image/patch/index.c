#include "image/patch/index.h"

#include "base/sorted.h"
#include "image/format/section.h"
#include "image/patch/draft.h"
#include "image/reader.h"

typedef struct {
    uint64_t address;
    unsigned length;
    unsigned first_edit;
    const patch_site *site;
} site_slot;

struct patch_index {
    GArray *edits; /* by address */
    GArray *slots; /* by address */
    GMutex lock;   /* over the slots' sites and the pool */
    arena *pool;
};

enum { SITE_LIMIT = 1024 }; /* in bytes and in edits; no kernel comes near it */

bool edit_add(const image *kernel, GArray *edits, edit entry, const char *table, GError **error)
{
    if (entry.length == 0)
        return true;
    if (!image_holds_code(kernel, entry.address, entry.length))
        return fail(error, "the table %s points outside the code, at %#lx", table, entry.address);
    entry.order = edits->len;
    g_array_append_val(edits, entry);
    return true;
}

static bool gather_sites(patch_index *index, GError **error)
{
    site_slot *last = NULL;
    for (guint i = 0; i < index->edits->len; i++) {
        const edit *next = &g_array_index(index->edits, edit, i);
        if (last && next->address - last->address < last->length) {
            last->length = MAX(last->length, (unsigned)(next->address - last->address) + next->length);
            if (last->length > SITE_LIMIT || i - last->first_edit > SITE_LIMIT)
                return fail(error, "its patch tables pile up at %#lx in a way that is not understood",
                            last->address);
            continue;
        }
        const site_slot slot = {next->address, next->length, i, NULL};
        g_array_append_val(index->slots, slot);
        last = &g_array_index(index->slots, site_slot, index->slots->len - 1);
    }
    return true;
}

/* Patched code is not constant, whatever its section's flags say. */
static void mark_code_variable(image *kernel)
{
    for (guint i = 0; i < kernel->sections->len; i++) {
        image_section *section = &g_array_index(kernel->sections, image_section, i);
        size_t count = 0;
        edits_within(kernel, section->address, section->size, &count);
        section->constant = section->constant && count == 0;
    }
}

bool patches_read(image *kernel, GError **error)
{
    patch_index *index = kernel->patches = ARENA_NEW(kernel->pool, patch_index, 1);
    index->edits = arena_array(kernel->pool, sizeof(edit));
    index->slots = arena_array(kernel->pool, sizeof(site_slot));
    index->pool = arena_adopt(kernel->pool, arena_new(), (GDestroyNotify)arena_free);
    if (!kernel->reader->read_edits(kernel, index->edits, error))
        return false;
    array_sort_by_address(index->edits, edit);
    mark_code_variable(kernel);
    return gather_sites(index, error);
}

static size_t count_edits_below(const GArray *edits, uint64_t address)
{
    return address ? array_count_up_to(edits, edit, address - 1) : 0;
}

const edit *edits_within(const image *kernel, uint64_t address, uint64_t size, size_t *count)
{
    const GArray *edits = kernel->patches->edits;
    const size_t first = count_edits_below(edits, address);
    *count = count_edits_below(edits, address + size) - first;
    return *count ? &g_array_index(edits, edit, first) : NULL;
}

static const patch_site *compose_site(const image *kernel, uint64_t address, unsigned length,
                                      const edit *edits, size_t count)
{
    arena *pool = kernel->patches->pool;
    site_draft draft = draft_begin(pool, kernel, address, length);
    draft_compose(&draft, edits, count);
    patch_site *site = ARENA_NEW(pool, patch_site, 1);
    draft_finish(&draft, site);
    site->retargeted = edits[0].kind->retargeted;
    return site;
}

static size_t count_slots_up_to(const patch_index *index, uint64_t address)
{
    return array_count_up_to(index->slots, site_slot, address);
}

const patch_site *patch_site_at(const image *kernel, uint64_t address)
{
    patch_index *index = kernel->patches;
    const size_t before = count_slots_up_to(index, address);
    site_slot *slot = before ? &g_array_index(index->slots, site_slot, before - 1) : NULL;
    if (!slot || address - slot->address >= slot->length)
        return NULL;
    g_mutex_lock(&index->lock);
    if (!slot->site) {
        const guint end = before < index->slots->len ? slot[1].first_edit : index->edits->len;
        slot->site =
            compose_site(kernel, slot->address, slot->length,
                         &g_array_index(index->edits, edit, slot->first_edit), end - slot->first_edit);
    }
    g_mutex_unlock(&index->lock);
    return slot->site;
}

bool patch_site_starts_in(const image *kernel, uint64_t address, uint64_t size)
{
    const size_t before = count_slots_up_to(kernel->patches, address + size - 1);
    return before && g_array_index(kernel->patches->slots, site_slot, before - 1).address >= address;
}

const patch_site *patch_site_behind(const image *kernel, uint64_t address)
{
    const patch_site *shown = patch_site_at(kernel, address);
    size_t count = 0, kept = 0;
    const edit *edits = shown ? edits_within(kernel, shown->address, shown->length, &count) : NULL;
    g_autofree edit *real = g_new(edit, count);
    for (size_t i = 0; i < count; i++) {
        if (!edits[i].kind->stands_in)
            real[kept++] = edits[i];
    }
    if (kept == count || !kept)
        return kept ? shown : NULL;
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&kernel->patches->lock);
    return compose_site(kernel, shown->address, shown->length, real, kept);
}

patch_site_list patch_sites_from(arena *pool, const image *kernel, uint64_t source)
{
    patch_site_list sites = {0};
    const GArray *edits = kernel->patches->edits;
    for (guint i = 0; i < edits->len; i++) {
        const edit *change = &g_array_index(edits, edit, i);
        if (change->kind->stage != STAGE_ALTERNATIVE ||
            source - change->operand >= change->replacement_length)
            continue;
        const patch_site *site = patch_site_at(kernel, change->address);
        list_include(pool, &sites, site);
    }
    return sites;
}

bool patch_feature_named(const image *kernel, const char *name, uint64_t *number)
{
    for (uint64_t candidate = 0; kernel->reader->feature_name && candidate < FEATURE_LIMIT; candidate++) {
        const char *own = kernel->reader->feature_name(kernel, candidate);
        if (own && g_ascii_strcasecmp(own, name) == 0) {
            *number = candidate;
            return true;
        }
    }
    return false;
}

bool patch_trap_resumes(const image *kernel, uint64_t address)
{
    return g_array_binary_search(kernel->warnings, &address, address_order, NULL);
}
