/* One entry's page of the ledger: its goals, and the verdicts that follow from them. */
#pragma once

#include "check/proof/epilogue.h"
#include "check/proof/footprint.h"
#include "check/proof/goal.h"
#include "check/proof/situation.h"
#include "exec/flow/scan.h"

/* What one entry owes at one exit. */
typedef struct {
    uint64_t address;
    exit_instruction instruction;
    goal reached; /* some state gets there; and from kernel mode, every one returns there */
    goal obligations[EXIT_OBLIGATION_COUNT];
} exit_goals;

typedef struct entry_result {
    arena *pool;
    const entry_point *entry;
    advisor advice; /* that it was run with */
    GError *error;
    goal finished; /* every path that can be taken was followed to its end, and belies no premise */
    goal own[OBLIGATION_COUNT - EXIT_OBLIGATION_COUNT]; /* the obligations of the entry */
    LIST(exit_goals) exits;
    const struct entry_result *onward; /* the proof from the cut point that some paths end at; or NULL */
    epilogue_list epilogues;
    GHashTable *explored; /* addresses */
    jump_list summarised; /* the direct calls that were not entered */
    footprint words;
    situation_list situations; /* for whoever proves the gates' obligations; those two goals wait for that */
    address_list gs_loads;     /* likewise */
    unsigned implicit;         /* of implicit_premise */
    heading_list premises, claims;
    address_list unread;            /* as in its segments */
    segment *any_frame, *untouched; /* until they are dropped; the second only for a system call */
    gint64 exploring, deciding;     /* microseconds */
} entry_result;
typedef LIST(entry_result *) entry_result_list;

entry_result *entry_result_new(const entry_point *entry);
/* The segments are nearly all of its memory. The verdicts do not need them. */
void entry_result_drop_segments(entry_result *result);
void entry_result_free(entry_result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(entry_result, entry_result_free)

/* NULL if the entry does not get there. */
const exit_goals *entry_exit_at(const entry_result *result, uint64_t address);
bool entry_is_finished(const entry_result *result);
/* An obligation is no better than the exploration that it was decided on. */
verdict entry_obligation_verdict(const entry_result *result, const exit_goals *owed, obligation which);
/* Likewise, for an obligation of the entry. */
const goal *entry_own_goal(const entry_result *result, obligation which);
verdict entry_own_verdict(const entry_result *result, obligation which);
/* These two are proved, unknown or refuted; an entry that need not return, and does not, is not applicable.
 */
verdict entry_exit_verdict(const entry_result *result, const exit_goals *owed);
verdict entry_verdict(const entry_result *result);
/* True if one of these obligations is refuted at some exit. */
bool entry_refutes(const entry_result *result, obligation first, obligation last);
