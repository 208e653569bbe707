#include "exec/memory/taint.h"

#include "smt/term/rewrite.h"

struct taints {
    const image *kernel;
    GHashTable *by_term, *by_question;
    uint64_t highest; /* of the image's addresses */
};

static const uint64_t HIGH_HALF = 0xffffffff00000000, KERNEL_SPACE = 0xffff800000000000;
/* Whole pages, and a change in as many bits as may be. */
static const uint64_t SLIDE = 0x2aaab000;

taints *taints_new(arena *pool, const image *kernel)
{
    taints *known = ARENA_NEW(pool, taints, 1);
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    *known = (taints){kernel, arena_table(pool, NULL, NULL), arena_table(pool, NULL, NULL), 0};
    for (size_t i = 0; i < count; i++)
        known->highest = MAX(known->highest, sections[i].address + sections[i].size - 1);
    return known;
}

/* Small negative numbers are error codes, and the first pages hold per-CPU offsets: neither is an address. */
bool taint_is_image_address(const taints *known, uint64_t value)
{
    const image *kernel = known->kernel;
    return value >= 0x100000 && value - 1 <= known->highest &&
           (image_section_at(kernel, value) || image_section_at(kernel, value - 1) ||
            (!(value & HIGH_HALF) && image_section_at(kernel, value | HIGH_HALF)));
}

static bool is_pair(term value)
{
    return value->op == OP_ITE && value->operand[0]->operand[0] == term_never(value->store)->operand[0];
}

/* A constant under AND only selects bits. */
static bool is_data(term value, unsigned operand)
{
    return value->op == OP_ITE ? operand > 0
                               : value->op != OP_AND || !term_is_constant(value->operand[operand]);
}

taint taint_of(taints *known, term value)
{
    if (value->op == OP_CONSTANT)
        return (value->value >= KERNEL_SPACE && value->value < HIGH_HALF) ||
                       taint_is_image_address(known, value->value)
                   ? TAINT_KERNEL
                   : 0;
    if (value->op == OP_VARIABLE)
        return value->tags;
    void *remembered;
    if (g_hash_table_lookup_extended(known->by_term, value, NULL, &remembered))
        return GPOINTER_TO_UINT(remembered);

    taint all = is_pair(value) ? TAINT_KERNEL : 0;
    for (unsigned i = 0; i < 3 && value->operand[i]; i++)
        all |= is_data(value, i) ? taint_of(known, value->operand[i]) : 0;
    g_hash_table_insert(known->by_term, (void *)value, GUINT_TO_POINTER(all));
    return all;
}

term taint_when(taints *known, term value, taint origins)
{
    const bool may_be = taint_of(known, value) & origins;
    if (!may_be || !value->operand[0] || (origins & TAINT_KERNEL && is_pair(value)))
        return term_truth(value->store, may_be);
    void *question = GSIZE_TO_POINTER((size_t)value->id << 8 | origins);
    term when = g_hash_table_lookup(known->by_question, question);
    if (when)
        return when;

    when = term_truth(value->store, false);
    if (value->op == OP_ITE)
        when = term_ite(value->operand[0], taint_when(known, value->operand[1], origins),
                        taint_when(known, value->operand[2], origins));
    for (unsigned i = 0; value->op != OP_ITE && i < 3 && value->operand[i]; i++)
        when = is_data(value, i) ? term_or(when, taint_when(known, value->operand[i], origins)) : when;
    g_hash_table_insert(known->by_question, question, (void *)when);
    return when;
}

term taint_pair(term value, term slid)
{
    return term_ite(term_never(value->store), slid, value);
}

term taint_unpaired(term value)
{
    return term_substitute(value, term_never(value->store)->operand[0], term_truth(value->store, false));
}

static term slide(term original, void *context)
{
    taints *known = context;
    if (!original->width || !(taint_of(known, original) & TAINT_KERNEL) || original->op == OP_VARIABLE)
        return original;
    if (term_is_constant(original))
        return term_like(original,
                         original->value + (taint_is_image_address(known, original->value) ? SLIDE : 0));
    return is_pair(original)
               ? term_ite(term_assuming(original->operand[0], original->operand[0]->operand[0], true),
                          original->operand[1], original->operand[2])
               : NULL;
}

term taint_slide(taints *known, term value)
{
    g_autoptr(rewriter) pass = rewriter_new(value->store, slide, known);
    return rewrite(pass, value);
}
