/* Below the alias lie mappings of the CPU's TSS and then of its entry stack, which the trampoline reaches
 * relative to RIP. It is shown at its link address, with those operands moved to the boot CPU's own data. */
#include "image/linux/entry_area.h"

#include "image/patch/draft.h"
#include "image/patch/index.h"
#include "image/patch/relocate.h"
#include "image/symbols/symbol.h"

enum { PAGE = 4096, MODRM_ADDRESSING = 0xc7, MODRM_RELATIVE = 5 };

static const premise ENTRY_AREA = {
    "entry-area", "the trampoline runs right above mappings of the CPU's own TSS and entry stack",
    "entry_SYSCALL_64_trampoline", "setup_cpu_entry_area maps them in that order."};

/* What the trampoline finds at this distance below its start, or 0. */
static uint64_t mapped_below(const image *kernel, uint64_t distance)
{
    const image_symbol *tss = image_symbol_named(kernel, "cpu_tss_rw"),
                       *stack = image_symbol_named(kernel, "entry_stack_storage");
    const uint64_t data = symbol_address(kernel, "__per_cpu_load");
    if (!tss || !stack || !data)
        return 0;
    const uint64_t tss_size = (symbol_extent(kernel, tss) + PAGE - 1) / PAGE * PAGE;
    const uint64_t base = tss->address < data ? data : 0; /* without SMP, symbols are whole addresses */
    if (distance <= tss_size)
        return base + tss->address + tss_size - distance;
    return distance <= tss_size + PAGE ? base + stack->address + tss_size + PAGE - distance : 0;
}

static const char *move_operand(site_draft *draft, const edit *change)
{
    const code_window code = draft_window(draft, 0, change);
    const code_shape shape = encoding_shape(code.bytes, code.length);
    const uint64_t distance = symbol_address(draft->kernel, "_entry_trampoline") - change->operand;
    const bool is_data = (code.bytes[shape.relative_at - 1] & MODRM_ADDRESSING) == MODRM_RELATIVE;
    const uint64_t target = is_data ? mapped_below(draft->kernel, distance) : 0;
    return target && relocate_field(code.bytes + shape.relative_at, shape.relative_size,
                                    target - change->operand)
               ? NULL
               : "it runs at an alias, where its relative operand leads to nothing known";
}

bool entry_area_read(image *kernel, GArray *edits, GError **error)
{
    static const edit_kind ALIASED = {.stage = STAGE_ALONE, .apply = move_operand};
    const image_symbol *entry = image_symbol_named(kernel, "entry_SYSCALL_64_trampoline");
    const uint64_t start = symbol_address(kernel, "_entry_trampoline");
    if (!entry || !start)
        return true;
    image_assume(kernel, &ENTRY_AREA);
    for (uint64_t at = entry->address; at - start < PAGE;) {
        size_t available = 0;
        const uint8_t *bytes = image_bytes(kernel, at, &available);
        const code_shape shape = encoding_shape(bytes, available);
        if (shape.length == 0)
            break;
        const uint64_t reach =
            shape.relative_size ? load_signed(bytes + shape.relative_at, shape.relative_size) : 0;
        const edit use = {.kind = &ALIASED,
                          .address = at,
                          .length = (uint8_t)shape.length,
                          .operand = at + shape.length + reach};
        if (reach && use.operand - start >= PAGE && !edit_add(kernel, edits, use, "_entry_trampoline", error))
            return false;
        at += shape.length;
    }
    return true;
}
