/* What the two sides leave in the CPU. check/mutate/effect_trace.c compares what they do on the way. */
#include "check/mutate/effect_search.h"

#include "check/mutate/effect_trace.h"

static term differ(term a, term b)
{
    return term_not(term_equal(a, b));
}

/* What the user gets, and not how: an IRETQ may equal a SYSRET. */
static void compare_arrivals(effect_list *effects, segment *seg, const exit_state *original,
                             const exit_state *mutant, term both)
{
    const outcome a = return_pair_exit_outcome(&seg->cpu, &original->leaving),
                  b = return_pair_exit_outcome(&seg->cpu, &mutant->leaving);
    term fault = term_or(differ(a.faults, b.faults),
                         term_or(differ(a.vector, b.vector), differ(a.error_code, b.error_code)));
    effect_add(seg, effects, (effect){EFFECT_OTHER, "fault", term_and(both, fault), NULL, 0});
    for (field each = 0; each < FIELD_COUNT; each++) {
        term changed = differ(a.state.word[each], b.state.word[each]);
        if (each == FIELD_RSP) /* 32-bit code cannot rely on the upper half */
            changed = term_and(changed, term_or(a.long_mode, differ(term_resize(a.state.word[each], 32),
                                                                    term_resize(b.state.word[each], 32))));
        effect_add(seg, effects,
                   (effect){EFFECT_REGISTER, field_name(each), term_and(both, changed), NULL, each});
    }
    term mode = term_or(differ(a.long_mode, b.long_mode), differ(a.traps_first, b.traps_first));
    effect_add(seg, effects,
               (effect){EFFECT_OTHER, "mode", term_and(term_and(both, term_not(a.faults)), mode), NULL, 0});
}

static void compare_exit_states(effect_list *effects, segment *seg, const exit_state *original,
                                const exit_state *mutant)
{
    static const struct {
        cpu_register which;
        const char *name;
    } bases[] = {{CPU_GS_BASE, "GS base"}, {CPU_OTHER_GS_BASE, "kernel GS base"}, {CPU_FS_BASE, "FS base"}};
    term both = term_and(original->at->path, mutant->at->path);
    if (term_is_false(both))
        return;
    const term *a = original->at->snapshot->word, *b = mutant->at->snapshot->word;
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        term changed = differ(a[bases[i].which], b[bases[i].which]);
        effect_add(seg, effects, (effect){EFFECT_OTHER, bases[i].name, term_and(both, changed), NULL, 0});
    }
    effect_add(seg, effects,
               (effect){EFFECT_CR3, "cr3", term_and(both, differ(a[CPU_CR3], b[CPU_CR3])),
                        term_binary(OP_XOR, a[CPU_CR3], b[CPU_CR3]), 0});
    compare_arrivals(effects, seg, original, mutant, both);
}

typedef LIST(const exit_state *) exit_state_list;

static exit_state_list exit_states_of(segment *seg, side which, term *reached)
{
    exit_state_list exit_states = {0};
    *reached = term_truth(seg->store, false);
    EACH(paths, seg->exits) {
        EACH(end, paths->states) {
            if (end->at->side != which)
                continue;
            list_add(seg->pool, &exit_states, end);
            *reached = term_or(*reached, end->at->path);
        }
    }
    return exit_states;
}

/* Where only one side gets out, and where a side does what the comparison cannot follow. */
static void compare_ends(effect_list *effects, segment *seg, term only_one)
{
    term trapped = term_truth(seg->store, false);
    bool loops = false;
    SEGMENT_EACH(each, seg) {
        if (event_is_unfinished(each) || event_is_note(each, NOTE_BELIED))
            effect_add(seg, effects, (effect){EFFECT_OTHER, "an unfinished path", each->path, NULL, 0});
        if (each->side == SIDE_BOTH)
            continue;
        loops = loops || each->in_loop;
        if (event_ends(each, END_TRAP))
            trapped = term_or(trapped, each->path);
        else if (event_is_note(each, NOTE_SUMMARISED))
            effect_add(seg, effects, (effect){EFFECT_OTHER, "a summarised call", each->path, NULL, 0});
    }
    effect_add(seg, effects, (effect){EFFECT_TRAP, "trap", term_and(only_one, trapped), NULL, 0});
    effect_add(seg, effects,
               (effect){loops ? EFFECT_LOOP : EFFECT_OTHER, loops ? "endless loop" : "no exit",
                        term_and(only_one, term_not(trapped)), NULL, 0});
}

effect_list effects_of(segment *seg)
{
    effect_list effects = {0};
    term original_leaves, mutant_leaves;
    const exit_state_list originals = exit_states_of(seg, SIDE_ORIGINAL, &original_leaves),
                          mutants = exit_states_of(seg, SIDE_MUTANT, &mutant_leaves);
    compare_ends(&effects, seg, differ(original_leaves, mutant_leaves));
    EACH(original, originals) {
        EACH(mutant, mutants)
            compare_exit_states(&effects, seg, *original, *mutant);
    }
    effect_trace_compare(&effects, seg, term_and(original_leaves, mutant_leaves));
    return effects;
}
