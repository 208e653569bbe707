#include "diff/classify_experiment.h"

#include "spec/x86/gate.h"

typedef struct {
    arena *pool;
    const experiment *given;
    const experiment_result *ran;
    const cue *cues;
    const cue *last;
    const cue_result *end; /* the last cue's */
} hearing;

#define DECIDE(held, result, ...) ((example_class){result, arena_printf((held)->pool, __VA_ARGS__)})

/* The last cue with that action, or NULL. */
static const cue *cue_of(const hearing *held, cue_action action)
{
    const cue *found = NULL;
    for (const cue *each = held->cues; each <= held->last; each++)
        found = each->action == action ? each : found;
    return found;
}

static const cue_result *result_of(const hearing *held, const cue *which)
{
    return &held->ran->cues[which - held->cues];
}

static const char *event_name(uint64_t vector)
{
    switch (vector) {
    case VECTOR_DB:
        return "a #DB";
    case VECTOR_NMI:
        return "an NMI";
    case VECTOR_MC:
        return "an NMI through the gate of #MC";
    case VECTOR_NP:
        return "a #NP";
    case VECTOR_SS:
        return "a #NP, sent through the gate of #SS,";
    case VECTOR_DF:
        return "a #DF";
    default:
        return "a #GP";
    }
}

/* How a note begins. An experiment whose first cue delivers the event, and expects nothing, has run no code.
 */
static const char *after_event(const hearing *held)
{
    const cue *const delivery = cue_of(held, CUE_DELIVER);
    if (!delivery)
        return "";
    const bool was_reached =
        g_array_index(held->given->expectations, cue_expectation, delivery - held->cues).compared;
    const char *const cause = UNMASKED_VECTORS >> delivery->event.vector & 1 ? ""
                              : delivery->event.loads                        ? " of the load of GS"
                                                                             : " of the IRETQ";
    return arena_printf(held->pool, "after %s%s at %#" PRIx64 "%s, ", event_name(delivery->event.vector),
                        cause, result_of(held, delivery)->frame.rip,
                        was_reached ? "" : ", in a state that was loaded");
}

/* RIP and the selectors are known only after a return. */
static bool find_word(const hearing *held, const char *name, uint64_t *value)
{
    run_state state = held->end->after;
    const guest_frame *const reached = &held->end->frame;
    for (unsigned word = 0; word < WORD_WATCHED; word++) {
        if (g_str_equal(name, run_word_name(word))) {
            *value = *run_word(&state, word);
            return true;
        }
    }
    *value = g_str_equal(name, "cs") ? reached->cs : g_str_equal(name, "ss") ? reached->ss : state.state.rip;
    return held->last->action == CUE_RETURN &&
           g_strv_contains((const char *const[]){"rip", "cs", "ss", NULL}, name);
}

static uint64_t bits_that_count(const hearing *held, const char *name)
{
    if (g_str_equal(name, "rflags"))
        return held->last->action == CUE_RETURN ? TRIAL_LIVE_FLAGS : COMPARED_FLAGS;
    return g_str_equal(name, "cs") || g_str_equal(name, "ss") ? UINT16_MAX : UINT64_MAX;
}

/* A stack is the user's for a page around the value that the user gave it. */
static example_class judge_word(const hearing *held, const char *deed)
{
    const node *const element = held->given->element;
    const char *const name = node_get(element, "word");
    const uint64_t sound = node_number(element, "sound"), users = node_number(element, "users");
    const bool has_sound = node_get(element, "sound"), has_users = node_get(element, "users");
    uint64_t found = 0;
    if (!name || !(has_sound || has_users) || !find_word(held, name, &found))
        return (example_class){REPLAY_CANNOT_SHOW, "the guest does not observe this difference"};
    const char *const seen =
        arena_printf(held->pool, "%s%s %s = %#" PRIx64, after_event(held), deed, name, found);
    const uint64_t reach = g_str_equal(name, "rsp") ? GUEST_PAGE : 0;
    if (has_sound && !((found ^ sound) & bits_that_count(held, name)))
        return DECIDE(held, REPLAY_CANNOT_SHOW, "%s, which is as it should be", seen);
    if (has_users && found - users + reach > 2 * reach)
        return DECIDE(held,
                      reach && held->given->shows == SHOWS_STATE ? REPLAY_CANNOT_SHOW : REPLAY_CONTRADICTED,
                      "%s, which is not the user's %#" PRIx64, seen, users);
    if (has_users)
        return DECIDE(held, REPLAY_CONFIRMED, "%s, the user's", seen);
    return DECIDE(held, REPLAY_CONFIRMED, "%s, not %#" PRIx64, seen, sound);
}

/* With no word, the address was made from a copy of the user's base. A displacement has 32 bits. */
static example_class judge_access(const hearing *held)
{
    const uint64_t watch = held->given->run->request.watch,
                   users = node_number(held->given->element, "users");
    const char *const deed =
        arena_printf(held->pool, "the instruction at %#" PRIx64 " touched %#" PRIx64, held->last->at, watch);
    if (node_get(held->given->element, "word"))
        return judge_word(held, arena_printf(held->pool, "%s with", deed));
    const bool is_near = watch - users + (UINT64_C(1) << 31) <= UINT32_MAX;
    return DECIDE(held, is_near ? REPLAY_CONFIRMED : REPLAY_CANNOT_SHOW,
                  "%s, %s the user's GS base %#" PRIx64, deed, is_near ? "by" : "far from", users);
}

static example_class judge_overwrite(const hearing *held)
{
    const cue *const delivery = cue_of(held, CUE_DELIVER), *const back = cue_of(held, CUE_RETURN);
    if (!delivery)
        return (example_class){REPLAY_CANNOT_SHOW, "no event came"};
    const uint64_t stored = result_of(held, delivery)->before.watched, found = held->end->before.watched;
    const uint64_t watch = held->given->run->request.watch;
    if (stored == found || (back && result_of(held, back)->after.watched == stored))
        return DECIDE(held, REPLAY_CONTRADICTED, "%sthe word at %#" PRIx64 " still held %#" PRIx64,
                      after_event(held), watch, stored);
    if (held->last->action != CUE_ACCESS)
        return DECIDE(held, REPLAY_CONFIRMED,
                      "%sthe word at %#" PRIx64 " held %#" PRIx64 " where %#" PRIx64
                      " had been stored; the event does not return",
                      after_event(held), watch, found, stored);
    return DECIDE(held, REPLAY_CONFIRMED,
                  "%sthe instruction at %#" PRIx64 " read %#" PRIx64 " where %#" PRIx64 " had been stored",
                  after_event(held), held->last->at, found, stored);
}

static example_class judge_work(const hearing *held)
{
    const uint64_t flags = node_number(held->given->element, "flags"),
                   set = held->end->before.watched & flags;
    const cue *const interrupt = cue_of(held, CUE_INTERRUPT);
    if (!set)
        return (example_class){REPLAY_CONTRADICTED, "the exit found the work flag clear"};
    if (interrupt &&
        ~result_of(held, interrupt)->before.watched & result_of(held, interrupt)->after.watched & set)
        return DECIDE(held, REPLAY_CONFIRMED,
                      "an interrupt at %#" PRIx64 " set the work flag %#" PRIx64 ", and the exit found it so",
                      interrupt->at, set);
    return DECIDE(held, REPLAY_CONFIRMED, "the exit was reached with the work flag %#" PRIx64 " set", set);
}

static example_class judge_uncleared(const hearing *held)
{
    const cue *const access = cue_of(held, CUE_ACCESS), *const spoiler =
                                                            access ? access : cue_of(held, CUE_INTERRUPT);
    if (held->end->verws > (spoiler ? result_of(held, spoiler)->verws : 0))
        return (example_class){spoiler ? REPLAY_CANNOT_SHOW : REPLAY_CONTRADICTED,
                               "VERW ran on the way to the exit"};
    if (!held->end->verws)
        return (example_class){REPLAY_CONFIRMED, "the path ran to the exit with no VERW"};
    if (access)
        return DECIDE(held, REPLAY_CONFIRMED,
                      "after the last VERW, the instruction at %#" PRIx64 " touched %#" PRIx64, access->at,
                      held->given->run->request.watch);
    return DECIDE(held, REPLAY_CONFIRMED, "after the last VERW, an interrupt was taken at %#" PRIx64,
                  spoiler->at);
}

static example_class judge(const hearing *held)
{
    static const cue_action LAST[SHOWS_COUNT] = {
        [SHOWS_STATE] = CUE_STOP,       [SHOWS_RETURN] = CUE_RETURN, [SHOWS_DEPARTURE] = CUE_STOP,
        [SHOWS_WINDOW] = CUE_INTERRUPT, [SHOWS_ACCESS] = CUE_ACCESS, [SHOWS_WORK] = CUE_STOP,
        [SHOWS_UNCLEARED] = CUE_STOP};
    const uint64_t at = held->last->at;
    if (held->given->shows != SHOWS_OVERWRITE && held->last->action != LAST[held->given->shows])
        return (example_class){REPLAY_CANNOT_SHOW, "the experiment ends before the fault"};
    switch (held->given->shows) {
    case SHOWS_STATE:
        return judge_word(held, arena_printf(held->pool, "the instruction at %#" PRIx64 " found", at));
    case SHOWS_RETURN:
        return judge_word(held, "IRETQ gave back");
    case SHOWS_DEPARTURE:
        return DECIDE(held, REPLAY_CONFIRMED, "%sthe path reached the exit to user mode at %#" PRIx64,
                      after_event(held), at);
    case SHOWS_OVERWRITE:
        return judge_overwrite(held);
    case SHOWS_WINDOW:
        return judge_word(held,
                          arena_printf(held->pool, "an interrupt was taken at %#" PRIx64 ", in ring 0 with",
                                       held->last->to));
    case SHOWS_ACCESS:
        return judge_access(held);
    case SHOWS_WORK:
        return judge_work(held);
    default:
        return judge_uncleared(held);
    }
}

static const char *surprise(const hearing *held, uint64_t index)
{
    const cue_expectation *const expected = &g_array_index(held->given->expectations, cue_expectation, index);
    const char *const finder = arena_printf(held->pool, "instruction at %#" PRIx64, held->cues[index].at);
    return run_difference(held->pool, finder, held->ran->cues[index].before, expected->state,
                          expected->compared);
}

/* A note of NULL if the cue did what it was for. */
static example_class missed(const hearing *held, const cue *each)
{
    const uint64_t watch = held->given->run->request.watch;
    if (result_of(held, each)->happened)
        return (example_class){0};
    if (each->action == CUE_INTERRUPT)
        return DECIDE(held, REPLAY_CONTRADICTED, "no interrupt was taken at %#" PRIx64, each->to);
    if (each->action == CUE_RETURN)
        return DECIDE(held, REPLAY_CANNOT_SHOW, "%sthe IRETQ at %#" PRIx64 " faulted in the guest",
                      after_event(held), each->at);
    if (each->action == CUE_ACCESS && (watch ^ each->at) < GUEST_PAGE)
        return (example_class){REPLAY_CANNOT_SHOW,
                               "the guest cannot watch a word on the instruction's own page"};
    if (each->action == CUE_ACCESS)
        return DECIDE(held, REPLAY_CONTRADICTED, "the instruction at %#" PRIx64 " did not touch %#" PRIx64,
                      each->at, watch);
    return (example_class){0};
}

example_class classify_experiment(arena *pool, const experiment *given, const experiment_result *ran)
{
    const cue *const cues = (const cue *)given->cues->data;
    const guint last = given->cues->len - 1;
    const hearing held = {pool, given, ran, cues, &cues[last], &ran->cues[last]};
    for (uint64_t i = 0; i < ran->cues_met && i <= last; i++) {
        const char *const note = surprise(&held, i);
        const example_class decided =
            note ? (example_class){REPLAY_CONTRADICTED, note} : missed(&held, &cues[i]);
        if (decided.note)
            return decided;
    }
    if (ran->run.ending != RUN_REACHED_EXIT)
        return (example_class){ran->run.ending == RUN_STRAYED ? REPLAY_CONTRADICTED : REPLAY_CANNOT_SHOW,
                               run_ending_text(pool, &ran->run)};
    return judge(&held);
}
