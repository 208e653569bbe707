#include "image/linux/thunks.h"

#include "image/format/section.h"
#include "image/linux/edits.h"
#include "image/linux/paravirt.h"
#include "image/patch/encoding.h"
#include "image/patch/thunk.h"
#include "image/symbols/symbol.h"

enum { LONGEST_TEMPLATE = 64, USUAL_DEPTH_OFFSET = 16 };

static void add_named(image *kernel, address_list *found, const char *const *names)
{
    for (; *names; names++) {
        if (image_symbol_named(kernel, *names))
            list_add(kernel->pool, found, symbol_address(kernel, *names));
    }
}

/* Where boot turns the compiler's thunk into a warning, no site is left to jump there: the warning ends in a
 * return site itself, and would never come back. */
static void read_return_thunks(image *kernel)
{
    address_list found = {0};
    add_named(kernel, &found,
              (const char *const[]){"retbleed_return_thunk", "srso_return_thunk", "srso_alias_return_thunk",
                                    "call_depth_return_thunk", "its_return_thunk", NULL});
    if (!image_symbol_named(kernel, "warn_thunk_thunk"))
        add_named(kernel, &found, (const char *const[]){"__x86_return_thunk", NULL});
    kernel->thunks.return_choice = symbol_address(kernel, "x86_return_thunk");
    uint64_t first = 0;
    const uint8_t *held = image_span(kernel, kernel->thunks.return_choice, sizeof first);
    if (kernel->thunks.return_choice && held)
        memcpy(&first, held, sizeof first);
    if (first && first != thunk_address(kernel, RETURN_THUNK))
        list_add(kernel->pool, &found, first);
    EACH(address, found)
        list_add(kernel->pool, &kernel->thunks.named, {*address, RETURN_THUNK});
}

/* Boot relocates each copy, so all act as the template does where it lies. */
static const patch_site *read_template(image *kernel)
{
    const uint64_t start = symbol_address(kernel, "skl_call_thunk_template");
    const uint64_t size = symbol_address(kernel, "skl_call_thunk_tail") - start;
    const uint8_t *text = start && size && size <= LONGEST_TEMPLATE ? image_span(kernel, start, size) : NULL;
    if (!text)
        return NULL;
    uint8_t *bytes = memcpy(arena_alloc(kernel->pool, size + 1), text, size);
    bytes[size] = OPCODE_INT3;
    patch_variant *only = ARENA_NEW(kernel->pool, patch_variant, 1);
    *only = (patch_variant){.bytes = bytes, .source = start};
    patch_site *site = ARENA_NEW(kernel->pool, patch_site, 1);
    *site =
        (patch_site){.address = start, .length = (unsigned)size + 1, .variants = only, .variant_count = 1};
    return site;
}

static void read_call_tracking(image *kernel)
{
    thunk_set *all = &kernel->thunks;
    all->tracks_calls = true;
    all->hosted = (patch_switch){.is_feature = true, .number = LINUX_FEATURE_XENPV};
    all->call_template = read_template(kernel);
    /* These are called before GS is the kernel's, and the patcher passes them over. */
    add_named(kernel, &all->untracked,
              (const char *const[]){"error_entry", "paranoid_entry", "xen_error_entry", NULL});
    /* All but the first are the statistics of a build for debugging. */
    add_named(kernel, &all->counters,
              (const char *const[]){"__x86_call_depth", "__x86_call_count", "__x86_ret_count",
                                    "__x86_stuffs_count", NULL});
    all->counts_by_gs = image_symbol_named(kernel, "__per_cpu_offset");
    uint64_t offset;
    if (!image_member_offset(kernel, "pcpu_hot.call_depth", &offset))
        offset = USUAL_DEPTH_OFFSET;
    if (image_symbol_named(kernel, "pcpu_hot"))
        list_add(kernel->pool, &all->counters, symbol_address(kernel, "pcpu_hot") + offset);
}

void linux_thunks_read(image *kernel, const GArray *edits)
{
    for (guint i = 0; i < edits->len && !kernel->thunks.has_return_sites; i++)
        kernel->thunks.has_return_sites = g_array_index(edits, edit, i).kind == &EDIT_RETURN;
    if (kernel->thunks.has_return_sites)
        read_return_thunks(kernel);
    if (image_symbol_named(kernel, "callthunks_patch_builtin_calls"))
        read_call_tracking(kernel);
}
