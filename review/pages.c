#include "review/pages.h"

#include "smt/term/rewrite.h"

/* Code reaches this far with a 32-bit displacement, so the kernel's image, and what moves with it, lies
 * within. */
static const uint64_t IMAGE_REACH = UINT64_C(1) << 30;
enum { PAGE_BITS = 12 };

typedef struct {
    node *cost;
    const ordinary_path *path;
    rewriter *choices;
    uint64_t text;
    GHashTable *seen;
} page_search;

bool pages_switched_by(const instruction *decoded)
{
    return decoded->mnemonic == ZYDIS_MNEMONIC_MOV &&
           decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           decoded->operands[0].reg == ZYDIS_REGISTER_CR3;
}

/* .text, or else the largest section of code. */
static uint64_t text_address(const image *kernel)
{
    size_t count;
    const image_section *all = image_sections(kernel, &count), *best = NULL;
    for (const image_section *each = all; each < all + count; each++) {
        if (g_strcmp0(each->name, ".text") == 0)
            return each->address;
        if (each->executable && (!best || each->size > best->size))
            best = each;
    }
    return best ? best->address : 0;
}

static term choose(term original, void *context)
{
    const page_search *work = context;
    if (original->op != OP_ITE)
        return NULL;
    return rewrite(work->choices,
                   original->operand[model_value(work->path->values, original->operand[0]) ? 1 : 2]);
}

static place place_on_path(const page_search *work, term address)
{
    return place_of(work->path->seg->space, rewrite(work->choices, address));
}

static const char *area_of(const segment *seg, place at)
{
    if (term_is_constant(at.where->base))
        return "fixed";
    return at.where->base == seg->kernel_gs ? "per-cpu" : at.where->base == seg->stack ? "stack" : "pointer";
}

/* A pointer is known by the word that it was loaded from. */
static const char *describe(const page_search *work, place at, guint before)
{
    const segment *seg = work->path->seg;
    if (term_is_constant(at.where->base))
        return target_locate(seg->target, seg->pool, (uint64_t)at.offset);
    if (at.where->base == seg->kernel_gs) {
        g_autofree char *name = image_locate_per_cpu(seg->target->kernel, (uint64_t)at.offset);
        return arena_printf(seg->pool, "%%gs:%s", name);
    }
    if (at.where->base == seg->stack)
        return "the entry's stack";
    for (guint i = 0; i < before; i++) {
        const event *load = work->path->events->pdata[i];
        if (load->kind == EVENT_LOAD && rewrite(work->choices, load->value[1]) == at.where->base)
            return arena_printf(seg->pool, "*(%s)", describe(work, place_on_path(work, load->value[0]), i));
    }
    return "a computed address";
}

static void touch(const page_search *work, const char *kind, term address, uint64_t size, guint index)
{
    const segment *seg = work->path->seg;
    place at = place_on_path(work, address);
    const char *area = area_of(seg, at);
    const bool is_fixed = term_is_constant(at.where->base),
               is_aligned = is_fixed || at.where->base == seg->kernel_gs;
    for (unsigned end = 0; end < 2; end++, at.offset = (int64_t)((uint64_t)at.offset + size - 1)) {
        const uint64_t offset = (uint64_t)at.offset;
        if (!g_hash_table_add(work->seen, arena_printf(seg->pool, "%s %u %" PRIx64, kind, at.where->id,
                                                       is_aligned ? offset >> PAGE_BITS : 0)))
            continue;
        node *page = node_add(work->cost, "page");
        node_set(page, "kind", kind);
        node_set(page, "area", area);
        node_set(page, "location", describe(work, at, index));
        if (is_fixed)
            node_set_hex(page, "address", offset >> PAGE_BITS << PAGE_BITS);
        node_set_flag(page, "reveals-base",
                      is_fixed ? offset - work->text + IMAGE_REACH < 2 * IMAGE_REACH : at.where->in_image);
    }
}

/* The user's CR3 is in force up to the first write of CR3, and from the last one on if that is another. An
 * entry that resumes a task begins on the kernel's. */
static void find_kernel_span(const ordinary_path *path, guint *from, guint *to)
{
    const bool resumes = path->seg->entry->rule.via == VIA_RESUME;
    *from = resumes ? 0 : path->events->len;
    *to = path->events->len;
    for (guint i = 0; i < path->events->len; i++) {
        const event *each = path->events->pdata[i];
        if (each->kind == EVENT_STEP && pages_switched_by(each->at->decoded))
            *(*from > i ? from : to) = i + 1;
    }
}

static void total_up(node *cost)
{
    unsigned code_pages = 0, data_pages = 0;
    NODE_EACH(page, cost, "page")
        ++*(node_has(page, "kind", "code") ? &code_pages : &data_pages);
    node_set_count(cost, "code-pages", code_pages);
    node_set_count(cost, "data-pages", data_pages);
    node_set_flag(cost, "reveals-base", node_find(cost, "page", "reveals-base", "true"));
}

void pages_record(node *cost, const ordinary_path *path)
{
    const segment *seg = path->seg;
    page_search work = {cost, path, NULL, text_address(seg->target->kernel),
                        arena_table(seg->pool, g_str_hash, g_str_equal)};
    work.choices =
        arena_adopt(seg->pool, rewriter_new(seg->store, choose, &work), (GDestroyNotify)rewriter_free);
    guint from, to;
    find_kernel_span(path, &from, &to);
    for (guint i = 0; i < path->events->len; i++) {
        const event *each = path->events->pdata[i];
        if (i >= from && i < to)
            continue;
        if (each->kind == EVENT_STEP)
            touch(&work, "code", segment_word(seg, each->at->address), each->at->decoded->length, i);
        else
            touch(&work, "data", each->value[0], each->value[1]->width / 8, i);
    }
    total_up(cost);
}
