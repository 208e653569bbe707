/* A verdict in each of two builds, and what the difference means. */
#pragma once

#include "review/effect.h"
#include "review/match.h"

/* A verdict, or none for what one build lacks. */
typedef struct {
    bool present;
    verdict value;
    const node *judged; /* the <obligation> or <exit> */
} standing;

const char *standing_name(standing own);
/* True if something was decided, and nothing is claimed any more. */
bool standing_lapses(standing old, standing new);
effect standing_effect(const matching *all, standing old, standing new);
/* Adds a <change> or <shared> with both verdicts, and the new build's waiver and counterexample. */
node *standing_record_pair(node *review, const char *name, obligation which, const standing *sides);
/* Adds a <from>, unless it has that one. */
void name_entry(node *story, const entry_record *entry);

/* These copy only what `from` has. */
void copy_attribute(node *to, const node *from, const char *name);
void copy_place(node *to, const node *from);
void copy_children(node *to, const node *from, const char *name);
