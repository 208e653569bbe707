/* The input is an ELF file with patch tables. Every site in it is composed, and held to patch.h's promises.
 */
#include "image/patch/patch.h"
#include "tests/fuzz/input.h"

static void visit_sites(const image *kernel, const image_section *code)
{
    for (uint64_t at = 0; at < code->size;) {
        const patch_site *site = patch_site_at(kernel, code->address + at);
        if (site) {
            g_assert(site->length > 0 && code->address + at - site->address < site->length);
            g_assert(site->variant_count > 0 && site->variants[site->variant_count - 1].condition_count == 0);
            g_autoptr(arena) pool = arena_new();
            patch_sites_from(pool, kernel, site->variants[0].source);
            g_free(image_locate(kernel, site->address));
        }
        at = site ? site->address + site->length - code->address : at + 1;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(input_file) file = input_file_of(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(image) kernel = image_open(file.path, NULL, &error);
    g_assert(!kernel != !error);
    size_t count = 0;
    const image_section *sections = kernel ? image_sections(kernel, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (sections[i].executable)
            visit_sites(kernel, &sections[i]);
    return 0;
}
