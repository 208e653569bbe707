#include "image/linux/paravirt.h"

#include "image/format/section.h"

uint64_t paravirt_native_target(const image *kernel, uint64_t slot)
{
    static const char *const replaced[] = {"*spin*",           "*vcpu_is_preempted",
                                           "*flush_tlb_multi", "*flush_tlb_others",
                                           "*tlb_remove_*",    "*_halt",
                                           "*io_delay",        "*nop*",
                                           "*load_gs_index"};
    const uint8_t *pointer = image_span(kernel, slot, sizeof(uint64_t));
    const uint64_t target = pointer ? load_unsigned(pointer, sizeof(uint64_t)) : 0;
    const image_symbol *function = image_symbol_before(kernel, target);
    if (!function || function->address != target)
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(replaced); i++)
        if (g_pattern_match_simple(replaced[i], function->name))
            return 0;
    return target;
}

const char *paravirt_call(site_draft *draft, unsigned count, const edit *change, uint64_t slot)
{
    if (change->length < SLOT_BRANCH_SIZE)
        return "it is too short for a paravirt call";
    for (unsigned i = 0; i < count; i++)
        encoding_slot_branch(draft_window(draft, i, change), MODRM_CALL_SLOT, slot);
    const uint64_t target = paravirt_native_target(draft->kernel, slot);
    if (!target)
        return NULL;
    const unsigned native = draft_fork_feature(draft, count, LINUX_FEATURE_XENPV, false);
    for (unsigned i = 0; i < native; i++)
        encoding_branch(draft_window(draft, i, change), OPCODE_CALL, target);
    return NULL;
}

const char *paravirt_make_direct(site_draft *draft, unsigned count, const edit *change)
{
    const uint8_t *call = image_span(draft->kernel, change->address, change->length);
    if (change->length != SLOT_BRANCH_SIZE || call[0] != OPCODE_INDIRECT || call[1] != MODRM_CALL_SLOT)
        return "the kernel expects an indirect call there, to make it direct";
    draft_set_source(draft, count, draft->address);
    return paravirt_call(draft, count, change, change->address + SLOT_BRANCH_SIZE + load_signed(call + 2, 4));
}
