#include "review/unread.h"

#include "check/explain/place.h"
#include "check/proof/contract.h"
#include "review/effect.h"

#include <string.h>

static const node *assumption_of(const build *own)
{
    const call_rule *stated = contract_claim_of_kind(own->target->rules, "indirect", INTERRUPTS_STAY_OFF);
    return stated ? node_find(own->checked, "assumption", "id", stated->head.id) : NULL;
}

/* Without a compiler's suffix; "" in an image without symbols. */
static const char *function_of(arena *pool, const build *own, uint64_t site)
{
    const image_symbol *symbol = image_symbol_before(own->kernel, site);
    return symbol ? arena_printf(pool, "%.*s", (int)strcspn(symbol->name, "."), symbol->name) : "";
}

static GHashTable *count_by_function(arena *pool, const build *own)
{
    GHashTable *counts = arena_table(pool, g_str_hash, g_str_equal);
    EACH(site, own->unread) {
        const char *name = function_of(pool, own, *site);
        const unsigned before = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        g_hash_table_insert(counts, (void *)name, GUINT_TO_POINTER(before + 1));
    }
    return counts;
}

/* Offsets move with any edit, so what is listed is every site of a function that has more than it had. */
void unread_compare(node *review, const matching *all)
{
    const build *old = all->of[SIDE_OLD], *new = all->of[SIDE_NEW];
    if (!assumption_of(old) || !assumption_of(new))
        return;
    GHashTable *before = count_by_function(all->pool, old), *after = count_by_function(all->pool, new);
    g_autoptr(node) element = node_new("new-sites");
    node_set(element, "assumption", node_get(assumption_of(new), "id"));
    EACH(site, new->unread) {
        const char *name = function_of(all->pool, new, *site);
        if (GPOINTER_TO_UINT(g_hash_table_lookup(after, name)) >
            GPOINTER_TO_UINT(g_hash_table_lookup(before, name)))
            place_record(new->target, node_add(element, "site"), *site, true);
    }
    if (element->first)
        effect_set(node_attach(review, g_steal_pointer(&element)), EFFECT_NONE);
}
