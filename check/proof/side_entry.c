#include "check/proof/side_entry.h"

#include "exec/flow/scan.h"

typedef struct {
    const plan *course;
    GHashTable *explored;
    GHashTable *steps; /* for each address, a list of its tail_steps: one an exit */
    GHashTable *dead;  /* the addresses that only branches which cannot be taken lead to */
    GArray *found;
} survey_of_doors;

static bool is_explored(const survey_of_doors *search, uint64_t address)
{
    const patch_site *site = patch_site_at(search->course->kernel, address);
    /* The file's bytes at a site are one variant or none, and every variant that can run has been run. */
    return g_hash_table_contains(search->explored, GSIZE_TO_POINTER(site ? site->address : address));
}

static void add_door(survey_of_doors *search, uint64_t from, uint64_t to)
{
    const GPtrArray *waivers = search->course->rules->waivers;
    door added = {.from = from};
    if (is_explored(search, from) ||
        (from != to && g_hash_table_contains(search->dead, GSIZE_TO_POINTER(from))))
        return;
    for (guint i = 0; i < waivers->len; i++) {
        if (profile_matches(((const waiver *)waivers->pdata[i])->jumps_from,
                            plan_symbol(search->course, from)))
            added.excused = waivers->pdata[i];
    }
    const GArray *steps = g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(to));
    for (guint i = 0; i < steps->len; i++) {
        added.into = g_array_index(steps, tail_step, i);
        g_array_append_val(search->found, added);
    }
}

static void add_jump(survey_of_doors *search, const direct_jump *jump)
{
    const image *kernel = search->course->kernel;
    g_autoptr(GPtrArray) sites =
        image_section_at(kernel, jump->from)->replacement ? patch_sites_from(kernel, jump->from) : NULL;
    for (guint i = 0; sites && i < sites->len; i++)
        add_door(search, ((const patch_site *)sites->pdata[i])->address, jump->to);
    if (!sites)
        add_door(search, jump->from, jump->to);
}

/* NOPs that no symbol names, and that nothing runs into, are padding. */
static void add_fall_through(survey_of_doors *search, uint64_t address)
{
    const image *kernel = search->course->kernel;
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
            add_door(search, previous.address, address);
            return;
        }
    }
}

/* True if that is news. */
static bool add_step(survey_of_doors *search, const tail_step *added)
{
    GArray *steps = g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(added->address));
    if (!steps) {
        steps = arena_array(search->course->pool, sizeof(tail_step));
        g_hash_table_insert(search->steps, GSIZE_TO_POINTER(added->address), steps);
    }
    for (guint i = 0; i < steps->len; i++) {
        tail_step *known = &g_array_index(steps, tail_step, i);
        if (known->exit == added->exit) {
            const bool is_news = added->decided && !known->decided;
            known->decided |= added->decided;
            return is_news;
        }
    }
    g_array_append_val(steps, *added);
    return true;
}

static bool extend_tail(survey_of_doors *search, const vertex *at)
{
    bool grew = false;
    for (unsigned i = 0; i < at->successor_count && !is_explored(search, at->address); i++) {
        const GArray *steps =
            g_hash_table_lookup(search->steps, GSIZE_TO_POINTER(at->successors[i]->address));
        for (guint j = 0; steps && j < steps->len; j++) {
            const tail_step next = g_array_index(steps, tail_step, j);
            if (next.decided) {
                g_hash_table_add(search->dead, GSIZE_TO_POINTER(at->address));
                grew = add_step(search, &(tail_step){at->address, next.exit, true}) || grew;
            }
        }
    }
    return grew;
}

/* Code behind a branch that an entry never takes is no door. It becomes part of the tail that it leads to, so
 * that a way into it is one. */
static void take_in_dead_code(survey_of_doors *search, const graph *shape)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = shape->count; i-- > 0;)
            grew = extend_tail(search, shape->order[i]) || grew;
    }
}

static bool is_exported(const image *kernel, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(kernel, address);
    return symbol && symbol->address == address && g_ascii_isupper(symbol->type);
}

static int by_source(const void *left, const void *right)
{
    const door *a = left, *b = right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->into.exit > b->into.exit) - (a->into.exit < b->into.exit);
}

GArray *doors_find(const plan *course, code *text, const GArray *tails, GHashTable *explored)
{
    survey_of_doors search = {course, explored, arena_table(course->pool, NULL, NULL),
                              arena_table(course->pool, NULL, NULL), arena_array(course->pool, sizeof(door))};
    for (guint i = 0; i < tails->len; i++)
        add_step(&search, &g_array_index(tails, tail_step, i));
    for (guint i = 0; i < course->ways->len; i++)
        g_hash_table_remove(search.steps, GSIZE_TO_POINTER(g_array_index(course->ways, way_in, i).address));
    for (guint i = 0; i < course->ways->len; i++)
        take_in_dead_code(&search, code_graph(text, g_array_index(course->ways, way_in, i).address, false));

    g_autoptr(GArray) jumps = scan_jumps_to(course->kernel, search.steps);
    for (guint i = 0; i < jumps->len; i++)
        add_jump(&search, &g_array_index(jumps, direct_jump, i));
    GHashTableIter each;
    g_hash_table_iter_init(&each, search.steps);
    for (void *address; g_hash_table_iter_next(&each, &address, NULL);) {
        const bool is_dead = g_hash_table_contains(search.dead, address);
        if (is_dead && is_exported(course->kernel, GPOINTER_TO_SIZE(address)))
            add_door(&search, GPOINTER_TO_SIZE(address), GPOINTER_TO_SIZE(address));
        else if (is_dead || g_hash_table_contains(explored, address))
            add_fall_through(&search, GPOINTER_TO_SIZE(address));
    }
    g_array_sort(search.found, by_source);
    return search.found;
}
