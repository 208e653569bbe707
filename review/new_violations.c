#include "review/new_violations.h"

#include "check/explain/place.h"
#include "review/excess.h"
#include "review/loss.h"
#include "review/wording.h"

typedef struct {
    node *review;
    const matching *all;
    solver *prover;
    const entry_record *old, *new;
} comparison;

/* Is there a frame that only `ours` has? If so, `evidence` gets it; if that is not known, the reason. */
static answer find_excess(const comparison *own, const fast_frames *ours, const GPtrArray *theirs,
                          node *evidence)
{
    if (theirs->len == 1 && fast_frames_alike(ours, theirs->pdata[0]))
        return ANSWER_UNSATISFIABLE;
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(GHashTable) features = g_hash_table_new(g_str_hash, g_str_equal);
    meeting both = meeting_new(store, features, own->prover, &own->all->of[SIDE_NEW]->target->facts);
    g_autoptr(GArray) our_states = g_array_new(FALSE, FALSE, sizeof(fast_exit_state));
    g_autoptr(GArray) their_states = g_array_new(FALSE, FALSE, sizeof(fast_exit_state));
    both.machines = fast_frames_move(ours, store, features, our_states);
    for (guint i = 0; i < theirs->len; i++)
        both.machines =
            term_and(both.machines, fast_frames_move(theirs->pdata[i], store, features, their_states));
    const answer found = excess_find(&both, our_states, their_states, evidence);
    if (found == ANSWER_UNKNOWN)
        node_add_text(evidence, "reason", "%s", both.reason);
    return found;
}

static void record(const comparison *own, obligation which, effect found, uint64_t address, const char *text,
                   const node *evidence)
{
    node *element = loss_record(own->review, LOSS_VIOLATION, found, own->new,
                                "%s was refuted already, and %s", obligation_id(which), text);
    if (node_get(element, "obligation"))
        return;
    node_set(element, "obligation", obligation_id(which));
    place_record(own->all->of[SIDE_NEW]->target, element, address, true);
    for (const node *each = evidence->first; each; each = each->next)
        node_attach(element, node_copy(each));
    if (node_child(element, "frame"))
        node_set(node_child(element, "frame"), "only", side_name(which != OBLIGATION_FAST_PATH));
}

/* False if the old build keeps the obligation: the change of verdict then says it all. */
static bool find_like(const comparison *own, const violation_record *broken, GPtrArray *frames)
{
    const char *wording = wording_of_text(own->all, SIDE_NEW, broken->finding);
    bool was_refuted = false;
    EACH(each, own->old->violations->all) {
        was_refuted |= each->which == broken->which;
        if (each->which == broken->which &&
            g_str_equal(wording, wording_of_text(own->all, SIDE_OLD, each->finding)))
            g_ptr_array_add(frames, each->frames);
    }
    return was_refuted;
}

static void compare_violation(const comparison *own, const violation_record *broken)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new();
    g_autoptr(node) evidence = node_new("evidence");
    if (!find_like(own, broken, before) || (before->len && !broken->is_certain))
        return;
    const answer found =
        broken->is_certain ? find_excess(own, broken->frames, before, evidence) : ANSWER_UNKNOWN;
    if (found == ANSWER_UNSATISFIABLE)
        return;
    const bool is_worse = broken->is_certain && (!before->len || found == ANSWER_SATISFIABLE);
    record(own, broken->which, is_worse ? EFFECT_WORSE : EFFECT_UNKNOWN, broken->address,
           arena_printf(own->all->pool, "%s %s: %s", is_worse ? "now breaks" : "may now break",
                        before->len ? "in more states" : "in another way", broken->finding),
           evidence);
}

static void compare_served(const comparison *own)
{
    fast_frames *after = own->new->violations->served;
    if (!after || !own->old->violations->served)
        return;
    g_autoptr(node) evidence = node_new("evidence");
    const answer found =
        find_excess(own, own->old->violations->served, &(GPtrArray){(void **)&after, 1}, evidence);
    if (found != ANSWER_UNSATISFIABLE)
        record(own, OBLIGATION_FAST_PATH, found == ANSWER_SATISFIABLE ? EFFECT_WORSE : EFFECT_UNKNOWN,
               node_number(own->new->element, "address"),
               found == ANSWER_SATISFIABLE ? "more ordinary frames now miss the fast exit"
                                           : "more ordinary frames may now miss the fast exit",
               evidence);
}

void violations_compare(node *review, const matching *all, const solver_options *solving)
{
    g_autoptr(solver) prover = solver_new(solving);
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        const comparison own = {review, all, prover, pair->of[SIDE_OLD], pair->of[SIDE_NEW]};
        if (!own.old || !own.new)
            continue;
        EACH(broken, own.new->violations->all)
            compare_violation(&own, broken);
        compare_served(&own);
    }
}
