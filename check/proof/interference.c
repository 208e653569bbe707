#include "check/proof/interference.h"

#include "check/proof/discharge.h"
#include "check/proof/event_runs.h"
#include "check/proof/overwrite.h"
#include "check/proof/recovery.h"
#include "check/proof/run.h"
#include "check/proof/waivers.h"
#include "smt/term/rewrite.h"

typedef struct {
    const check_target *target;
    entry_result_list entries;
    run_watcher watcher;
    word_set trusted;        /* some entry follows them as pointers */
    situation_list of_loads; /* the faults of the loads of GS */
    bool keeps_selectors;    /* some exit leaves DS, ES, FS and GS as they are */
} boundary;

void interference_choose(check_target *target)
{
    uint32_t served = 0, missed = 0;
    EACH(each, target->tables.gates) {
        bool is_served = false;
        EACH(entry, target->entries)
            is_served = is_served || event_is_served(entry, each);
        *(is_served ? &served : &missed) |= each->vector < FIRST_INTERRUPT ? 1U << each->vector : 0;
    }
    uint32_t wanted = UNMASKED_VECTORS | IRET_FAULT_VECTORS;
    EACH(each, target->rules->aliases)
        wanted |= each->read_only == CHOICE_YES ? 1U << VECTOR_DF : 0;
    target->interfering = target->has_only_fred ? wanted : served & ~missed & wanted;
}

bool interference_concerns(const check_target *target, const entry_point *entry)
{
    return event_vectors(target, entry);
}

void interference_survey(entry_result *result)
{
    segment *seg = result->any_frame;
    if (!seg->target->interfering || result->error)
        return;
    const uint64_t cut = result->onward ? result->onward->entry->address : ANY_ADDRESS;
    result->situations = seg->target->is_large ? situations_coarse(result->pool, seg, cut)
                                               : situations_of(result->pool, seg, segment_truth(seg, true));
    result->implicit |= seg->implicit;
    EACH(load, seg->gs_loads)
        list_add(result->pool, &result->gs_loads, *load);
}

/* A class says little of the interrupted flags, nor of RSP unless the user chooses it. A path is sure to be
 * real only if it is taken however the tests of those come out. */
static term surely_taken(const segment *seg, term path)
{
    const term_list flags = term_variables(seg->user.word[FIELD_RFLAGS]), atoms = term_atoms(path);
    const bool is_rsp_any = seg->entry->interrupts->stack.kind == STACK_OF_USER;
    EACH(atom, atoms) {
        if ((flags.count && term_depends_on(*atom, flags.at[0])) ||
            (!is_rsp_any && term_depends_on(*atom, seg->user.word[FIELD_RSP])))
            path = term_and(term_assuming(path, *atom, true), term_assuming(path, *atom, false));
    }
    return path;
}

static void find_in_run(const event_run *run, obligation which, violation_list *found)
{
    segment *seg = run->seg;
    const unsigned first = found->count;
    discharge_find_unfinished(seg, found);
    if (seg->entry->is_fred && !seg->exits.count && !seg->summaries.count && !seg->entered.count)
        violation_add_doubt(
            &(violation_search){seg, .found = found}, segment_truth(seg, true),
            "FRED's entry for kernel mode neither calls nor returns; is it 256 bytes into the page?");
    if (which == OBLIGATION_IRET_FAULT)
        IRET_FAULT.of_entry(&(violation_search){seg, .found = found});
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_HANDOVER))
            DEFINITIONS[which]->at_handover(&(violation_search){seg, each, NULL, found});
    }
    EACH(paths, seg->exits) {
        EACH(end, paths->states)
            DEFINITIONS[which]->at_return(&(violation_search){seg, end->at, end, found});
    }
    for (unsigned i = first, end = found->count; i < end; i++) {
        violation *each = &found->at[i];
        each->when = arriving_at(seg, run->interrupted, each->when);
        each->interrupted = run->interrupted.at;
        each->interrupted_count = run->interrupted.count;
        if (each->inconclusive || !each->until || term_is_false(each->when))
            continue;
        violation unsure = *each;
        each->when = term_and(each->when, surely_taken(seg, each->until->path));
        if (each->when == unsure.when)
            continue;
        unsure.inconclusive = true;
        unsure.finding = arena_printf(
            seg->pool, "if the saved RSP and flags that this gate tests can be so, %s", unsure.finding);
        list_add(seg->pool, found, unsure);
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

static void doubt_selectors(segment *seg, violation_list *found)
{
    EACH(paths, seg->exits) {
        EACH(end, paths->states)
            violation_add_doubt(&(violation_search){seg, end->at, end, found},
                                term_not(term_is(end->at->snapshot->word[GHOST_KERNEL_SELECTORS], 0)),
                                "this event leaves a selector of ring 0 in a data segment register, and a "
                                "SYSRET or SYSEXIT may follow; this belies `data-selectors`");
    }
}

static goal discharge(const boundary *whole, const event_runs *search, entry_result *owner, obligation which)
{
    goal claim = {0};
    violation_list owed = {0};
    EACH(each, search->runs) {
        segment *seg = (*each)->seg;
        if ((*each)->owner != owner ||
            (seg->entry->interrupts->faulting != 0) != (which == OBLIGATION_IRET_FAULT))
            continue;
        violation_list found = {0};
        term paths = waivers_apply(&claim, &(violation_search){seg, .found = &owed}, seg->entry->address,
                                   segment_truth(seg, true), which);
        if (which == OBLIGATION_NMI_SAFE)
            overwrites_find(seg, (*each)->interrupted, whole->trusted, &found);
        else
            overwrites_find_on_users_stack(seg, (*each)->interrupted, &found);
        if (which == OBLIGATION_NMI_SAFE && whole->keeps_selectors)
            doubt_selectors(seg, &found);
        find_in_run(*each, which, &found);
        EACH(possible, found) {
            possible->when = term_and(possible->when, paths);
            if (search->is_coarse && !possible->inconclusive)
                possible->finding = arena_printf(
                    seg->pool, "in a state that the entries were not shown to have or to lack, %s",
                    possible->finding);
            possible->inconclusive |= search->is_coarse;
            list_add(owner->pool, &owed, *possible);
        }
        discharge_take_over(owner, seg);
    }
    if (!claim.waiver || owed.count)
        doubt_unfinished(owner, whole->entries, &owed);
    goal_discharge(&claim, owed, owner->pool);
    return claim;
}

static bool owes(const check_target *target, const entry_result *owner, obligation which)
{
    const uint32_t unmasked = UNMASKED_VECTORS;
    return event_vectors(target, owner->entry) & (which == OBLIGATION_NMI_SAFE ? unmasked : ~unmasked);
}

static goal *goal_of(entry_result *owner, obligation which)
{
    return &owner->own[which - EXIT_OBLIGATION_COUNT];
}

static void discharge_owner(const event_runs *search, entry_result *owner, const void *whole)
{
    for (obligation which = FIRST_GATE_OBLIGATION; which < OBLIGATION_COUNT; which++) {
        if (!owes(search->target, owner, which))
            continue;
        *goal_of(owner, which) = discharge(whole, search, owner, which);
        if (search->is_coarse)
            goal_of(owner, which)->violations = (violation_list){0};
    }
}

/* From every entry, and up to the fixed point. A refuted goal needs `pool` for as long as it is looked at. */
static void prove(arena *pool, const boundary *whole, bool is_coarse)
{
    event_runs search = event_runs_new(pool, whole->target, is_coarse);
    EACH(each, whole->entries)
        event_runs_add_entry(&search, *each);
    event_runs_add(&search, whole->of_loads);
    do
        event_runs_deliver(&search, whole->entries);
    while (event_runs_harvest(&search));
    event_runs_for_owners(&search, discharge_owner, whole);
    for (unsigned i = 0; whole->watcher.see && i < search.runs.count; i++)
        whole->watcher.see(whole->watcher.context, search.runs.at[i]->seg);
    /* A gate that can arrive nowhere has no run. */
    EACH(owner, whole->entries) {
        bool has_run = false;
        EACH(run, search.runs)
            has_run = has_run || (*run)->owner == *owner;
        if (!has_run)
            discharge_owner(&search, *owner, whole);
    }
}

/* A doubt with no place, such as that of an unfinished entry, has no counterexample to find. */
static bool is_open(const boundary *whole, entry_result *owner, obligation which)
{
    const goal *claim = goal_of(owner, which);
    bool has_place = false;
    EACH(each, claim->doubts)
        has_place = has_place || each->at;
    return owes(whole->target, owner, which) && claim->status == GOAL_OPEN && has_place;
}

static entry_result_list open_owners(arena *pool, const boundary *whole)
{
    entry_result_list owners = {0};
    EACH(owner, whole->entries) {
        if (is_open(whole, *owner, OBLIGATION_NMI_SAFE) || is_open(whole, *owner, OBLIGATION_IRET_FAULT))
            list_add(pool, &owners, *owner);
    }
    return owners;
}

/* Runs the gates whose goals are open, in classes that the machine is seen to have. */
static void refute_at(arena *pool, const boundary *whole, situation_list seen)
{
    const entry_result_list owners = open_owners(pool, whole);
    event_runs search = event_runs_new(pool, whole->target, false);
    event_runs_add(&search, seen);
    event_runs_deliver(&search, owners);
    EACH(owner, owners) {
        for (obligation which = FIRST_GATE_OBLIGATION; which < OBLIGATION_COUNT; which++) {
            const goal tried =
                is_open(whole, *owner, which) ? discharge(whole, &search, *owner, which) : (goal){0};
            if (tried.status == GOAL_REFUTED)
                *goal_of(*owner, which) = tried;
        }
    }
}

static void refute_inside(arena *pool, const boundary *whole, const entry_result *interrupted)
{
    const entry_result_list owners = open_owners(pool, whole);
    if (!owners.count)
        return;
    g_autoptr(segment) again =
        segment_run(whole->target, owners.at[0]->any_frame->worker, interrupted->entry, SEGMENT_ANY_FRAME,
                    (advisor){interrupted->advice.plan_call, interrupted->advice.context, NULL});
    refute_at(pool, whole, situations_of(pool, again, segment_truth(again, true)));
}

/* Of the loads that a gate tests for, and of those that the exception table lists. */
static situation_list faults_of_loads(arena *pool, const check_target *target, entry_result_list entries)
{
    address_list loads = {0};
    check_worker *worker = NULL;
    EACH(each, entries) {
        EACH(load, (*each)->gs_loads)
            list_include(pool, &loads, *load);
        worker = interference_concerns(target, (*each)->entry) ? (*each)->any_frame->worker : worker;
    }
    situation_list faults = {0};
    if (!worker)
        return faults;
    recovery_add_listed_loads(pool, target, worker, &loads);
    EACH(load, loads) {
        const interruption found = recovery_of_load(target, worker, *load);
        list_add(pool, &faults, {*load, found, NO_SOLE_VECTOR, .raises = VECTOR_NP});
        list_add(pool, &faults, {*load, found, NO_SOLE_VECTOR, .raises = VECTOR_GP});
    }
    return faults;
}

/* A large image is proved from coarse classes. What fails there is looked for where it shows most often: in
 * the system calls, and in the gates that interfere. */
void interference_prove(arena *pool, const check_target *target, entry_result_list entries,
                        run_watcher watcher)
{
    boundary whole = {target, entries, watcher, .of_loads = faults_of_loads(pool, target, entries)};
    EACH(each, entries) {
        EACH(owed, (*each)->exits)
            whole.keeps_selectors |= owed->instruction != EXIT_IRETQ;
        for (const entry_result *part = *each; part; part = part->onward) {
            EACH(word, part->words.trusted)
                list_add(pool, &whole.trusted, *word);
        }
    }
    if (!target->is_large) {
        prove(pool, &whole, false);
        return;
    }
    arena *brief = arena_new();
    prove(brief, &whole, true);
    arena_free(brief);
    EACH(each, entries) {
        const installed_gate *own = (*each)->entry->gate;
        if ((*each)->entry->rule.via == VIA_SYSCALL || (*each)->entry->is_fred ||
            (own && own->vector < FIRST_INTERRUPT && target->interfering >> own->vector & 1))
            refute_inside(pool, &whole, *each);
    }
    if (open_owners(pool, &whole).count)
        refute_at(pool, &whole, whole.of_loads);
}
