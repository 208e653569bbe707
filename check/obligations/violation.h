/* What an obligation is made of: how it watches a path, and the ways in which it can be broken. */
#pragma once

#include "check/segment/segment.h"

/* A condition that must not be able to hold. */
typedef struct {
    term when;
    const char *finding; /* what is wrong, where the rows of a counterexample do not show it; or NULL */
    const char *advice;  /* or NULL */
    const vertex *at;    /* where it goes wrong; or NULL */
    segment *seg;
    const exit_state *end; /* the exit that its paths go on to; or NULL */
    term slot;             /* the address of a word that is wrong; or NULL */
    const event *until;    /* where they are shown to: that exit, a cut point or a handover; or NULL */
    bool inconclusive;     /* if it can hold, the kernel need not be wrong: only the proof fails */
    bool quotes;           /* the finding follows the text of the instruction */
    /* For a replay alone: the register that is wrong, as a <run> names it, or NULL; and where the event
     * arrives. */
    const char *word;
    const struct situation *interrupted;
    unsigned interrupted_count;
} violation;
typedef LIST(violation) violation_list;

/* Collects the violations on the paths that lead to one end. */
typedef struct {
    segment *seg;
    const event *at; /* the end: an exit, a cut point or a handover. NULL for all of the segment's paths */
    const exit_state *end; /* if it is an exit */
    violation_list *found;
} violation_search;

/* Each adds one that happens at the end itself, unless it folds away. */
void violation_add(const violation_search *search, term when, const char *finding, const char *advice);
void violation_add_in_slot(const violation_search *search, term when, term slot, const char *finding,
                           const char *advice);
void violation_add_in_word(const violation_search *search, term when, const char *word, const char *finding,
                           const char *advice);
void violation_add_doubt(const violation_search *search, term when, const char *reason);

/* Something that goes wrong on the way. It is noted when it happens, and charged to each end that follows. */
typedef struct {
    const char *finding, *advice;
    const char *word; /* as in a violation */
} hazard;

/* `finding` may be NULL, for the hazard's own. */
void hazard_note(segment *seg, const state *now, const hazard *which, term when, const char *finding);
void hazard_charge(const violation_search *search, const hazard *which, term given);

typedef struct {
    enum {
        AT_START,     /* before the segment's first instruction */
        AT_ACCESS,    /* after a load or store */
        AT_STEP,      /* after an instruction */
        AT_INTERRUPT, /* one may arrive here */
        AT_FRAME,     /* the frame is handed to a callee, and is about to become the reference */
        AT_SUMMARY,   /* a callee runs that is not entered */
        AT_CUT,       /* the path ends at a cut point, and must leave all that AT_START gives there */
    } kind;
    const event *access;
    bool by_gs;         /* the GS base is part of the address */
    bool stores;        /* AT_SUMMARY: the callee is seen to write memory, and no profile vouches for it */
    const term *before; /* AT_STEP: the CPU's registers as they were */
    term enabled;       /* AT_INTERRUPT: when it can; NULL for whenever IF is set */
} transition;

/* Any function may be NULL. */
typedef struct {
    /* False if it says nothing of this entry, or the profile does not give what it needs. */
    bool (*applies)(segment *seg);
    /* Keeps its ghost, and notes its hazards. */
    void (*step)(segment *seg, state *now, const transition *taken);
    /* The violations on the way to an end, at an exit, and of the entry as a whole. */
    void (*on_the_way)(const violation_search *search);
    void (*at_exit)(const violation_search *search);
    void (*of_entry)(const violation_search *search);
    /* For an obligation of the entry: the violations where it calls C, and where it returns to kernel mode.
     */
    void (*at_handover)(const violation_search *search);
    void (*at_return)(const violation_search *search);
    /* On which of a system call's two segments it is decided. By default, on the one with any frame. */
    enum { OF_ANY_FRAME, OF_UNTOUCHED_FRAME, OF_BOTH_FRAMES } frames;
} obligation_definition;

/* One file each. */
extern const obligation_definition EQUIVALENCE, SINGLE_STEP, NO_KERNEL_FAULT, FAST_PATH, ROUND_TRIP, NO_LEAK,
    USER_GS, NO_IRQ_WINDOW, NO_PENDING_WORK, USER_CR3, BUFFERS_CLEARED, ENTRY_STATE, ENTRY_FRAME, NMI_SAFE,
    IRET_FAULT;
extern const obligation_definition *const DEFINITIONS[OBLIGATION_COUNT];

/* Shows a transition to every obligation. */
void obligations_step(segment *seg, state *now, transition taken);
/* False if the profile gives no such switch, or one that is never on: that would prove anything of any code.
 */
bool obligation_switch_may_be_on(segment *seg, const formula *given);
/* When the profile's formula holds, which may be NULL, or one of the features that the code shows is on. */
term obligation_switch(segment *seg, state *now, const formula *given, switch_list seen);
/* When isolation is on, and the page tables that are loaded are the user's. */
term entry_state_lacks_cr3(segment *seg, state *now);
/* When the kernel swaps GS, and this is no base of its own. */
term entry_state_lacks_gs(segment *seg, term base);
