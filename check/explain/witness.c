#include "check/explain/witness.h"

#include "check/explain/advice.h"
#include "check/explain/concretise.h"
#include "check/explain/counterexample.h"
#include "check/explain/event_experiment.h"
#include "check/explain/exit_experiment.h"
#include "check/explain/listing.h"
#include "check/explain/place.h"
#include "check/explain/replay_record.h"
#include "check/explain/trace.h"
#include "exec/memory/memory.h"
#include "smt/search/prefer.h"

/* Features off and no loop taken make the shortest story. */
static term_list plain_machine(const segment *seg)
{
    term_list soft_constraints = {0};
    EACH(each, seg->features)
        term_list_add(&soft_constraints, term_not(each->value));
    term looping = term_truth(seg->store, false);
    SEGMENT_EACH(each, seg) {
        if (each->in_loop && each->kind == EVENT_STEP && each->at->loop_end)
            looping = term_or(looping, each->path);
    }
    term_list_add(&soft_constraints, term_not(looping));
    return soft_constraints;
}

/* A feature is needed if it had to be on, or if turning it on spoils the example. */
static void record_features(node *example, const segment *seg, term condition, model *values)
{
    EACH(each, seg->features) {
        const bool enabled = model_value(values, each->value);
        model_set(values, each->value, !enabled);
        const bool needed =
            enabled || (!model_value(values, condition) &&
                        segment_decide(seg, term_and(condition, each->value)) == ANSWER_UNSATISFIABLE);
        model_set(values, each->value, enabled);
        if (needed && !node_find(example, "feature", "name", each->name)) {
            node *element = node_add(example, "feature");
            node_set(element, "name", each->name);
            node_set_flag(element, "enabled", enabled);
        }
    }
}

static answer record(node *parent, const char *element, segment *seg, const exit_state *end,
                     const violation *broken, node **added)
{
    term condition = term_and(broken->when, seg->facts);
    const term_list soft_constraints = plain_machine(seg);
    g_autoptr(model) values = NULL;
    const answer result = counterexample_find(seg->worker->prover, &seg->cpu, &end->leaving, condition,
                                              soft_constraints, &values);
    if (result != ANSWER_SATISFIABLE)
        return result;
    concretise(seg, end, condition, &values);
    *added = counterexample_record(parent, element, &seg->cpu, &end->leaving, condition, values);
    node_set(*added, "entry", seg->entry->name);
    if (end->at->at->decoded->eret)
        node_set(*added, "instruction", fred_return_name(end->at->at->decoded->eret));
    place_record(seg->target, *added, end->at->at->address, false);
    record_features(*added, seg, broken->when, values);
    listing_record(*added, seg, end, broken, values);
    replay_record(*added, seg, end, NULL, values);
    obligation which;
    if (broken->seg && obligation_parse(node_get(parent, "id"), &which))
        exit_experiment_record(*added, which, broken, values);
    if (broken->seg)
        trace_record(*added, seg, end->at, broken, values);
    return result;
}

static void record_finding(node *example, const violation *broken, const char *finding)
{
    place_record(broken->seg->target, node_add_text(example, "finding", "%s", finding), broken->at->address,
                 true);
}

static void record_interruption(node *example, const segment *seg, model *values)
{
    const interruption *found = seg->entry->interrupts;
    const char *location =
        target_locate(seg->target, seg->pool, model_value(values, seg->user.word[FIELD_RIP]));
    node *told = node_child(example, "summary");
    node_set(example, "interrupts", location);
    node_set_text(told, arena_printf(seg->pool, "%s, %s %s%s%s%s", told->text,
                                     found->faulting && found->under_fred ? "from a fault of the ERETU at"
                                     : found->is_of_load ? "from a fault of the load of GS at"
                                     : found->faulting   ? "from a fault of the IRETQ at"
                                                         : "interrupted at",
                                     location, found->gs != GS_KERNELS ? ", on the user's GS base" : "",
                                     found->on_user_cr3 ? ", on the user's page tables" : "",
                                     found->stack.kind == STACK_OF_USER ? ", on the user's stack" : ""));
}

/* The searches for a plain state are those of an exit, to which the interrupted state is the reference. */
answer counterexample_of_entry(node *parent, const violation *broken)
{
    segment *seg = broken->seg;
    state *now = broken->until->snapshot;
    exit_state end = {broken->until, {EXIT_SYSRETQ, seg->user, seg->user, .reference = seg->user}};
    memcpy(end.leaving.live.word, now->word, REGISTER_COUNT * sizeof(term));
    term condition = term_and(broken->when, seg->facts);
    g_autoptr(model) values = NULL;
    const answer result = counterexample_find(seg->worker->prover, &seg->cpu, &end.leaving, condition,
                                              plain_machine(seg), &values);
    if (result != ANSWER_SATISFIABLE)
        return result;
    concretise(seg, &end, condition, &values);
    g_autoptr(arena) pool = arena_new();
    const char *obstacle = seg->entry->is_fred ? "no emulator runs FRED" : NULL;
    script *delivery = seg->entry->interrupts && !obstacle && !seg->target->options->is_brief
                           ? event_experiment(pool, broken, &values, &obstacle)
                           : NULL;
    node *example = counterexample_record_entry(parent, &seg->cpu, &seg->user, seg->entry->from_kernel,
                                                condition, values);
    node_set(example, "entry", seg->entry->name);
    if (seg->entry->interrupts)
        record_interruption(example, seg, values);
    place_record(seg->target, example, broken->at->address, false);
    record_features(example, seg, broken->when, values);
    listing_record(example, seg, &end, broken, values);
    if (delivery)
        script_finish(delivery, example);
    else if (obstacle)
        node_set(example, "no-run", obstacle);
    else if (!seg->entry->interrupts)
        replay_record(example, seg, &end, broken->slot, values);
    trace_record(example, seg, broken->until, broken, values);
    record_finding(example, broken,
                   broken->slot
                       ? arena_printf(seg->pool, "%s: the slot has 0x%" PRIx64, broken->finding,
                                      model_value(values, memory_load(seg->space, now, broken->slot, 8)))
                       : broken->finding);
    node_add_text(example, "advice", "%s", broken->advice);
    return result;
}

answer counterexample_of_violation(node *parent, const violation *broken)
{
    segment *seg = broken->seg;
    const exit_state *end = broken->end;
    node *example = NULL;
    const answer result = record(parent, "counterexample", seg, end, broken, &example);
    if (example && broken->finding)
        record_finding(example, broken, broken->finding);
    if (example && broken->advice)
        node_add_text(example, "advice", "%s", broken->advice);
    else if (example)
        advice_record(example, seg, end, broken->when);
    return result;
}

answer witness_of_exit(node *parent, segment *seg, const exit_state *end)
{
    node *example = NULL;
    return record(parent, "witness", seg, end, &(violation){.when = end->at->path}, &example);
}

/* With isolation on there is most to see, and with no work pending the least to skip. */
static model *path_to_draw(segment *seg, term taken)
{
    term_list wanted = {0};
    term_list_add(&wanted, term_and(taken, seg->facts));
    term_list_add(&wanted,
                  term_is_false(seg->isolated) ? seg->certain : term_and(seg->certain, seg->isolated));
    term_list plain = plain_machine(seg);
    EACH(word, seg->work_words)
        term_list_add(&plain, term_is(*word, 0));
    EACH(each, plain) {
        if (term_may_meet(term_and(taken, wanted.at[1]), *each))
            term_list_add(&wanted, *each);
    }
    model *values = NULL;
    if (solver_satisfy(seg->worker->prover, wanted.at, wanted.count, &values) != ANSWER_SATISFIABLE)
        solver_prefer(seg->worker->prover, wanted.at[0], (term_list){wanted.at + 1, wanted.count - 1, 0},
                      &values);
    return values;
}

void witness_trace(node *parent, segment *seg, const exit_paths *paths)
{
    g_autoptr(model) values = path_to_draw(seg, paths->taken);
    EACH(end, paths->states) {
        if (values && model_value(values, end->at->path)) {
            trace_record(parent, seg, end->at, NULL, values);
            return;
        }
    }
}
