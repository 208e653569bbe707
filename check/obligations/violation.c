#include "check/obligations/violation.h"

#include "check/segment/formula.h"

const obligation_definition *const DEFINITIONS[OBLIGATION_COUNT] = {
    [OBLIGATION_EQUIVALENCE] = &EQUIVALENCE,
    [OBLIGATION_SINGLE_STEP] = &SINGLE_STEP,
    [OBLIGATION_NO_KERNEL_FAULT] = &NO_KERNEL_FAULT,
    [OBLIGATION_FAST_PATH] = &FAST_PATH,
    [OBLIGATION_ROUND_TRIP] = &ROUND_TRIP,
    [OBLIGATION_NO_LEAK] = &NO_LEAK,
    [OBLIGATION_USER_GS] = &USER_GS,
    [OBLIGATION_NO_IRQ_WINDOW] = &NO_IRQ_WINDOW,
    [OBLIGATION_NO_PENDING_WORK] = &NO_PENDING_WORK,
    [OBLIGATION_USER_CR3] = &USER_CR3,
    [OBLIGATION_BUFFERS_CLEARED] = &BUFFERS_CLEARED,
    [OBLIGATION_ENTRY_STATE] = &ENTRY_STATE,
    [OBLIGATION_ENTRY_FRAME] = &ENTRY_FRAME,
    [OBLIGATION_NMI_SAFE] = &NMI_SAFE,
    [OBLIGATION_IRET_FAULT] = &IRET_FAULT,
};

static void add(const violation_search *search, violation added)
{
    added.seg = search->seg;
    added.end = search->end;
    added.until = search->at;
    if (!term_is_false(added.when))
        list_add(search->seg->pool, search->found, added);
}

static term at_end(const violation_search *search, term when)
{
    return search->at ? term_and(search->at->path, when) : when;
}

void violation_add(const violation_search *search, term when, const char *finding, const char *advice)
{
    add(search, (violation){at_end(search, when), finding, advice, .at = search->at ? search->at->at : NULL});
}

void violation_add_in_slot(const violation_search *search, term when, term slot, const char *finding,
                           const char *advice)
{
    add(search, (violation){at_end(search, when), finding, advice, .at = search->at->at, .slot = slot});
}

void violation_add_in_word(const violation_search *search, term when, const char *word, const char *finding,
                           const char *advice)
{
    add(search, (violation){at_end(search, when), finding, advice, .at = search->at->at, .word = word});
}

void violation_add_doubt(const violation_search *search, term when, const char *reason)
{
    add(search, (violation){at_end(search, when), reason, .inconclusive = true});
}

void hazard_note(segment *seg, const state *now, const hazard *which, term when, const char *finding)
{
    event *logged = segment_note(seg, now, NOTE_HAZARD, when);
    if (logged) {
        logged->detail = which;
        logged->text = finding ? finding : which->finding;
    }
}

/* A hazard in a loop may lie on a pass that goes round again, so it counts against every end. */
void hazard_charge(const violation_search *search, const hazard *which, term given)
{
    SEGMENT_EACH(each, search->seg) {
        if (!event_is_note(each, NOTE_HAZARD) || each->detail != which)
            continue;
        term when = term_and(each->path, given);
        add(search, (violation){each->in_loop ? when : at_end(search, when), each->text, which->advice,
                                .at = each->at, .word = which->word});
    }
}

void obligations_step(segment *seg, state *now, transition taken)
{
    for (obligation each = 0; each < OBLIGATION_COUNT; each++) {
        if (DEFINITIONS[each]->step)
            DEFINITIONS[each]->step(seg, now, &taken);
    }
}

bool obligation_switch_may_be_on(segment *seg, const formula *given)
{
    term is_on =
        given ? formula_holds(seg, &FORMULA_MAY_WAIT, given, state_copy(seg->space, seg->initial), NULL)
              : NULL;
    return given && !(is_on && segment_decide(seg, is_on) == ANSWER_UNSATISFIABLE);
}

term obligation_switch(segment *seg, state *now, const formula *given, switch_list seen)
{
    term is_on = given ? formula_holds(seg, NULL, given, now, NULL) : NULL;
    is_on = is_on ? is_on : segment_truth(seg, false);
    EACH(each, seen)
        is_on = term_or(is_on, segment_switch(seg, each, false));
    return is_on;
}
