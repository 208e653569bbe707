#include "review/match.h"

#include <string.h>

/* What speaks for two exits being one, weightiest last. */
enum { SAME_ENTRIES = 1, SAME_GUARD = 2, SAME_SYMBOL = 4, COMMON_ENTRY = 8, SAME_INSTRUCTION = 16 };

static entry_pair *pair_entries(matching *all, const entry_record *old, const entry_record *new)
{
    const entry_pair added = {.of = {old, new}};
    g_array_append_val(all->entries, added);
    return &g_array_index(all->entries, entry_pair, all->entries->len - 1);
}

static bool is_paired(const matching *all, build_side which, const entry_record *entry)
{
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        if (pair->of[which] == entry)
            return true;
    }
    return false;
}

/* Entries of different kinds are never matched. */
typedef struct {
    choice via;
    bool from_kernel;
} entry_kind;

static GPtrArray *entries_of(const matching *all, build_side which, entry_kind kind, bool only_unpaired)
{
    GPtrArray *found = arena_pointers(all->pool);
    for (guint i = 0; i < all->of[which]->entries->len; i++) {
        entry_record *entry = all->of[which]->entries->pdata[i];
        if (entry->via == kind.via && entry->from_kernel == kind.from_kernel &&
            !(only_unpaired && is_paired(all, which, entry)))
            g_ptr_array_add(found, entry);
    }
    return found;
}

static bool same_vector(const entry_record *old, const entry_record *new)
{
    return old->vector != NO_VECTOR && old->vector == new->vector;
}

/* Without symbols the name is an address, which says less than a vector. */
static bool same_name(const entry_record *old, const entry_record *new)
{
    return g_str_equal(old->name, new->name) &&
           !(new->vector != NO_VECTOR &&g_str_has_prefix(new->name, "0x"));
}

static bool same_name_and_vector(const entry_record *old, const entry_record *new)
{
    return same_name(old, new) && old->vector == new->vector;
}

static void pair_alike(matching *all, entry_kind kind,
                       bool (*alike)(const entry_record *, const entry_record *))
{
    const GPtrArray *new = entries_of(all, SIDE_NEW, kind, true);
    GPtrArray *old = entries_of(all, SIDE_OLD, kind, true);
    for (guint i = 0; i < new->len; i++) {
        guint j = 0;
        while (j < old->len && !alike(old->pdata[j], new->pdata[i]))
            j++;
        if (j < old->len)
            pair_entries(all, g_ptr_array_remove_index(old, j), new->pdata[i]);
    }
}

static bool has_partner_for(const matching *all, const entry_record *old, uint64_t vector)
{
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        if (pair->of[SIDE_OLD] == old && list_has(pair->of[SIDE_NEW]->vectors, vector))
            return true;
    }
    return false;
}

/* A gate that now leads to another of the old entries has that one's faults. */
static void pair_moved_gates(matching *all, entry_kind kind)
{
    const GPtrArray *old = entries_of(all, SIDE_OLD, kind, false),
                    *new = entries_of(all, SIDE_NEW, kind, false);
    for (guint i = 0; i < old->len; i++) {
        const entry_record *before = old->pdata[i];
        EACH(vector, before->vectors) {
            for (guint j = 0; j < new->len; j++) {
                const entry_record *after = new->pdata[j];
                if (list_has(after->vectors, *vector) && is_paired(all, SIDE_NEW, after) &&
                    !has_partner_for(all, before, *vector))
                    pair_entries(all, before, after)->only_by_gate = true;
            }
        }
    }
}

/* Two gates that differ in both name and vector have nothing in common. */
static bool may_be_renamed(const entry_record *old, const entry_record *new)
{
    return old->vector == NO_VECTOR || new->vector == NO_VECTOR;
}

/* The only one of its kind that is left on each side was renamed. A machine has one LSTAR, so entries for
 * SYSCALL all play one role, however many there are. */
static void pair_by_role(matching *all, entry_kind kind)
{
    const GPtrArray *old = entries_of(all, SIDE_OLD, kind, true),
                    *new = entries_of(all, SIDE_NEW, kind, true);
    if (old->len == 1 && new->len == 1 && may_be_renamed(old->pdata[0], new->pdata[0])) {
        pair_entries(all, old->pdata[0], new->pdata[0]);
        return;
    }
    const entry_record *first[SIDE_COUNT] = {NULL};
    for (build_side which = 0; which < SIDE_COUNT && kind.via == VIA_SYSCALL; which++) {
        const GPtrArray *every = entries_of(all, which, kind, false);
        first[which] = every->len ? every->pdata[0] : NULL;
    }
    for (guint i = 0; i < old->len; i++)
        pair_entries(all, old->pdata[i], first[SIDE_NEW]);
    for (guint i = 0; i < new->len; i++) {
        if (!is_paired(all, SIDE_NEW, new->pdata[i]))
            pair_entries(all, first[SIDE_OLD], new->pdata[i]);
    }
}

static void pair_kind(matching *all, entry_kind kind)
{
    pair_alike(all, kind, same_name_and_vector);
    pair_alike(all, kind, same_name);
    pair_alike(all, kind, same_vector);
    pair_moved_gates(all, kind);
    pair_by_role(all, kind);
}

const entry_record *pair_entry(const entry_pair *pair)
{
    return pair->of[SIDE_NEW] ? pair->of[SIDE_NEW] : pair->of[SIDE_OLD];
}

/* Without its offset and a compiler's suffix; "" in an image without symbols. */
static const char *symbol_of(arena *pool, const node *exit)
{
    const char *location = node_get(exit, "location");
    if (g_str_has_prefix(location, "0x"))
        return "";
    return arena_printf(pool, "%.*s", (int)strcspn(location, "+."), location);
}

static const char *guard_of(const node *exit, const entry_record *entry)
{
    const node *way = node_find(exit, "route", "entry", entry->name);
    const node *guard = way ? node_child(way, "admitted-when") : NULL;
    return guard ? node_get(guard, "expression") : NULL;
}

/* 0 if they cannot be the same exit. One fast instruction may replace another. */
static unsigned likeness(const matching *all, const node *old, const node *new)
{
    unsigned score = SAME_ENTRIES;
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        const bool before = build_route(pair->of[SIDE_OLD], old),
                   after = build_route(pair->of[SIDE_NEW], new);
        if (before != after)
            score &= ~(unsigned)SAME_ENTRIES;
        if (before && after) {
            const char *guard = guard_of(old, pair->of[SIDE_OLD]);
            score |= COMMON_ENTRY;
            score |= guard && g_strcmp0(guard, guard_of(new, pair->of[SIDE_NEW])) == 0 ? SAME_GUARD : 0;
        }
    }
    score |= g_str_equal(symbol_of(all->pool, old), symbol_of(all->pool, new)) ? SAME_SYMBOL : 0;
    if (node_has(old, "instruction", node_get(new, "instruction")))
        return score & (COMMON_ENTRY | SAME_SYMBOL) ? score | SAME_INSTRUCTION : 0;
    const bool both_fast = g_str_has_prefix(node_get(old, "instruction"), "sys") &&
                           g_str_has_prefix(node_get(new, "instruction"), "sys");
    return both_fast && score & COMMON_ENTRY ? score : 0;
}

typedef struct {
    unsigned score;
    const node *old, *new;
} candidate;

static int best_first(const void *left, const void *right)
{
    return (int)((const candidate *)right)->score - (int)((const candidate *)left)->score;
}

/* The sort is stable, so exits that nothing tells apart are paired in their order. */
static void pair_exits(matching *all)
{
    GArray *candidates = arena_array(all->pool, sizeof(candidate));
    NODE_EACH(new, all->of[SIDE_NEW]->checked, "exit") {
        NODE_EACH(old, all->of[SIDE_OLD]->checked, "exit") {
            const candidate added = {likeness(all, old, new), old, new};
            if (added.score)
                g_array_append_val(candidates, added);
        }
    }
    g_array_sort(candidates, best_first);
    GHashTable *partners = arena_table(all->pool, NULL, NULL);
    PAIR_EACH(candidate, each, candidates)
    {
        if (g_hash_table_contains(partners, each->old) || g_hash_table_contains(partners, each->new))
            continue;
        g_hash_table_insert(partners, (void *)each->old, (void *)each->new);
        g_hash_table_insert(partners, (void *)each->new, (void *)each->old);
    }
    NODE_EACH(new, all->of[SIDE_NEW]->checked, "exit") {
        const exit_pair added = {{g_hash_table_lookup(partners, new), new}};
        g_array_append_val(all->exits, added);
    }
    NODE_EACH(old, all->of[SIDE_OLD]->checked, "exit") {
        const exit_pair removed = {{old, NULL}};
        if (!g_hash_table_contains(partners, old))
            g_array_append_val(all->exits, removed);
    }
}

matching match_builds(arena *pool, const build *old, const build *new)
{
    matching all = {
        pool, {old, new}, arena_array(pool, sizeof(entry_pair)), arena_array(pool, sizeof(exit_pair))};
    for (unsigned from_kernel = 0; from_kernel < 2; from_kernel++) {
        for (choice via = VIA_SYSCALL; via <= VIA_RESUME; via++)
            pair_kind(&all, (entry_kind){via, from_kernel});
    }
    pair_exits(&all);
    return all;
}
