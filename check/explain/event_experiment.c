#include "check/explain/event_experiment.h"

#include "check/explain/event_delivery.h"
#include "check/explain/staging.h"
#include "smt/search/prefer.h"

/* How many situations are tried, and how many pointers deep the event may follow the interrupted code's. */
enum { SITUATION_LIMIT = 3, ROUND_LIMIT = 4, EVENT_HOMES = 64 };

typedef struct {
    arena *pool;
    const violation *broken;
    segment *seg;
    const event *until;
    term condition;
    const interrupted_walk *inside; /* NULL if the interrupted state is loaded as predicted */
    model *values;
    const walk *taken;
    script *out;
} plan;

static bool is_overwrite(const violation *broken)
{
    return event_is_note(broken->until, NOTE_MOMENT) && !broken->word;
}

static bool returns(const event *end)
{
    return event_ends(end, END_EXIT) && end->at->decoded->exit == EXIT_IRETQ;
}

static const char *what_it_shows(const violation *broken)
{
    return is_overwrite(broken)     ? "overwrite"
           : returns(broken->until) ? "return"
           : broken->word           ? "state"
                                    : "departure";
}

/* Adds the interrupted code's bytes wherever the event reads before it writes. False if it has them all. */
static bool want_memory(const plan *work, term_list *wanted)
{
    g_autoptr(GHashTable) stored = g_hash_table_new(NULL, NULL);
    const uint64_t pushed = model_value(work->values, work->seg->initial->word[FIELD_RSP]);
    bool lacks = false;
    EACH(each, work->taken->whole.transactions) {
        uint64_t address = model_value(work->values, each->address), held;
        if (each->is_store || address - pushed < staging_pushed_bytes(work->seg->entry))
            g_hash_table_add(stored, GSIZE_TO_POINTER(address / 8));
        if (g_hash_table_contains(stored, GSIZE_TO_POINTER(address / 8)) ||
            !script_peek(work->out, address, each->value->width / 8, &held) ||
            list_has(*wanted, term_is(each->value, held)))
            continue;
        staging_want(wanted, each->value, held);
        lacks |= held != model_value(work->values, each->value);
    }
    return lacks;
}

static void run_interrupted_code(plan *work)
{
    const interrupted_walk *inside = work->inside;
    work->out = script_new(work->pool, what_it_shows(work->broken), inside->taken->strides.at[0].at->address,
                           inside->taken->start->word, inside->values);
    event_adopt_frame(work->out, inside);
    script_enter(work->out, inside->taken, inside->values);
    script_follow(work->out, inside->taken, 0, inside->index, inside->values);
}

static bool stage(plan *work)
{
    term_list wanted = {0};
    if (work->inside)
        run_interrupted_code(work);
    else
        staging_want_machine(&wanted, work->seg, work->seg, work->values);
    event_want_state(&wanted, work->seg, work->inside, work->out);
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        work->taken = staging_walk(work->pool, work->seg, NULL, work->until, work->condition, wanted,
                                   EVENT_HOMES, &work->values);
        if (!work->taken || !work->inside || !want_memory(work, &wanted))
            break;
    }
    if (work->taken && !work->inside)
        work->out = event_script_new(work->pool, what_it_shows(work->broken), work->seg, work->values);
    return work->taken;
}

/* What the register should be at the handler's call, or after the return. */
static term sound_value(const plan *work, const char *word)
{
    const segment *seg = work->seg;
    const term *found = seg->initial->word;
    const bool is_return = returns(work->until);
    if (g_str_equal(word, "gs-base"))
        return is_return ? found[CPU_GS_BASE] : seg->kernel_gs;
    if (g_str_equal(word, "other-gs-base"))
        return found[CPU_OTHER_GS_BASE];
    if (g_str_equal(word, "cr3"))
        return found[is_return ? CPU_CR3 : GHOST_KERNEL_CR3];
    if (g_str_equal(word, "rip") && seg->entry->interrupts->fixup)
        return segment_word(seg, seg->entry->interrupts->fixup);
    for (field each = 0; each < FIELD_COUNT && is_return; each++) {
        if (g_str_equal(word, field_name(each)))
            return seg->user.word[each];
    }
    const uint64_t unwanted =
        FLAG_MASK(FLAG_DF) | FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_NT) | FLAG_MASK(FLAG_AC);
    return g_str_equal(word, "rflags")
               ? term_with(OP_AND, step_rflags(work->until->snapshot->word), ~unwanted)
               : NULL;
}

static void name_word(const plan *work, const char *word)
{
    node *element = script_element(work->out);
    term sound = sound_value(work, word);
    node_set(element, "word", word);
    node_set_hex(element, sound ? "sound" : "users",
                 model_value(work->values, sound ? sound : work->seg->user.word[FIELD_RSP]));
}

/* The interrupted code's path was found without the event, so it holds only if all else is given back. */
static bool gives_all_back(const plan *work)
{
    const term *left = work->until->snapshot->word, *found = work->seg->initial->word;
    const stride *last = &work->taken->strides.at[work->taken->strides.count - 1];
    bool is_same = last->accesses.count == IRET_WORD_COUNT;
    for (unsigned i = 0; i < CPU_COUNT; i++) {
        const bool counts = (i < REGISTER_COUNT && i != FIELD_RSP) || i == CPU_GS_BASE ||
                            i == CPU_OTHER_GS_BASE || i == CPU_CR3;
        is_same &= !counts || model_value(work->values, left[i]) == model_value(work->values, found[i]);
    }
    for (unsigned i = 0; is_same && i < IRET_WORD_COUNT; i++)
        is_same = model_value(work->values, last->accesses.at[i].value) ==
                  model_value(work->values, work->seg->user.word[IRET_WORDS[i]]);
    return is_same;
}

/* Finds the first load that the event has spoilt. If the event returns, the interrupted code runs on to
 * there. */
static void find_harm(const plan *work)
{
    const interrupted_walk *inside = work->inside;
    const bool resumes = returns(work->until);
    if (resumes && !gives_all_back(work))
        script_refuse(work->out, "the event does not give the interrupted code its state back");
    for (unsigned i = inside->index; i < inside->taken->strides.count; i++) {
        const stride *next = &inside->taken->strides.at[i];
        EACH(each, next->accesses) {
            if (!script_is_overwritten(work->out, each, inside->values))
                continue;
            node_set_hex(script_element(work->out), "watch", model_value(inside->values, each->address));
            if (resumes)
                script_cue(work->out, "access", next->at->address);
            return;
        }
        if (resumes && i + 1 < inside->taken->strides.count)
            script_follow(work->out, inside->taken, i, i + 1, inside->values);
        EACH(each, next->accesses) {
            if (!resumes && each->is_store)
                script_access(work->out, each, inside->values);
        }
    }
    script_refuse(work->out,
                  "no path was found on which the interrupted code reads what the event has changed");
}

static void run_event(const plan *work)
{
    const unsigned last = work->taken->strides.count - 1;
    const stride *end = &work->taken->strides.at[last];
    event_record_delivery(work->out, work->seg, work->inside, work->values);
    script_enter(work->out, work->taken, work->values);
    script_follow(work->out, work->taken, 0, last, work->values);
    if (event_is_note(work->until, NOTE_HANDOVER) && end->at->decoded->flow == FLOW_RETURN)
        script_refuse(work->out, "the handler is reached by a return");
    for (unsigned i = 0; returns(work->until) && i < end->accesses.count; i++)
        script_access(work->out, &end->accesses.at[i], work->values);
    node *cue = script_cue(work->out, returns(work->until) ? "return" : "stop", end->at->address);
    script_expect(work->out, cue, work->until->snapshot, work->values);
    if (is_overwrite(work->broken))
        find_harm(work);
    else if (work->broken->word)
        name_word(work, work->broken->word);
}

/* Gives the values to the caller if the experiment can be run. Otherwise `*best` keeps the first obstacle. */
static bool attempt(plan work, const interrupted_walk *inside, script **best, model **values)
{
    work.inside = inside;
    work.values = model_copy(work.values);
    const bool is_staged = stage(&work);
    if (is_staged)
        run_event(&work);
    const bool succeeds = is_staged && !script_obstacle(work.out);
    if (succeeds || (is_staged && !*best))
        *best = work.out;
    model_free(succeeds ? *values : work.values);
    *values = succeeds ? work.values : *values;
    return succeeds;
}

static bool attempt_inside(const plan *work, script **best, model **values)
{
    const violation *broken = work->broken;
    const uint64_t rip = model_value(work->values, work->seg->user.word[FIELD_RIP]);
    unsigned tried = 0;
    for (unsigned i = 0; i < broken->interrupted_count && tried < SITUATION_LIMIT; i++) {
        if (broken->interrupted[i].address != rip || !broken->interrupted[i].entry)
            continue;
        tried++;
        const interrupted_walk_list walks = interrupted_walks(work->pool, &broken->interrupted[i],
                                                              is_overwrite(broken), work->seg, work->values);
        EACH(each, walks) {
            if (attempt(*work, each, best, values))
                return true;
        }
    }
    return false;
}

/* An event that overwrites is followed to its return, or else to its handler. */
static const event *find_end(const plan *work, model **values)
{
    term any = segment_truth(work->seg, false);
    SEGMENT_EACH(each, work->seg)
        any = returns(each) ? term_or(any, each->path) : any;
    solver_improve(work->seg->worker->prover, work->condition, (term_list){&any, 1, 0}, values);
    const event *end = work->until;
    SEGMENT_EACH(each, work->seg) {
        if (each > end && (returns(each) || event_is_note(each, NOTE_HANDOVER)) &&
            model_value(*values, each->path))
            end = each;
    }
    return end;
}

script *event_experiment(arena *pool, const violation *broken, model **values, const char **obstacle)
{
    segment *seg = broken->seg;
    plan work = {pool, broken, seg, broken->until, .condition = term_and(broken->when, seg->facts)};
    work.until = is_overwrite(broken) ? find_end(&work, values) : work.until;
    work.condition = term_and(work.condition, work.until->path);
    work.values = *values;
    work.condition = term_and(
        work.condition, term_is(seg->user.word[FIELD_RIP], model_value(*values, seg->user.word[FIELD_RIP])));
    script *best = NULL;
    if (!attempt_inside(&work, &best, values) && !is_overwrite(broken))
        attempt(work, NULL, &best, values);
    *obstacle = best ? script_obstacle(best)
                : is_overwrite(broken)
                    ? "no path of the interrupted code was found that leads on to an exit"
                    : "the handler is reached by a jump, or on a pass of a loop that goes round again";
    return *obstacle ? NULL : best;
}
