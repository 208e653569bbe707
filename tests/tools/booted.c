/* booted IMAGE DUMP compares all of a Linux's .text with a dump of its memory, taken from _text on once it
 * has booted. It prints each difference, then how many sites agreed in which way. */
#include "image/patch/patch.h"

#include <Zydis/Zydis.h>
#include <string.h>

typedef enum { SAME_BYTES, SAME_INSTRUCTIONS, BY_THUNK, LEFT_OPEN, DIFFERENT, AGREEMENT_COUNT } agreement;

typedef struct {
    const image *kernel;
    const uint8_t *memory;
    uint64_t base, size;
    uint64_t capabilities;
} guest;

typedef struct {
    const uint8_t *bytes; /* NULL past the last */
    uint64_t address, target;
    ZydisDisassembledInstruction decoded;
} instruction;

static const uint8_t *guest_bytes(const guest *booted, uint64_t address)
{
    g_assert(address - booted->base < booted->size - sizeof(uint64_t));
    return booted->memory + (address - booted->base);
}

static bool guest_has(const guest *booted, uint64_t feature)
{
    return *guest_bytes(booted, booted->capabilities + feature / 8) >> feature % 8 & 1;
}

static bool lies_in(const guest *booted, uint64_t address, const char *pattern)
{
    const image_symbol *symbol = image_symbol_before(booted->kernel, address);
    return symbol && g_pattern_match_simple(pattern, symbol->name);
}

/* The next instruction that is no padding. */
static instruction next_instruction(const patch_site *site, const uint8_t *bytes, unsigned *at)
{
    while (*at < site->length) {
        instruction next = {.bytes = bytes + *at, .address = site->address + *at};
        if (!ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, next.address, next.bytes,
                                                site->length - *at, &next.decoded)))
            next.decoded.info = (ZydisDecodedInstruction){.length = 1};
        *at += next.decoded.info.length;
        if (next.decoded.info.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
            ZydisCalcAbsoluteAddress(&next.decoded.info, &next.decoded.operands[0], next.address,
                                     &next.target);
        if (next.decoded.info.mnemonic != ZYDIS_MNEMONIC_NOP &&
            next.decoded.info.mnemonic != ZYDIS_MNEMONIC_INT3)
            return next;
    }
    return (instruction){0};
}

/* A call through pv_ops that image/ leaves indirect must have become one to what the guest has in that slot.
 */
static bool calls_slot(const guest *booted, const instruction *said, const instruction *found)
{
    uint64_t function = 0;
    memcpy(&function, guest_bytes(booted, said->target), sizeof function);
    if (!found->bytes)
        return lies_in(booted, function, "*nop*");
    return found->decoded.info.mnemonic == ZYDIS_MNEMONIC_CALL && found->target == function;
}

static agreement compare_instructions(const guest *booted, const instruction *said, const instruction *found)
{
    if (said->target && lies_in(booted, said->target, "pv_ops") && calls_slot(booted, said, found))
        return LEFT_OPEN;
    if (!said->bytes || !found->bytes)
        return DIFFERENT;
    if (said->address == found->address && g_str_equal(said->decoded.text, found->decoded.text))
        return SAME_INSTRUCTIONS;
    if (said->decoded.info.mnemonic == ZYDIS_MNEMONIC_RET)
        return found->decoded.info.mnemonic == ZYDIS_MNEMONIC_JMP &&
                       lies_in(booted, found->target, "*return_thunk")
                   ? BY_THUNK
                   : DIFFERENT;
    const ZydisDecodedOperand *operand = &said->decoded.operands[0];
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return DIFFERENT;
    if (found->decoded.info.mnemonic == ZYDIS_MNEMONIC_MOV &&
        said->decoded.operands[1].mem.base == ZYDIS_REGISTER_RIP &&
        found->decoded.info.raw.imm[0].size == 64 &&
        found->decoded.operands[0].reg.value == operand->reg.value)
        return LEFT_OPEN; /* a run-time constant */
    g_autofree char *thunk =
        g_strconcat("__x86_indirect_thunk_", ZydisRegisterGetString(operand->reg.value), NULL);
    const image_symbol *symbol = image_symbol_named(booted->kernel, thunk);
    return symbol && found->target == symbol->address &&
                   found->decoded.info.mnemonic == said->decoded.info.mnemonic
               ? BY_THUNK
               : DIFFERENT;
}

static agreement compare_variant(const guest *booted, const patch_site *site, const patch_variant *variant)
{
    const uint8_t *actual = guest_bytes(booted, site->address);
    if (memcmp(variant->bytes, actual, site->length) == 0)
        return SAME_BYTES;
    agreement worst = SAME_INSTRUCTIONS;
    for (unsigned said_at = 0, found_at = 0; worst != DIFFERENT;) {
        const instruction said = next_instruction(site, variant->bytes, &said_at);
        const instruction found = next_instruction(site, actual, &found_at);
        if (!said.bytes && !found.bytes)
            break;
        const agreement own = compare_instructions(booted, &said, &found);
        worst = MAX(worst, own);
    }
    return worst;
}

static bool is_thunk(const guest *booted, uint64_t address)
{
    return lies_in(booted, address, "__x86_indirect_thunk_*") ||
           lies_in(booted, address, "__x86_return_thunk");
}

static agreement compare_site(const guest *booted, const patch_site *site)
{
    if (site->unsupported || site->retargeted || lies_in(booted, site->address, "__SCT__*"))
        return LEFT_OPEN;
    if (is_thunk(booted, site->address))
        return BY_THUNK;
    for (const patch_variant *variant = site->variants;; variant++) {
        bool selected = true;
        for (unsigned i = 0; i < variant->condition_count; i++) {
            const patch_condition *condition = &variant->conditions[i];
            if (condition->selector.is_feature)
                selected &= guest_has(booted, condition->selector.number) == condition->value;
            else /* a static branch may stand either way */
                selected &= compare_variant(booted, site, variant) != DIFFERENT;
        }
        if (selected)
            return compare_variant(booted, site, variant);
    }
}

static void compare_text(const guest *booted, const image_section *text)
{
    unsigned counts[AGREEMENT_COUNT] = {0};
    for (uint64_t at = 0; at < text->size;) {
        const uint64_t address = text->address + at;
        const patch_site *site = patch_site_at(booted->kernel, address);
        bool differs = text->bytes[at] != *guest_bytes(booted, address);
        if (site) {
            const agreement outcome = compare_site(booted, site);
            counts[outcome]++;
            differs = outcome == DIFFERENT;
        }
        g_autofree char *place = differs ? image_locate(booted->kernel, address) : NULL;
        if (place)
            g_print("differs %s %s\n", site ? "at the site" : "outside every site at", place);
        at += site ? site->length : 1;
    }
    g_print("sites: %u same bytes, %u same instructions, %u by a thunk, %u left open, %u different\n",
            counts[SAME_BYTES], counts[SAME_INSTRUCTIONS], counts[BY_THUNK], counts[LEFT_OPEN],
            counts[DIFFERENT]);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(image) kernel = argc == 3 ? image_open(argv[1], NULL, &error) : NULL;
    g_autoptr(GMappedFile) dump = kernel ? g_mapped_file_new(argv[2], FALSE, &error) : NULL;
    uint64_t offset = 0, isolation = 0;
    if (!dump || !image_member_offset(kernel, "cpuinfo_x86.x86_capability", &offset) ||
        !patch_feature_named(kernel, "pti", &isolation)) {
        g_printerr("%s\n", error ? error->message : "usage: booted LINUX_WITH_BTF DUMP");
        return 2;
    }
    const guest booted = {.kernel = kernel,
                          .memory = (const uint8_t *)g_mapped_file_get_contents(dump),
                          .base = image_symbol_named(kernel, "_text")->address,
                          .size = g_mapped_file_get_length(dump),
                          .capabilities = image_symbol_named(kernel, "boot_cpu_data")->address + offset};
    g_print("isolation %s\n", guest_has(&booted, isolation) ? "on" : "off");
    compare_text(&booted, image_section_at(kernel, booted.base));
    return 0;
}
