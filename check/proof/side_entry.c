#include "check/proof/side_entry.h"

#include "exec/flow/scan.h"

typedef struct {
    const check_target *target;
    GHashTable *explored;
    GHashTable *steps; /* for each address, a list of its tail_steps: one an exit */
    GHashTable *dead;  /* the addresses that only branches which cannot be taken lead to */
    GArray *found;
} callee_effects_of_side_entries;

static bool is_explored(const callee_effects_of_side_entries *search, uint64_t address)
{
    const patch_site *site = patch_site_at(search->target->kernel, address);
    /* The file's bytes at a site are one variant or none, and every variant that can run has been run. */
    return g_hash_table_contains(search->explored, GSIZE_TO_POINTER(site ? site->address : address));
}

static void add_side_entry(callee_effects_of_side_entries *search, uint64_t from, uint64_t to)
{
    const GPtrArray *waivers = search->target->rules->waivers;
    side_entry added = {.from = from};
    if (is_explored(search, from) ||
        (from != to && g_hash_table_contains(search->dead, GSIZE_TO_POINTER(from))))
        return;
    for (guint i = 0; i < waivers->len; i++) {
        if (profile_matches(((const waiver *)waivers->pdata[i])->jumps_from,
                            target_symbol(search->target, from)))
            added.excused = waivers->pdata[i];
    }
    const GArray *steps = g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(to));
    for (guint i = 0; i < steps->len; i++) {
        added.into = g_array_index(steps, epilogue_step, i);
        g_array_append_val(search->found, added);
    }
}

static void add_jump(callee_effects_of_side_entries *search, const direct_jump *jump)
{
    const image *kernel = search->target->kernel;
    g_autoptr(GPtrArray) sites =
        image_section_at(kernel, jump->from)->replacement ? patch_sites_from(kernel, jump->from) : NULL;
    for (guint i = 0; sites && i < sites->len; i++)
        add_side_entry(search, ((const patch_site *)sites->pdata[i])->address, jump->to);
    if (!sites)
        add_side_entry(search, jump->from, jump->to);
}

/* NOPs that no symbol names, and that nothing runs into, are padding. */
static void add_fall_through(callee_effects_of_side_entries *search, uint64_t address)
{
    const image *kernel = search->target->kernel;
    instruction previous = {.address = address};
    while (!is_explored(search, previous.address - 1) || !patch_site_at(kernel, previous.address - 1)) {
        if (!scan_instruction_before(kernel, previous.address, &previous) ||
            is_explored(search, previous.address) ||
            (previous.flow != FLOW_NEXT && previous.flow != FLOW_BRANCH && previous.flow != FLOW_CALL))
            return;
        const image_symbol *label = image_symbol_before(kernel, previous.address);
        const bool is_named =
            label && label->address == previous.address && !g_str_has_prefix(label->name, "__pfx_");
        if (previous.decoded.mnemonic != ZYDIS_MNEMONIC_NOP || is_named) {
            add_side_entry(search, previous.address, address);
            return;
        }
    }
}

/* True if that is news. */
static bool add_step(callee_effects_of_side_entries *search, const epilogue_step *added)
{
    GArray *steps = g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(added->address));
    if (!steps) {
        steps = arena_array(search->target->pool, sizeof(epilogue_step));
        g_hash_table_insert(search->steps, GSIZE_TO_POINTER(added->address), steps);
    }
    for (guint i = 0; i < steps->len; i++) {
        epilogue_step *known = &g_array_index(steps, epilogue_step, i);
        if (known->exit == added->exit) {
            const bool is_news = added->decided && !known->decided;
            known->decided |= added->decided;
            return is_news;
        }
    }
    g_array_append_val(steps, *added);
    return true;
}

static bool extend_tail(callee_effects_of_side_entries *search, const vertex *at)
{
    bool grew = false;
    for (unsigned i = 0; i < at->successor_count && !is_explored(search, at->address); i++) {
        const GArray *steps =
            g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(at->successors[i]->address));
        for (guint j = 0; steps && j < steps->len; j++) {
            const epilogue_step next = g_array_index(steps, epilogue_step, j);
            if (next.decided) {
                g_hash_table_add(search->dead, GSIZE_TO_POINTER(at->address));
                grew = add_step(search, &(epilogue_step){at->address, next.exit, true}) || grew;
            }
        }
    }
    return grew;
}

/* Code behind a branch that an entry never takes is no side entry. It becomes part of the tail that it leads
 * to, so that a way into it is one. */
static void take_in_dead_code(callee_effects_of_side_entries *search, const cfg *graph)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = graph->count; i-- > 0;)
            grew = extend_tail(search, graph->order[i]) || grew;
    }
}

static bool is_exported(const image *kernel, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(kernel, address);
    return symbol && symbol->address == address && g_ascii_isupper(symbol->type);
}

static int by_source(const void *left, const void *right)
{
    const side_entry *a = left, *b = right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->into.exit > b->into.exit) - (a->into.exit < b->into.exit);
}

GArray *side_entries_find(const check_target *target, code *text, const GArray *epilogues,
                          GHashTable *explored)
{
    callee_effects_of_side_entries search = {target, explored, arena_table(target->pool, NULL, NULL),
                                             arena_table(target->pool, NULL, NULL),
                                             arena_array(target->pool, sizeof(side_entry))};
    for (guint i = 0; i < epilogues->len; i++)
        add_step(&search, &g_array_index(epilogues, epilogue_step, i));
    for (guint i = 0; i < target->entries->len; i++)
        g_hash_table_remove(search.steps,
                            GSIZE_TO_POINTER(g_array_index(target->entries, entry_point, i).address));
    for (guint i = 0; i < target->entries->len; i++)
        take_in_dead_code(&search,
                          code_cfg(text, g_array_index(target->entries, entry_point, i).address, false));

    g_autoptr(GArray) jumps = scan_jumps_to(target->kernel, search.steps);
    for (guint i = 0; i < jumps->len; i++)
        add_jump(&search, &g_array_index(jumps, direct_jump, i));
    GHashTableIter each;
    g_hash_table_iter_init(&each, search.steps);
    for (void *address; g_hash_table_iter_next(&each, &address, NULL);) {
        const bool is_dead = g_hash_table_contains(search.dead, address);
        if (is_dead && is_exported(target->kernel, GPOINTER_TO_SIZE(address)))
            add_side_entry(&search, GPOINTER_TO_SIZE(address), GPOINTER_TO_SIZE(address));
        else if (is_dead || g_hash_table_contains(explored, address))
            add_fall_through(&search, GPOINTER_TO_SIZE(address));
    }
    g_array_sort(search.found, by_source);
    return search.found;
}
