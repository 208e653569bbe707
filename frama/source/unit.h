/* A unit: one proof's share of the code, on its way to being the file that Frama-C reads.
 *
 * Its files are screened (screen.c). It is cut out (cut.c), expanded (expand.c), searched for what WP would
 * get wrong (guard.c) and joined to its contracts (unit.c). Any step may stop it, which leaves its functions
 * unknown. */
#pragma once

#include "frama/source/tree.h"
#include "policy/language/policy.h"

/* The start of a loop. `do ... while (0)` is none. */
#define UNIT_LOOP "\\b(for|while)\\b(?!\\s*\\(\\s*0\\s*\\))"

typedef struct {
    arena *pool;
    const tree *code;
    const proof *goal;
    const policy *rules; /* or NULL */

    const char *macros, *prelude, *contracts; /* the model: for expansion, before the types, after them */
    GHashTable *model;                        /* each of its items, by name */
    GPtrArray *constants;                     /* of item */

    GHashTable *followed; /* the names that the cut has looked up */
    GPtrArray *cut;       /* of item: what the functions need, in the order of the files */
    GPtrArray *trusted;   /* of item: what they use of the model */
    GPtrArray *expanded;  /* of item: the types, declarations and functions that the preprocessor kept */
    GPtrArray *stops;     /* why it cannot be proved */

    const char
        *text; /* for Frama-C; lines are counted within each function, so that moving one is no change */
    const char *inlined; /* the functions that have no contract, between commas; or "" */
} unit;

/* Fails only if the installation is at fault. */
unit *unit_make(arena *pool, const tree *code, const proof *goal, GError **error);

void unit_screen(unit *part);
void unit_cut(unit *part);
bool unit_expand(unit *part, GError **error);
void unit_guard(unit *part);

/* `at` points into the item's text, or is NULL for its start. Without an item, no place is named. */
void unit_stop(unit *part, const item *where, const char *at, const char *format, ...) G_GNUC_PRINTF(4, 5);
bool unit_proves(const unit *part, const char *name);
/* Whether an expanded declaration names one of the unit's functions, or a trusted one. */
bool unit_needs(const unit *part, const item *declaration);
const item *unit_function(const unit *part, const char *name); /* as expanded, or NULL */
