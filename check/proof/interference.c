#include "check/proof/interference.h"

#include "check/proof/discharge.h"
#include "check/proof/overwrite.h"
#include "check/proof/run.h"
#include "check/proof/waivers.h"
#include "smt/term/rewrite.h"

/* One gate, run in one class. */
typedef struct {
    entry_result *owner;
    segment *seg;
    situation_list interrupted;
    unsigned harvested; /* how many of those its own situations have been added for */
} event_run;

typedef struct {
    arena *pool;
    const check_target *target;
    situation_list all;
    GHashTable *known; /* by address: a situation_list, which spares adding one twice */
    LIST(event_run *) runs;
    word_set trusted; /* some entry follows them as pointers */
    bool unblocks_nmi;
} fixpoint_search;

static bool serves(const entry_point *entry, const installed_gate *installed)
{
    return entry->from_kernel && entry->gate && entry->address == installed->through.address &&
           entry->gate->through.ist == installed->through.ist &&
           entry->gate->through.type == installed->through.type && entry->gate->vector < FIRST_INTERRUPT &&
           (entry->rule.error_code == CHOICE_YES) == vector_has_error_code(installed->vector);
}

/* Of those that may interfere. */
static uint32_t vectors_of(const check_target *target, const entry_point *entry)
{
    uint32_t vectors = 0;
    EACH(each, target->tables.gates)
        vectors |= each->vector < FIRST_INTERRUPT && serves(entry, each) ? 1U << each->vector : 0;
    return vectors & target->interfering;
}

void interference_choose(check_target *target)
{
    uint32_t served = 0, missed = 0;
    EACH(each, target->tables.gates) {
        bool is_served = false;
        EACH(entry, target->entries)
            is_served = is_served || serves(entry, each);
        *(is_served ? &served : &missed) |= each->vector < FIRST_INTERRUPT ? 1U << each->vector : 0;
    }
    target->interfering = served & ~missed & (UNMASKED_VECTORS | IRET_FAULT_VECTORS);
}

bool interference_concerns(const check_target *target, const entry_point *entry)
{
    return vectors_of(target, entry);
}

/* The CPU holds a second NMI back until the next IRETQ. For #DB and #MC, the premise is `no-self-nesting`. */
static bool can_arrive(const fixpoint_search *search, uint32_t vectors, const situation *at)
{
    if (at->raises)
        return vectors >> at->raises & 1;
    const bool is_held = at->inside >= 0 && at->inside < FIRST_INTERRUPT &&
                         (at->inside != VECTOR_NMI || !search->unblocks_nmi);
    return vectors & UNMASKED_VECTORS & ~(is_held ? 1U << at->inside : 0);
}

static bool says_same(const situation *a, const situation *b)
{
    bool is_same = interruptions_equal(&a->state, &b->state) && a->inside == b->inside &&
                   a->raises == b->raises && a->reads_below == b->reads_below &&
                   a->is_on_block == b->is_on_block && a->stacks.count == b->stacks.count &&
                   a->words.count == b->words.count;
    for (unsigned i = 1; is_same && i < a->stacks.count; i++)
        is_same = stack_tops_equal(a->stacks.at[i], b->stacks.at[i]);
    EACH(word, a->words)
        is_same = is_same && word_set_find(b->words, word);
    return is_same;
}

static void add_situations(fixpoint_search *search, situation_list more)
{
    EACH(each, more) {
        void *key = GSIZE_TO_POINTER(each->address);
        if (!g_hash_table_contains(search->known, key))
            g_hash_table_insert(search->known, key, ARENA_NEW(search->pool, situation_list, 1));
        situation_list *there = g_hash_table_lookup(search->known, key);
        bool is_new = true;
        EACH(other, *there)
            is_new = is_new && !says_same(each, other);
        if (!is_new)
            continue;
        list_add(search->pool, there, *each);
        list_add(search->pool, &search->all, *each);
    }
}

static event_run *run_for(fixpoint_search *search, entry_result *owner, const interruption *found)
{
    EACH(each, search->runs) {
        if ((*each)->owner == owner && interruptions_equal((*each)->seg->entry->interrupts, found))
            return *each;
    }
    entry_point *inside = ARENA_NEW(owner->pool, entry_point, 1);
    interruption *kept = ARENA_NEW(owner->pool, interruption, 1);
    *kept = *found;
    *inside = *owner->entry;
    inside->interrupts = kept;
    const segment *ordinary = owner->any_frame;
    segment *seg = segment_run(search->target, ordinary->worker, inside, SEGMENT_UNTOUCHED, ordinary->advice);
    event_run *added = *list_add(search->pool, &search->runs, ARENA_NEW(search->pool, event_run, 1));
    *added = (event_run){owner, .seg = arena_adopt(owner->pool, seg, (GDestroyNotify)segment_free)};
    return added;
}

/* When the event arrives at one of the run's instructions, if its code can tell. */
static term in_class(const event_run *run)
{
    term rip = run->seg->user.word[FIELD_RIP];
    SEGMENT_EACH(each, run->seg) {
        if (event_is_note(each, NOTE_MOMENT) && term_depends_on(each->path, rip))
            return arrives_at(run->seg, run->interrupted, each->path);
    }
    return segment_truth(run->seg, true);
}

/* False once nothing is new. */
static bool widen_classes(fixpoint_search *search, entry_result_list entries)
{
    const unsigned before = search->all.count;
    const bool was_unblocked = search->unblocks_nmi;
    EACH(each, search->runs)
        (*each)->interrupted.count = 0;
    EACH(owner, entries) {
        const uint32_t vectors = vectors_of(search->target, (*owner)->entry);
        EACH(at, search->all) {
            event_run *run = can_arrive(search, vectors, at) ? run_for(search, *owner, &at->state) : NULL;
            if (run)
                list_add(search->pool, &run->interrupted, *at);
        }
    }
    EACH(each, search->runs) {
        event_run *run = *each;
        situation_list found = {0};
        if (run->harvested != run->interrupted.count && !run->seg->error)
            situations_add(search->pool, &found, run->seg, in_class(run));
        run->harvested = run->interrupted.count;
        add_situations(search, found);
        EACH(at, run->interrupted)
            search->unblocks_nmi |= at->inside == VECTOR_NMI && run->seg->exits.count &&
                                    run->owner->entry->gate->vector != VECTOR_NMI;
    }
    return search->all.count > before || search->unblocks_nmi != was_unblocked;
}

/* A class says little of the interrupted RSP and flags, so a path that depends on them may not be real. */
static bool tests_free_state(const segment *seg, term path)
{
    const term_list flags = term_variables(seg->user.word[FIELD_RFLAGS]);
    return term_depends_on(path, seg->user.word[FIELD_RSP]) ||
           (flags.count && term_depends_on(path, flags.at[0]));
}

static void find_in_run(const event_run *run, obligation which, violation_list *found)
{
    segment *seg = run->seg;
    const unsigned first = found->count;
    discharge_find_unfinished(seg, found);
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_HANDOVER))
            DEFINITIONS[which]->at_handover(&(violation_search){seg, each, NULL, found});
    }
    EACH(paths, seg->exits) {
        EACH(end, paths->states)
            DEFINITIONS[which]->at_return(&(violation_search){seg, end->at, end, found});
    }
    for (violation *each = found->at + first; each < found->at + found->count; each++) {
        each->when = term_and(each->when, arrives_at(seg, run->interrupted, each->when));
        if (each->inconclusive || !each->until || !tests_free_state(seg, each->until->path))
            continue;
        each->inconclusive = true;
        each->finding = arena_printf(
            seg->pool, "if the saved RSP and flags that this gate tests can be so, %s", each->finding);
    }
}

/* The instructions that an entry was not followed to may be in any state. */
static void doubt_unfinished(entry_result *owner, entry_result_list entries, violation_list *found)
{
    EACH(each, entries) {
        if (!entry_is_finished(*each))
            violation_add_doubt(&(violation_search){owner->any_frame, .found = found},
                                segment_truth(owner->any_frame, true),
                                "an entry was not followed to its end, so not every state is known in which "
                                "this event can arrive");
    }
}

static void discharge(const fixpoint_search *search, entry_result_list entries, entry_result *owner,
                      obligation which)
{
    goal *claim = &owner->own[which - EXIT_OBLIGATION_COUNT];
    *claim = (goal){0};
    violation_list owed = {0};
    EACH(each, search->runs) {
        segment *seg = (*each)->seg;
        if ((*each)->owner != owner ||
            (seg->entry->interrupts->faulting != 0) != (which == OBLIGATION_IRET_FAULT))
            continue;
        violation_list found = {0};
        term paths = waivers_apply(claim, &(violation_search){seg, .found = &owed}, seg->entry->address,
                                   segment_truth(seg, true), which);
        if (which == OBLIGATION_NMI_SAFE)
            overwrites_find(seg, (*each)->interrupted, search->trusted, &found);
        find_in_run(*each, which, &found);
        EACH(possible, found) {
            possible->when = term_and(possible->when, paths);
            list_add(search->pool, &owed, *possible);
        }
        discharge_take_over(owner, seg);
    }
    if (!claim->waiver)
        doubt_unfinished(owner, entries, &owed);
    goal_discharge(claim, owed, owner->pool);
}

void interference_prove(const check_target *target, entry_result_list entries)
{
    g_autoptr(arena) pool = arena_new();
    fixpoint_search search = {pool, target, .known = arena_table(pool, NULL, NULL)};
    EACH(each, entries) {
        add_situations(&search, (*each)->situations);
        EACH(word, (*each)->words.trusted)
            list_add(pool, &search.trusted, *word);
    }
    while (widen_classes(&search, entries))
        continue;
    EACH(owner, entries) {
        const uint32_t vectors = vectors_of(target, (*owner)->entry);
        if (vectors & UNMASKED_VECTORS)
            discharge(&search, entries, *owner, OBLIGATION_NMI_SAFE);
        if (vectors & IRET_FAULT_VECTORS)
            discharge(&search, entries, *owner, OBLIGATION_IRET_FAULT);
    }
}
