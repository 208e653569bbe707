#include "exec/memory/taint.h"

struct taints {
    const image *kernel;
    GHashTable *by_term;
};

static const uint64_t HIGH_HALF = 0xffffffff00000000, KERNEL_SPACE = 0xffff800000000000;

taints *taints_new(const image *kernel)
{
    taints *known = g_new(taints, 1);
    *known = (taints){kernel, g_hash_table_new(NULL, NULL)};
    return known;
}

void taints_free(taints *known)
{
    g_hash_table_unref(known->by_term);
    g_free(known);
}

/* Small negative numbers are error codes, and the first pages hold per-CPU offsets: neither is an address. */
static bool is_kernel_address(const image *kernel, uint64_t value)
{
    if (value >= KERNEL_SPACE && value < HIGH_HALF)
        return true;
    return value >= 0x100000 && (image_section_at(kernel, value) || image_section_at(kernel, value - 1) ||
                                 (!(value & HIGH_HALF) && image_section_at(kernel, value | HIGH_HALF)));
}

taint taint_of(taints *known, term value)
{
    if (value->op == OP_CONSTANT)
        return is_kernel_address(known->kernel, value->value) ? TAINT_KERNEL : 0;
    if (value->op == OP_VARIABLE)
        return value->tags;
    void *remembered;
    if (g_hash_table_lookup_extended(known->by_term, value, NULL, &remembered))
        return GPOINTER_TO_UINT(remembered);

    taint all = 0;
    for (unsigned i = value->op == OP_ITE; i < 3 && value->operand[i]; i++) {
        const bool is_mask = value->op == OP_AND && term_is_constant(value->operand[i]);
        all |= is_mask ? 0 : taint_of(known, value->operand[i]);
    }
    g_hash_table_insert(known->by_term, (void *)value, GUINT_TO_POINTER(all));
    return all;
}
