#include "review/gates.h"

#include "review/standing.h"

static bool is_checked(const build *new, uint64_t vector, bool from_kernel)
{
    for (guint i = 0; i < new->entries->len; i++) {
        const entry_record *entry = new->entries->pdata[i];
        if (entry->from_kernel == from_kernel && list_has(entry->vectors, vector))
            return true;
    }
    return false;
}

static const entry_record *successor_of(const matching *all, const entry_record *old)
{
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        if (pair->of[SIDE_OLD] == old && pair->of[SIDE_NEW])
            return pair->of[SIDE_NEW];
    }
    return NULL;
}

/* Such code may be installed in a way that the reader of the IDT does not see. */
static bool is_left_behind(const matching *all, const entry_record *old)
{
    const build *new = all->of[SIDE_NEW];
    return !successor_of(all, old) && image_symbol_named(new->kernel, old->name) &&
           !(old->vector != NO_VECTOR && node_find(new->checked, "entry", "name", old->name));
}

static void explain(node *element, const matching *all, const entry_record *old, bool has_gate)
{
    const char *unread = all->of[SIDE_NEW]->target->tables.doubt;
    if (has_gate || is_left_behind(all, old)) {
        node_add_text(element, "reason", "%s",
                      has_gate ? "the IDT still has the gate" : "its code is still in the image");
        effect_set(element, EFFECT_WORSE);
    } else if (unread) {
        node_add_text(element, "reason", "the IDT may still have the gate: %s", unread);
        effect_set(element, EFFECT_UNKNOWN);
    } else {
        node_add_text(element, "reason", "the IDT no longer has the gate");
        effect_set(element, EFFECT_NONE);
    }
}

static void compare_gates(node *review, const matching *all, const entry_record *old)
{
    const build *new = all->of[SIDE_NEW];
    const entry_record *successor = successor_of(all, old);
    /* A profile may name the entry where the IDT cannot be read. */
    if (successor && successor->vector == NO_VECTOR)
        return;
    g_autoptr(GString) lost = g_string_new(NULL);
    bool has_gate = false;
    EACH(vector, old->vectors) {
        if (is_checked(new, *vector, old->from_kernel))
            continue;
        g_string_append_printf(lost, "%s%" PRIu64, lost->len ? " " : "", *vector);
        has_gate |= build_has_gate(new, *vector, old->from_kernel);
    }
    if (!lost->len && !(old->vector == NO_VECTOR && is_left_behind(all, old)))
        return;
    node *element = node_add(review, "unchecked-gate");
    node_set(element, "name", old->name);
    copy_attribute(element, old->element, "from");
    if (lost->len)
        node_set(element, "vectors", lost->str);
    explain(element, all, old, has_gate);
}

void gates_compare(node *review, const matching *all)
{
    const GPtrArray *entries = all->of[SIDE_OLD]->entries;
    for (guint i = 0; i < entries->len; i++) {
        const entry_record *old = entries->pdata[i];
        if (old->via == VIA_INTERRUPT)
            compare_gates(review, all, old);
    }
}
