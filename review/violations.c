#include "review/violations.h"

#include "check/obligations/fast_path.h"

static fast_frames *new_frames(const violation_records *own, const segment *seg)
{
    return arena_adopt(own->pool, fast_frames_new(seg, true), (GDestroyNotify)fast_frames_free);
}

static violation_record *record_for(violation_records *own, obligation which, const violation *possible,
                                    bool is_certain)
{
    EACH(each, own->all) {
        if (each->which == which && each->is_certain == is_certain &&
            g_str_equal(each->finding, possible->finding))
            return each;
    }
    return list_add(own->pool, &own->all,
                    {which, arena_printf(own->pool, "%s", possible->finding), is_certain,
                     possible->at ? possible->at->address : possible->seg->entry->address,
                     new_frames(own, possible->seg)});
}

static void try_violation(violation_records *own, obligation which, violation possible)
{
    segment *seg = possible.seg;
    goal alone = {0};
    goal_discharge(&alone, (violation_list){&possible, 1, 1}, seg->pool);
    if (alone.status == GOAL_PROVED)
        return;
    const bool is_certain = alone.status == GOAL_REFUTED;
    const bool is_of_exit = possible.end && which < EXIT_OBLIGATION_COUNT;
    fast_frames_add(record_for(own, which, &possible, is_certain)->frames, seg,
                    term_and(is_certain ? alone.counterexample.when : possible.when, seg->facts),
                    is_of_exit ? possible.end : NULL);
}

/* One of equivalence's is as many as there are words that can come out wrong. */
static void try_each_word(violation_records *own, violation whole)
{
    const machine *cpu = &whole.seg->cpu;
    const return_pair *leaving = &whole.end->leaving;
    const outcome actual = return_pair_exit_outcome(cpu, leaving),
                  reference = return_pair_reference_outcome(cpu, leaving);
    term completes = term_and(whole.when, term_not(term_or(actual.faults, reference.faults)));
    for (field each = 0; each < FIELD_COUNT; each++) {
        violation part = whole;
        part.when =
            term_and(completes, term_not(return_pair_field_agrees(leaving, &actual, &reference, each)));
        part.finding = arena_printf(whole.seg->pool, "%s differs from the reference's", field_name(each));
        if (!term_is_false(part.when))
            try_violation(own, OBLIGATION_EQUIVALENCE, part);
    }
}

/* True if no handler has run on any path when the instruction first does. */
static bool is_on_the_way_in(const violation *possible)
{
    term handled = segment_truth(possible->seg, false);
    SEGMENT_EACH(each, possible->seg) {
        if (each->at == possible->at && term_may_meet(each->path, possible->when))
            return !term_may_meet(handled, each->path);
        if (event_is_note(each, NOTE_HANDOVER))
            handled = term_or(handled, each->path);
    }
    return false;
}

/* A hazard is noted at each instruction that has it, and how many those are says nothing. */
static void add_goal(violation_records *own, obligation which, const goal *claim)
{
    if (claim->status != GOAL_REFUTED)
        return;
    EACH(each, claim->violations) {
        violation possible = *each;
        const bool is_hazard = each->until && each->at && each->at != each->until->at;
        if (!each->finding && which == OBLIGATION_EQUIVALENCE)
            try_each_word(own, possible);
        if (!each->finding)
            possible.finding = "the exit does not do what IRETQ would";
        else if (is_hazard && which < EXIT_OBLIGATION_COUNT && is_on_the_way_in(each))
            possible.finding = arena_printf(each->seg->pool, "on the way in, %s", each->finding);
        try_violation(own, which, possible);
    }
}

static void add_served(violation_records *own, segment *seg)
{
    own->served = new_frames(own, seg);
    term ordinary = term_and(fast_path_ordinary(seg), seg->facts);
    EACH(paths, seg->exits) {
        if (paths->instruction != EXIT_IRETQ)
            fast_frames_add(own->served, seg, term_and(ordinary, paths->taken), NULL);
    }
}

violation_records *violations_of(const entry_result *result)
{
    arena *pool = arena_new();
    violation_records *own = ARENA_NEW(pool, violation_records, 1);
    own->pool = pool;
    EACH(owed, result->exits) {
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
            if (each != OBLIGATION_FAST_PATH)
                add_goal(own, each, &owed->obligations[each]);
        }
    }
    for (obligation each = EXIT_OBLIGATION_COUNT; each < OBLIGATION_COUNT; each++)
        add_goal(own, each, entry_own_goal(result, each));
    if (entry_refutes(result, OBLIGATION_FAST_PATH, OBLIGATION_FAST_PATH))
        add_served(own, result->untouched);
    return own;
}

void violations_free(violation_records *own)
{
    arena_free(own->pool);
}
