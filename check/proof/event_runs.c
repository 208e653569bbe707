#include "check/proof/event_runs.h"

#include "base/task.h"
#include "check/proof/overwrite.h"
#include "check/proof/run.h"
#include "smt/term/rewrite.h"

bool event_is_served(const entry_point *entry, const installed_gate *installed)
{
    return entry->from_kernel && entry->gate && entry->address == installed->through.address &&
           entry->gate->through.ist == installed->through.ist &&
           entry->gate->through.type == installed->through.type && entry->gate->vector < FIRST_INTERRUPT &&
           (entry->rule.error_code == CHOICE_YES) == vector_has_error_code(installed->vector);
}

uint32_t event_vectors(const check_target *target, const entry_point *entry)
{
    uint32_t vectors = entry->is_fred && entry->from_kernel ? UNMASKED_VECTORS | IRET_FAULT_VECTORS : 0;
    if (!entry->gate || entry->gate->vector >= FIRST_INTERRUPT || !entry->from_kernel)
        return vectors & target->interfering;
    EACH(each, target->tables.gates)
        vectors |= each->vector < FIRST_INTERRUPT && event_is_served(entry, each) ? 1U << each->vector : 0;
    return vectors & target->interfering;
}

event_runs event_runs_new(arena *pool, const check_target *target, bool is_coarse)
{
    return (event_runs){pool, target, is_coarse, .known = situation_set_new(pool)};
}

static void add_situation(event_runs *search, situation added)
{
    added.address = search->is_coarse ? ANY_ADDRESS : added.address;
    if (g_hash_table_contains(search->known, &added))
        return;
    situation *kept = ARENA_NEW(search->pool, situation, 1);
    *kept = added;
    g_hash_table_add(search->known, kept);
    list_add(search->pool, &search->all, added);
}

void event_runs_add(event_runs *search, situation_list more)
{
    EACH(each, more)
        add_situation(search, *each);
}

/* The code after a cut point runs on the stack that the entry brings there. */
static void add_after_cut(event_runs *search, const situation *at_cut, situation later)
{
    const stack_list unjoined = later.stacks;
    later.inside = at_cut->inside;
    later.entry = at_cut->entry;
    later.advice = at_cut->advice;
    later.stacks = (stack_list){0};
    EACH(used, unjoined)
        list_add(search->pool, &later.stacks, used->kind == STACK_UNNAMED ? at_cut->state.stack : *used);
    if (later.state.stack.kind == STACK_UNNAMED)
        later.state.stack = at_cut->state.stack;
    add_situation(search, later);
}

void event_runs_add_entry(event_runs *search, const entry_result *result)
{
    EACH(each, result->situations) {
        add_situation(search, *each);
        if (!result->onward || each->address != result->onward->entry->address)
            continue;
        EACH(later, result->onward->situations)
            add_after_cut(search, each, *later);
    }
}

/* The CPU holds a second NMI back until the next IRETQ. For #DB and #MC, the premise is `no-self-nesting`. */
static bool can_arrive(const event_runs *search, uint32_t vectors, const situation *at)
{
    if (at->raises)
        return vectors >> at->raises & 1;
    const bool is_held = at->inside != NO_SOLE_VECTOR && (at->inside != VECTOR_NMI || !search->unblocks_nmi);
    return vectors & UNMASKED_VECTORS & ~(is_held ? 1U << at->inside : 0);
}

static interruption coarsened(const entry_point *entry, interruption found)
{
    const bool is_users = entry_ist(entry) || found.stack.kind == STACK_OF_USER;
    found.stack = (stack_top){.kind = is_users ? STACK_OF_USER : STACK_UNNAMED};
    found.has_interrupts_off = false;
    return found;
}

static void free_run(void *run)
{
    segment_free(((event_run *)run)->seg);
}

static event_run *run_for(event_runs *search, entry_result *owner, interruption found)
{
    found = search->is_coarse ? coarsened(owner->entry, found) : found;
    EACH(each, search->runs) {
        if ((*each)->owner == owner && interruptions_equal(&(*each)->found, &found))
            return *each;
    }
    event_run *added = arena_adopt(search->pool, ARENA_NEW(search->pool, event_run, 1), free_run);
    *added = (event_run){owner, *owner->entry, .found = found};
    added->entry.interrupts = &added->found;
    return *list_add(search->pool, &search->runs, added);
}

typedef struct {
    const event_runs *search;
    void (*job)(const event_runs *, entry_result *, const void *);
    const void *context;
    bool is_first_workers;
} share;

static void do_share(void *given)
{
    const share *own = given;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    EACH(each, own->search->runs) {
        entry_result *owner = (*each)->owner;
        const bool is_first = owner->any_frame->worker == own->search->runs.at[0]->owner->any_frame->worker;
        if (is_first == own->is_first_workers && g_hash_table_add(done, owner))
            own->job(own->search, owner, own->context);
    }
}

void event_runs_for_owners(const event_runs *search,
                           void (*job)(const event_runs *, entry_result *, const void *), const void *context)
{
    share others = {search, job, context, false};
    g_autoptr(arena) pool = arena_new();
    task *other = task_start(pool, "events", do_share, &others);
    do_share(&(share){search, job, context, true});
    task_wait(other);
}

static void run_new(const event_runs *search, entry_result *owner, const void *context G_GNUC_UNUSED)
{
    const segment *ordinary = owner->any_frame;
    EACH(each, search->runs) {
        if ((*each)->owner == owner && !(*each)->seg)
            (*each)->seg = segment_run(search->target, ordinary->worker, &(*each)->entry, SEGMENT_UNTOUCHED,
                                       ordinary->advice);
    }
}

void event_runs_deliver(event_runs *search, entry_result_list owners)
{
    EACH(each, search->runs)
        (*each)->interrupted.count = 0;
    EACH(owner, owners) {
        const uint32_t vectors = event_vectors(search->target, (*owner)->entry);
        EACH(at, search->all) {
            const bool is_its_mode = at->state.under_fred == (*owner)->entry->is_fred;
            event_run *run =
                is_its_mode && can_arrive(search, vectors, at) ? run_for(search, *owner, at->state) : NULL;
            if (run)
                list_add(search->pool, &run->interrupted, *at);
        }
    }
    event_runs_for_owners(search, run_new, NULL);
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

static void survey_runs(const event_runs *search, entry_result *owner, const void *context G_GNUC_UNUSED)
{
    EACH(each, search->runs) {
        event_run *run = *each;
        if (run->owner != owner)
            continue;
        const bool is_due = search->is_coarse ? !run->harvested : run->harvested != run->interrupted.count;
        run->own = (situation_list){0};
        if (is_due && !run->seg->error)
            run->own = search->is_coarse ? situations_coarse(run->seg->pool, run->seg, ANY_ADDRESS)
                                         : situations_of(run->seg->pool, run->seg, in_class(run));
        run->harvested = run->interrupted.count;
    }
}

bool event_runs_harvest(event_runs *search)
{
    const unsigned before = search->all.count;
    const bool was_unblocked = search->unblocks_nmi;
    event_runs_for_owners(search, survey_runs, NULL);
    EACH(each, search->runs) {
        event_run *run = *each;
        event_runs_add(search, run->own);
        EACH(at, run->interrupted)
            search->unblocks_nmi |= at->inside == VECTOR_NMI && run->seg->exits.count &&
                                    run->owner->entry->gate && run->owner->entry->gate->vector != VECTOR_NMI;
    }
    return search->all.count > before || search->unblocks_nmi != was_unblocked;
}
