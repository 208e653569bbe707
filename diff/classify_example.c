#include "diff/classify_example.h"

#include "diff/contrast.h"

typedef struct {
    arena *pool;
    const example *given;
    const run_result *ran;
    replay_case cases[RUN_PROBES];
    observation seen[RUN_PROBES][WAY_COUNT];
    contrast found[RUN_PROBES];
} hearing;

static const char *kept(const hearing *held, char *text)
{
    return arena_adopt(held->pool, text, g_free);
}

/* The differences that would bear the example out. */
static contrast_set relevant(obligation broken)
{
    switch (broken) {
    case OBLIGATION_EQUIVALENCE:
        return ~(contrast_set)CONTRAST_STEP;
    case OBLIGATION_SINGLE_STEP:
        return CONTRAST_STEP;
    case OBLIGATION_NO_KERNEL_FAULT:
        return CONTRAST_KERNEL_FAULT;
    case OBLIGATION_COUNT:
        return ~(contrast_set)0;
    default:
        return 0;
    }
}

static const char *contradiction(const hearing *held)
{
    for (unsigned i = 0; i < RUN_PROBES; i++)
        for (way each = 0; each < WAY_COUNT; each++)
            if (held->found[i].way[each].result == MATCH_CONTRADICTED)
                return kept(held, classification_text(&held->found[i].way[each], &held->cases[i].way[each],
                                                      &held->seen[i][each]));
    return NULL;
}

static const char *deviation_note(const hearing *held)
{
    deviation_set occurred = 0;
    for (unsigned i = 0; i < RUN_PROBES; i++)
        occurred |= held->found[i].way[WAY_EXIT].occurred | held->found[i].way[WAY_REFERENCE].occurred;
    occurred &= ~DEVIATIONS_OF_THE_PROBE;
    return occurred ? arena_printf(held->pool, "it %s", DEVIATIONS[__builtin_ctz(occurred)].instead) : NULL;
}

/* Only a run shows this: without one, the registers would be those that we loaded ourselves. */
static const char *wrong_register(const hearing *held)
{
    const bool arrived = held->seen[0][WAY_EXIT].ring == 3 && held->seen[0][WAY_REFERENCE].ring == 3;
    for (field which = 0; held->ran && arrived && which < (field)REGISTER_COUNT; which++) {
        const uint64_t actual = held->ran->end.state.general[which], wanted = held->given->registers[which];
        if (which != FIELD_RSP && !(held->given->clobbers & FIELD_BIT(which)) && actual != wanted)
            return arena_printf(held->pool, "%s = %#" PRIx64 ", not %#" PRIx64, field_name(which), actual,
                                wanted);
    }
    return NULL;
}

static const char *difference_shown(const hearing *held)
{
    for (unsigned i = 0; i < RUN_PROBES; i++) {
        const contrast_set shown = held->found[i].shown & relevant(held->given->broken);
        if (shown)
            return kept(held, contrast_text(shown, &held->cases[i], held->seen[i]));
    }
    return held->given->broken == OBLIGATION_EQUIVALENCE ? wrong_register(held) : NULL;
}

/* Would the example's own machine do anything that this platform would not? */
static bool needs_own_machine(const hearing *held, predictor *oracle, platform where)
{
    const platform own = {.which = where.which, .amd = held->given->amd, .la57 = held->given->la57};
    for (way each = 0; each < WAY_COUNT; each++) {
        const trial *const tried = &held->cases[0].way[each];
        const effect here = predict(&(question){oracle, where, tried});
        const effect there = predict(&(question){oracle, own, tried});
        const expectation expected = expectation_of(tried, &here), stated = expectation_of(tried, &there);
        if (!expectation_met(&expected, &stated.seen))
            return true;
    }
    return false;
}

static const char *why_no_run(const example *given)
{
    const char *const stated = node_get(given->element, "no-run");
    return stated ? stated : "the report has no run of the path";
}

/* A fault on the way, such as a use of the wrong GS base, is over by the time of the exit. */
static bool is_fault_at_exit(const example *given)
{
    const node *const finding = node_child(given->element, "finding");
    const bool is_state = given->broken != OBLIGATION_NO_IRQ_WINDOW &&
                          given->broken != OBLIGATION_NO_PENDING_WORK &&
                          given->broken != OBLIGATION_BUFFERS_CLEARED;
    return is_state && (!finding || node_number(finding, "address") == given->run->request.stop);
}

/* The run has ended in the predicted state, and that state is itself the fault. */
static example_class classify_state(const hearing *held)
{
    const char *const no_experiment = node_get(held->given->element, "no-experiment");
    if (no_experiment)
        return (example_class){REPLAY_CANNOT_SHOW, no_experiment};
    if (!held->ran)
        return (example_class){REPLAY_CANNOT_SHOW, why_no_run(held->given)};
    if (!is_fault_at_exit(held->given))
        return (example_class){REPLAY_CANNOT_SHOW,
                               "the path ran as predicted, but this fault leaves no trace in the state"};
    const run_state *const end = &held->ran->end;
    if (held->given->broken == OBLIGATION_USER_CR3)
        return (example_class){REPLAY_CONFIRMED,
                               arena_printf(held->pool, "the exit found cr3 = %#" PRIx64, end->cr3)};
    if (held->given->broken == OBLIGATION_USER_GS)
        return (example_class){REPLAY_CONFIRMED,
                               arena_printf(held->pool, "the exit found gs-base = %#" PRIx64, end->gs_base)};
    return (example_class){REPLAY_CONFIRMED, "the exit found the predicted state"};
}

/* Nothing was contradicted, and no difference between exit and reference bears the example out. */
static example_class classify_without_difference(const hearing *held)
{
    const char *const deviated = deviation_note(held);
    switch (held->given->broken) {
    case OBLIGATION_EQUIVALENCE:
    case OBLIGATION_SINGLE_STEP:
    case OBLIGATION_NO_KERNEL_FAULT:
        if (held->given->unfounded)
            return (example_class){REPLAY_CONTRADICTED,
                                   "this state keeps the obligation, in the model and here"};
        return (example_class){REPLAY_CANNOT_SHOW,
                               deviated ? deviated : "the guest does not observe this difference"};
    case OBLIGATION_FAST_PATH:
    case OBLIGATION_COUNT:
        if (node_get(held->given->element, "no-run"))
            return (example_class){REPLAY_CANNOT_SHOW, why_no_run(held->given)};
        if (deviated)
            return (example_class){REPLAY_CANNOT_SHOW, deviated};
        if (node_child(held->given->element, "difference") && !held->ran)
            return (example_class){REPLAY_CANNOT_SHOW, "the guest does not observe this difference"};
        return (example_class){REPLAY_CONFIRMED, held->ran ? "the path ran as predicted" : NULL};
    default:
        return classify_state(held);
    }
}

static void gather(hearing *held, predictor *oracle, platform where, const observation *seen)
{
    memcpy(held->cases, held->given->cases, sizeof held->cases);
    memcpy(held->seen, seen, sizeof held->seen);
    for (unsigned i = 0; i < RUN_PROBES; i++) {
        if (held->ran) {
            held->cases[i].way[WAY_EXIT] = held->ran->exit[i];
            held->seen[i][WAY_EXIT] = held->ran->seen[i];
        }
        held->found[i] = contrast_case(oracle, where, &held->cases[i], held->seen[i]);
    }
}

static const char *misprediction(arena *pool, const example *given, const run_result *ran)
{
    const trial *const stated = &given->cases[0].way[WAY_EXIT], *const found = &ran->exit[0];
    if (found->instruction != stated->instruction)
        return arena_printf(pool, "the exit is %s, not %s", trial_instruction_name(found),
                            trial_instruction_name(stated));
    if (found->instruction == TRY_IRETQ && memcmp(&found->popped, &stated->popped, sizeof found->popped) != 0)
        return "IRETQ found other words on its stack than were predicted";
    return run_surprise(pool, given->run, ran);
}

example_class classify_example(arena *pool, predictor *oracle, platform where, const example *given,
                               const observation *seen, const run_result *ran)
{
    if (ran && ran->ending != RUN_REACHED_EXIT)
        return (example_class){ran->ending == RUN_STRAYED ? REPLAY_CONTRADICTED : REPLAY_CANNOT_SHOW,
                               run_ending_text(pool, ran)};
    const char *note = ran ? misprediction(pool, given, ran) : NULL;
    if (note)
        return (example_class){REPLAY_CONTRADICTED, note};

    hearing held = {.pool = pool, .given = given, .ran = ran};
    gather(&held, oracle, where, seen);
    note = contradiction(&held);
    if (note)
        return (example_class){REPLAY_CONTRADICTED, note};
    if (needs_own_machine(&held, oracle, where))
        return (example_class){REPLAY_CANNOT_SHOW,
                               given->amd ? "it plays no AMD" : "it has no 57-bit addresses"};
    note = difference_shown(&held);
    if (note && node_get(given->element, "no-run"))
        note = arena_printf(pool, "%s; only the return instruction was run", note);
    return note ? (example_class){REPLAY_CONFIRMED, note} : classify_without_difference(&held);
}
