/* What the two sides leave in the CPU. check/mutate/effect_trace.c compares what they do on the way. */
#include "check/mutate/effect_search.h"

#include "check/mutate/effect_trace.h"
#include "check/mutate/way_in.h"

/* What the user gets, and not how: an IRETQ may equal a SYSRET. */
static void compare_arrivals(effect_list *effects, segment *seg, const exit_state *original,
                             const exit_state *mutant, term both)
{
    const outcome a = return_pair_exit_outcome(&seg->cpu, &original->leaving),
                  b = return_pair_exit_outcome(&seg->cpu, &mutant->leaving);
    term fault =
        term_or(effect_differ(a.faults, b.faults),
                term_or(effect_differ(a.vector, b.vector), effect_differ(a.error_code, b.error_code)));
    effect_add(seg, effects, (effect){EFFECT_OTHER, "fault", term_and(both, fault), NULL, 0});
    for (field each = 0; each < FIELD_COUNT; each++) {
        term changed = effect_differ(a.state.word[each], b.state.word[each]);
        if (each == FIELD_RSP) /* 32-bit code cannot rely on the upper half */
            changed =
                term_and(changed, term_or(a.long_mode, effect_differ(term_resize(a.state.word[each], 32),
                                                                     term_resize(b.state.word[each], 32))));
        effect_add(seg, effects,
                   (effect){EFFECT_REGISTER, field_name(each), term_and(both, changed), NULL, each});
    }
    term mode = term_or(effect_differ(a.long_mode, b.long_mode), effect_differ(a.traps_first, b.traps_first));
    effect_add(seg, effects,
               (effect){EFFECT_OTHER, "mode", term_and(term_and(both, term_not(a.faults)), mode), NULL, 0});
}

/* The model of IRETQ is that of a return to user mode. One to ring 0 loads what it pops. */
static void compare_resumptions(effect_list *effects, segment *seg, const exit_state *original,
                                const exit_state *mutant, term both)
{
    for (field each = 0; each < FIELD_COUNT; each++) {
        const bool is_popped = each >= FIELD_RIP || each == FIELD_RSP;
        const frame *a = is_popped ? &original->leaving.popped : &original->leaving.live,
                    *b = is_popped ? &mutant->leaving.popped : &mutant->leaving.live;
        term changed = term_and(both, effect_differ(a->word[each], b->word[each]));
        effect_add(seg, effects, (effect){EFFECT_REGISTER, field_name(each), changed, NULL, each});
    }
    term nested = effect_differ(term_bit(original->leaving.live.word[FIELD_RFLAGS], FLAG_NT),
                                term_bit(mutant->leaving.live.word[FIELD_RFLAGS], FLAG_NT));
    effect_add(seg, effects, (effect){EFFECT_OTHER, "fault", term_and(both, nested), NULL, 0});
}

void effect_search_other_bases(effect_list *effects, segment *seg, const state *original, const state *mutant,
                               term both)
{
    static const struct {
        cpu_register which;
        const char *name;
    } bases[] = {{CPU_OTHER_GS_BASE, "kernel GS base"}, {CPU_FS_BASE, "FS base"}};
    const term *a = original->word, *b = mutant->word;
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        term changed = effect_differ(a[bases[i].which], b[bases[i].which]);
        effect_add(seg, effects, (effect){EFFECT_OTHER, bases[i].name, term_and(both, changed), NULL, 0});
    }
    effect_add(seg, effects,
               (effect){EFFECT_CR3, "cr3", term_and(both, effect_differ(a[CPU_CR3], b[CPU_CR3])),
                        term_binary(OP_XOR, a[CPU_CR3], b[CPU_CR3]), 0});
}

static void compare_exit_states(effect_list *effects, segment *seg, const exit_state *original,
                                const exit_state *mutant)
{
    term both = term_and(original->at->path, mutant->at->path);
    if (term_is_false(both))
        return;
    const state *a = original->at->snapshot, *b = mutant->at->snapshot;
    term changed = effect_differ(a->word[CPU_GS_BASE], b->word[CPU_GS_BASE]);
    effect_add(seg, effects, (effect){EFFECT_OTHER, "GS base", term_and(both, changed), NULL, 0});
    effect_search_other_bases(effects, seg, a, b, both);
    (seg->entry->from_kernel ? compare_resumptions : compare_arrivals)(effects, seg, original, mutant, both);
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

static bool is_excluded(const event *each)
{
    return event_ends(each, END_EXCLUDED);
}

/* When one side has such an event and the other has none. */
static term on_one_side(const segment *seg, bool (*is_wanted)(const event *))
{
    term never = segment_truth(seg, false), has[] = {never, never, never};
    SEGMENT_EACH(each, seg) {
        if (is_wanted(each))
            has[each->side] = term_or(has[each->side], each->path);
    }
    return effect_differ(has[SIDE_ORIGINAL], has[SIDE_MUTANT]);
}

/* Gives when the sides have gone different ways before any handler. */
static term compare_dispatch(effect_list *effects, segment *seg)
{
    term excluded = on_one_side(seg, is_excluded), called = on_one_side(seg, way_in_ends);
    effect_add(seg, effects, (effect){EFFECT_EXCLUDED, "an event that is assumed away", excluded, NULL, 0});
    effect_add(seg, effects,
               (effect){EFFECT_DISPATCH, "the handler", term_and(called, term_not(excluded)), NULL, 0});
    return term_or(excluded, called);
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
        else if (event_is_note(each, NOTE_SUMMARISED) && seg->mode != SEGMENT_TO_HANDLER)
            effect_add(seg, effects, (effect){EFFECT_OTHER, "a summarised call", each->path, NULL, 0});
    }
    effect_add(seg, effects, (effect){EFFECT_TRAP, "trap", term_and(only_one, trapped), NULL, 0});
    effect_add(seg, effects,
               (effect){loops ? EFFECT_LOOP : EFFECT_OTHER, loops ? "endless loop" : "no exit",
                        term_and(only_one, term_not(trapped)), NULL, 0});
}

void effect_search(effect_list *effects, segment *seg)
{
    term original_leaves, mutant_leaves;
    const exit_state_list originals = exit_states_of(seg, SIDE_ORIGINAL, &original_leaves),
                          mutants = exit_states_of(seg, SIDE_MUTANT, &mutant_leaves);
    term diverted = compare_dispatch(effects, seg);
    compare_ends(effects, seg, term_and(effect_differ(original_leaves, mutant_leaves), term_not(diverted)));
    EACH(original, originals) {
        EACH(mutant, mutants)
            compare_exit_states(effects, seg, *original, *mutant);
    }
    effect_trace_compare(effects, seg, term_and(original_leaves, mutant_leaves));
}
