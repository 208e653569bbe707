#include "image/linux/paravirt_inline.h"

#include "image/format/section.h"
#include "image/linux/paravirt.h"
#include "image/linux/version.h"
#include "image/symbols/symbol.h"

enum { MODRM_CALL_ABSOLUTE = 0x14, SIB_ABSOLUTE = 0x25, ABSOLUTE_CALL_SIZE = 7 };

typedef struct {
    const char *function; /* what the slot holds at first */
    const char *label;    /* of the template, after start_ and end_, in the kernels that label it */
    const char *code;
    bool exits;
} inline_form;

static const inline_form FORMS[] = {
    {"native_irq_disable", "pv_irq_ops_irq_disable", "\xfa", false},
    {"native_irq_enable", "pv_irq_ops_irq_enable", "\xfb", false},
    {"native_save_fl", "pv_irq_ops_save_fl", "\x9c\x58", false},
    {"native_restore_fl", "pv_irq_ops_restore_fl", "\x57\x9d", false},
    {"native_read_cr2", "pv_mmu_ops_read_cr2", "\x0f\x20\xd0", false},
    {"native_read_cr3", "pv_mmu_ops_read_cr3", "\x0f\x20\xd8", false},
    {"__native_read_cr3", "pv_mmu_ops_read_cr3", "\x0f\x20\xd8", false},
    {"native_write_cr3", "pv_mmu_ops_write_cr3", "\x0f\x22\xdf", false},
    {"native_swapgs", "pv_cpu_ops_swapgs", "\x0f\x01\xf8", false},
    {"native_usergs_sysret64", "pv_cpu_ops_usergs_sysret64", "\x0f\x01\xf8\x48\x0f\x07", true},
    {"native_usergs_sysret32", "pv_cpu_ops_usergs_sysret32", "\x0f\x01\xf8\x0f\x07", true},
    {"native_irq_enable_sysexit", "pv_cpu_ops_irq_enable_sysexit", "\x0f\x01\xf8\xfb\x0f\x35", true},
};

static const premise TEMPLATES = {
    "inline-paravirt",
    "outside Xen PV, boot inlines the operations on flags, control registers and GS and the exits, and the "
    "others keep their initial functions, but for those that hypervisors replace",
    "paravirt sites",
    "native_patch copies the templates that the image labels. Those without labels are taken to be "
    "upstream's."};

/* From 4.20 the labels leave out the object's pv_ and _ops. */
static uint64_t label_address(const image *kernel, const char *edge, const char *label)
{
    g_autofree char *name = g_strconcat(edge, label, NULL);
    g_autoptr(GString) shorter = g_string_new(name);
    g_string_replace(shorter, "_pv_", "_", 1);
    g_string_replace(shorter, "_ops_", "_", 1);
    const uint64_t address = symbol_address(kernel, name);
    return address ? address : symbol_address(kernel, shorter->str);
}

/* NULL if the labels make no sense. */
static const uint8_t *template_of(const image *kernel, const inline_form *form, uint64_t *size)
{
    const uint64_t start = label_address(kernel, "start_", form->label);
    *size = start ? label_address(kernel, "end_", form->label) - start : strlen(form->code);
    return start ? image_span(kernel, start, *size) : (const uint8_t *)form->code;
}

static const inline_form *form_of(const image *kernel, uint64_t function)
{
    /* A static function may have a copy in each file, so its address does not follow from its name. */
    const image_symbol *symbol = function ? image_symbol_before(kernel, function) : NULL;
    for (size_t i = 0; symbol && i < G_N_ELEMENTS(FORMS); i++)
        if (g_str_equal(symbol->name, FORMS[i].function) ||
            function == symbol_address(kernel, FORMS[i].function))
            return &FORMS[i];
    return NULL;
}

static void jump_natively(site_draft *draft, const edit *change, uint64_t function)
{
    const unsigned count = draft_fork_feature(draft, draft->variants->len, LINUX_FEATURE_XENPV, false);
    for (unsigned i = 0; i < count; i++)
        encoding_branch(draft_window(draft, i, change), OPCODE_JUMP, function);
}

/* An exit needs an address in the file, so a jump to the function with the same bytes stands for its copy. */
static const char *put_template(site_draft *draft, const edit *change, const inline_form *form,
                                uint64_t function)
{
    uint64_t size = 0;
    const uint8_t *template = template_of(draft->kernel, form, &size);
    if (!template || size > change->length)
        return "the native code of its paravirt operation does not fit it";
    if (form->exits) {
        const uint8_t *body = image_span(draft->kernel, function, size);
        if (!body || size < strlen(form->code) || memcmp(body, template, size) != 0)
            return "the exit that boot copies there differs from the paravirt operation's function";
        jump_natively(draft, change, function);
        return NULL;
    }
    const unsigned count = draft_fork_feature(draft, draft->variants->len, LINUX_FEATURE_XENPV, false);
    for (unsigned i = 0; i < count; i++) {
        const code_window code = draft_window(draft, i, change);
        memcpy(code.bytes, template, size);
        encoding_nops(encoding_skip(code, (unsigned)size), USUAL_LONGEST_NOP);
    }
    return NULL;
}

static const char *apply_inline(site_draft *draft, const edit *change)
{
    const uint64_t slot = change->operand, function = slot ? paravirt_native_target(draft->kernel, slot) : 0;
    const inline_form *form = form_of(draft->kernel, function);
    if (form)
        return put_template(draft, change, form, function);
    /* Whether the kernel keeps what else is there depends on the registers that the site may clobber. */
    if (!slot || paravirt_slot_used(draft->kernel, change) != slot)
        return "it holds more than the branch to its paravirt operation";
    if (image_span(draft->kernel, change->address, change->length)[1] != MODRM_JUMP_SLOT)
        return paravirt_call(draft, draft->variants->len, change, slot);
    if (function)
        jump_natively(draft, change, function);
    return NULL;
}

const edit_kind EDIT_PARAVIRT_INLINE = {.stage = STAGE_LATE, .apply = apply_inline};

uint64_t paravirt_slot_used(const image *kernel, const edit *site)
{
    const uint8_t *code = image_span(kernel, site->address, site->length);
    if (!code || site->length < SLOT_BRANCH_SIZE || code[0] != OPCODE_INDIRECT)
        return 0;
    if (site->length == ABSOLUTE_CALL_SIZE && code[1] == MODRM_CALL_ABSOLUTE && code[2] == SIB_ABSOLUTE)
        return load_signed(code + 3, 4);
    const bool is_relative =
        site->length == SLOT_BRANCH_SIZE && (code[1] == MODRM_CALL_SLOT || code[1] == MODRM_JUMP_SLOT);
    return is_relative ? site->address + SLOT_BRANCH_SIZE + load_signed(code + 2, 4) : 0;
}

bool paravirt_inline_prepare(image *kernel)
{
    if (!linux_has_function(kernel, "native_patch"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++) {
        const uint64_t start = label_address(kernel, "start_", FORMS[i].label);
        if (start && FORMS[i].exits)
            sections_mark(kernel, start, label_address(kernel, "end_", FORMS[i].label), section_mark_data);
    }
    image_assume(kernel, &TEMPLATES);
    return true;
}
