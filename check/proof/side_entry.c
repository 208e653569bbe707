#include "check/proof/side_entry.h"

#include "exec/flow/scan.h"

enum { LONG_PADDING = 256 };

typedef struct {
    const check_target *target;
    GHashTable *explored;
    GHashTable *steps; /* for each address, an epilogue_list with one step an exit */
    GHashTable *dead;  /* the addresses that only branches which cannot be taken lead to */
    side_entry_list found;
} side_entry_search;

static bool is_explored(const side_entry_search *search, uint64_t address)
{
    const patch_site *site = patch_site_at(search->target->kernel, address);
    /* The file's bytes at a site are one variant or none, and every variant that can run has been run. */
    return g_hash_table_contains(search->explored, GSIZE_TO_POINTER(site ? site->address : address));
}

static void add_side_entry(side_entry_search *search, uint64_t from, uint64_t to)
{
    const epilogue_list *steps = g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(to));
    if (!steps)
        return;
    const waiver *excused = NULL;
    EACH(each, search->target->rules->waivers) {
        if (profile_matches(each->jumps_from, target_symbol(search->target, from)))
            excused = each;
    }
    EACH(step, *steps)
        list_add(search->target->pool, &search->found, {from, *step, excused});
}

static void add_if_unexplored(side_entry_search *search, uint64_t from, uint64_t to)
{
    if (!is_explored(search, from) &&
        (from == to || !g_hash_table_contains(search->dead, GSIZE_TO_POINTER(from))))
        add_side_entry(search, from, to);
}

static void add_jump(side_entry_search *search, const direct_jump *jump)
{
    const image *kernel = search->target->kernel;
    if (!image_section_at(kernel, jump->from)->replacement) {
        add_if_unexplored(search, jump->from, jump->to);
        return;
    }
    const patch_site_list sites = patch_sites_from(search->target->pool, kernel, jump->from);
    EACH(site, sites)
        add_if_unexplored(search, (*site)->address, jump->to);
}

/* A linker may pad with a million one-byte NOPs, and labels at their start mark the end of what comes before.
 * No instruction reaches further into them than its length. */
static uint64_t skip_padding(const image *kernel, uint64_t address)
{
    const image_section *section = image_section_at(kernel, address - 1);
    const image_symbol *label = image_symbol_before(kernel, address - 1);
    if (!section || !section->bytes || !label || address - label->address <= LONG_PADDING)
        return address;
    uint64_t start = address;
    while (start > section->address && section->bytes[start - 1 - section->address] == 0x90)
        start--;
    uint64_t resumed = start + ZYDIS_MAX_INSTRUCTION_LENGTH;
    for (; label && label->address >= start; label = image_symbol_before(kernel, label->address - 1))
        resumed = label->address;
    return address - start > LONG_PADDING ? resumed : address;
}

/* NOPs that no symbol names, and that nothing runs into, are padding. */
static void add_fall_through(side_entry_search *search, uint64_t address)
{
    const image *kernel = search->target->kernel;
    instruction previous = {.address = skip_padding(kernel, address)};
    while (!is_explored(search, previous.address - 1) || !patch_site_at(kernel, previous.address - 1)) {
        if (!scan_instruction_before(kernel, previous.address, &previous) ||
            is_explored(search, previous.address) ||
            (previous.flow != FLOW_NEXT && previous.flow != FLOW_BRANCH && previous.flow != FLOW_CALL))
            return;
        const image_symbol *label = image_symbol_before(kernel, previous.address);
        const bool is_named =
            label && label->address == previous.address && !g_str_has_prefix(label->name, "__pfx_");
        if (previous.mnemonic != ZYDIS_MNEMONIC_NOP || is_named) {
            add_if_unexplored(search, previous.address, address);
            return;
        }
    }
}

/* True if that is news. */
static bool add_step(side_entry_search *search, const epilogue_step *added)
{
    epilogue_list *steps = g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(added->address));
    if (!steps) {
        steps = ARENA_NEW(search->target->pool, epilogue_list, 1);
        g_hash_table_insert(search->steps, GSIZE_TO_POINTER(added->address), steps);
    }
    EACH(known, *steps) {
        if (known->exit == added->exit) {
            const bool is_news = added->decided && !known->decided;
            known->decided |= added->decided;
            return is_news;
        }
    }
    list_add(search->target->pool, steps, *added);
    return true;
}

static bool extend_epilogue(side_entry_search *search, const vertex *at)
{
    bool grew = false;
    for (unsigned i = 0; i < at->successor_count && !is_explored(search, at->address); i++) {
        const epilogue_list *steps =
            g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(at->successors[i]->address));
        for (unsigned j = 0; steps && j < steps->count; j++) {
            const epilogue_step next = steps->at[j];
            if (next.decided) {
                g_hash_table_add(search->dead, GSIZE_TO_POINTER(at->address));
                grew = add_step(search, &(epilogue_step){at->address, next.exit, true}) || grew;
            }
        }
    }
    return grew;
}

/* Code behind a branch that an entry never takes is no side entry. It becomes part of the epilogue that it
 * leads to, so that a way into it is one. */
static void take_in_dead_code(side_entry_search *search, const cfg *graph)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = graph->count; i-- > 0;)
            grew = extend_epilogue(search, graph->order[i]) || grew;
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

side_entry_list side_entries_find(const check_target *target, code *text, const exploration *explored)
{
    side_entry_search search = {target,
                                explored->addresses,
                                arena_table(target->pool, NULL, NULL),
                                arena_table(target->pool, NULL, NULL),
                                {0}};
    EACH(step, explored->epilogues)
        add_step(&search, step);
    EACH(entry, target->entries)
        g_hash_table_remove(search.steps, GSIZE_TO_POINTER(entry->address));
    EACH(entry, target->entries)
        take_in_dead_code(&search, code_cfg(text, entry->address, false));

    const jump_list jumps = scan_jumps_to(target->pool, target->kernel, search.steps);
    EACH(jump, jumps)
        add_jump(&search, jump);
    EACH(call, explored->summarised)
        add_side_entry(&search, call->from, call->to);
    GHashTableIter each;
    g_hash_table_iter_init(&each, search.steps);
    for (void *address; g_hash_table_iter_next(&each, &address, NULL);) {
        const bool is_dead = g_hash_table_contains(search.dead, address);
        if (is_dead && is_exported(target->kernel, GPOINTER_TO_SIZE(address)))
            add_if_unexplored(&search, GPOINTER_TO_SIZE(address), GPOINTER_TO_SIZE(address));
        else if (is_dead || g_hash_table_contains(search.explored, address))
            add_fall_through(&search, GPOINTER_TO_SIZE(address));
    }
    list_sort(search.found, by_source);
    return search.found;
}
