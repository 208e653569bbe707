/* describe IMAGE QUESTION... prints what image/ makes of an image. The questions:
 *   about  sections  troubles  site=PLACE  from=PLACE  locate=PLACE  line=PLACE  resumes=PLACE  word=PLACE
 *   member=PATH  feature=NAME  per-cpu=PLACE
 * A place is a symbol or a hexadecimal address, perhaps with +OFFSET. */
#include "image/details/details.h"
#include "image/patch/patch.h"

#include <Zydis/Zydis.h>
#include <string.h>

static uint64_t place_of(const image *kernel, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "+", 2);
    const image_symbol *symbol = image_symbol_named(kernel, parts[0]);
    return (symbol ? symbol->address : g_ascii_strtoull(parts[0], NULL, 16)) +
           (parts[1] ? g_ascii_strtoull(parts[1], NULL, 0) : 0);
}

static void print_about(const image *kernel)
{
    g_print("family %s\nversion %s\nsha256 %s\n", image_family(kernel) ? image_family(kernel) : "none",
            image_version(kernel) ? image_version(kernel) : "none", image_sha256(kernel));
    for (const premise *const *each = image_assumptions(kernel); *each; each++)
        g_print("assumes %s\n", (*each)->id);
}

static void print_sections(const image *kernel)
{
    size_t count = 0;
    const image_section *section = image_sections(kernel, &count);
    for (; count > 0; count--, section++)
        g_print("%016lx %016lx %s%s%s%s\n", section->address, section->address + section->size, section->name,
                section->executable ? " code" : "", section->constant ? " constant" : "",
                section->replacement ? " replacement" : "");
}

/* Relative operands are shown by their targets' names, NOPs by their lengths. */
static unsigned print_instruction(const image *kernel, const uint8_t *bytes, uint64_t address,
                                  unsigned length)
{
    ZydisDisassembledInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, address, bytes, length, &decoded))) {
        g_print(" ?;");
        return length;
    }
    uint64_t target = 0;
    for (unsigned i = 0; i < decoded.info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (decoded.info.attributes & ZYDIS_ATTRIB_IS_RELATIVE &&
            ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded.info, operand, address, &target))) {
            g_autofree char *name = image_locate(kernel, target);
            g_print(operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? " %s [%s];" : " %s %s;",
                    ZydisMnemonicGetString(decoded.info.mnemonic), name);
            return decoded.info.length;
        }
    }
    if (decoded.info.mnemonic == ZYDIS_MNEMONIC_NOP)
        g_print(" nop%u;", decoded.info.length);
    else if (decoded.info.mnemonic != ZYDIS_MNEMONIC_INT3)
        g_print(" %s;", decoded.text);
    return decoded.info.length;
}

static void print_site(const image *kernel, const patch_site *site)
{
    if (!site || site->unsupported) {
        g_print("%s\n", site ? site->unsupported : "no site");
        return;
    }
    for (const patch_variant *variant = site->variants; variant < site->variants + site->variant_count;
         variant++) {
        for (unsigned i = 0; i < variant->condition_count; i++) {
            const patch_condition *condition = &variant->conditions[i];
            g_print("%s%s", i ? " " : "", condition->value ? "" : "!");
            if (condition->selector.name)
                g_print("%s", condition->selector.name);
            else
                g_print("%lu", condition->selector.number);
        }
        g_print("%s:", variant->condition_count ? "" : site->retargeted ? "retargeted" : "else");
        for (unsigned at = 0; at < site->length;)
            at += print_instruction(kernel, variant->bytes + at, site->address + at, site->length - at);
        g_print("\n");
    }
}

static void print_troubles(const image *kernel)
{
    size_t count = 0, sites = 0;
    const image_section *section = image_sections(kernel, &count);
    for (; count > 0; count--, section++) {
        for (uint64_t at = 0; section->executable && at < section->size;) {
            const patch_site *site = patch_site_at(kernel, section->address + at);
            at += site ? site->length : 1;
            sites += site != NULL;
            g_autofree char *name = site && site->unsupported ? image_locate(kernel, site->address) : NULL;
            if (name)
                g_print("%s: %s\n", name, site->unsupported);
        }
    }
    g_print("%zu sites\n", sites);
}

static void answer_about_place(const image *kernel, const char *question, uint64_t address)
{
    g_autofree char *text = NULL;
    unsigned line = 0;
    size_t available = 0;
    if (g_str_equal(question, "site")) {
        print_site(kernel, patch_site_at(kernel, address));
    } else if (g_str_equal(question, "from")) {
        g_autoptr(arena) pool = arena_new();
        const patch_site_list sites = patch_sites_from(pool, kernel, address);
        for (unsigned i = 0; i < sites.count; i++)
            answer_about_place(kernel, "locate", sites.at[i]->address);
    } else if (g_str_equal(question, "locate")) {
        g_print("%s\n", text = image_locate(kernel, address));
    } else if (g_str_equal(question, "per-cpu")) {
        g_print("%s\n", text = image_locate_per_cpu(kernel, address));
    } else if (g_str_equal(question, "resumes")) {
        g_print("%s\n", patch_trap_resumes(kernel, address) ? "resumes" : "stops");
    } else if (g_str_equal(question, "line") && image_source_line(kernel, address, &text, &line)) {
        g_print("%s:%u\n", text, line);
    } else if (g_str_equal(question, "word") && image_bytes(kernel, address, &available) && available >= 8) {
        uint64_t word = 0;
        memcpy(&word, image_bytes(kernel, address, &available), sizeof word);
        g_print("%016lx %s\n", word,
                image_section_at(kernel, address) && image_section_at(kernel, address)->constant
                    ? "constant"
                    : "variable");
    } else {
        g_print("unknown\n");
    }
}

static void answer(const image *kernel, const char *question, const char *subject)
{
    uint64_t number = 0;
    if (g_str_equal(question, "about"))
        print_about(kernel);
    else if (g_str_equal(question, "sections"))
        print_sections(kernel);
    else if (g_str_equal(question, "troubles"))
        print_troubles(kernel);
    else if ((g_str_equal(question, "member") && image_member_offset(kernel, subject, &number)) ||
             (g_str_equal(question, "feature") && patch_feature_named(kernel, subject, &number)))
        g_print("%lu\n", number);
    else
        answer_about_place(kernel, question, place_of(kernel, subject));
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(image) kernel = argc < 2 ? NULL : image_open(argv[1], NULL, &error);
    if (!kernel) {
        g_printerr("%s\n", error ? error->message : "usage: describe IMAGE QUESTION...");
        return 2;
    }
    for (int i = 2; i < argc; i++) {
        g_auto(GStrv) parts = g_strsplit(argv[i], "=", 2);
        answer(kernel, parts[0], parts[1] ? parts[1] : "0");
    }
    return 0;
}
