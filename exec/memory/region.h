/* Addresses as a base plus a constant offset. A flat array of bytes would not finish.
 *
 * Bases that have nothing in common are taken not to overlap. Bases that share a variable, that were loaded
 * from the same place or from where the other was stored, or that both point into the image, are related: a
 * store through one may change the other. So may a store through an address that the user can steer. */
#pragma once

#include "base/list.h"
#include "exec/memory/taint.h"
#include "smt/solver/solver.h"

typedef struct {
    term base; /* the constant 0 for absolute addresses */
    unsigned id;
    GPtrArray *roots;
    bool in_image;
    term user_controlled; /* when the user has steered it away from any one object of the kernel's */
} region;

typedef struct {
    const region *where;
    int64_t offset;
} place;

/* On these paths a merge has put the variable `kept` in the place of `dropped`. */
typedef struct {
    term path, dropped, kept;
} renaming;

/* What all the states of one run share. */
typedef struct {
    arena *pool;
    const image *kernel;
    term_store *store;
    taints *sources;
    solver *prover;         /* may be NULL; it only spares later questions */
    GHashTable *regions[2]; /* by base: outside the image, and inside */
    GHashTable *roots;      /* for a variable that stands for other pointers: those */
    GHashTable *homes;      /* for an address: the first variable that was loaded from it */
    GHashTable *stored;     /* for an address off the stacks: the values that were stored there */
    GHashTable *tables;     /* for a variable that was loaded from a constant table: its address */
    GHashTable *contents;   /* for an epoch and an address: the variable for that word */
    uint64_t epochs;
    LIST(renaming) renamings; /* in order */
    GArray *aliases;
    GArray *stable; /* of place: words that neither callees nor interrupts change */
} address_space;

address_space *space_new(arena *pool, const image *kernel, term_store *store);
/* Makes `mirror`, whatever is ORed into its `free_bits`, another name for `original`. */
void space_alias(address_space *space, term mirror, term original, uint64_t free_bits);
/* A new variable for the word at `at`. */
term space_unknown_word(address_space *space, place at);
/* The same variable for each path that first reads the word in this epoch, so that such paths can be merged.
 */
term space_unread_word(address_space *space, place at, uint64_t epoch);
/* Records that a later load from `at` may find `value` again, even once the word has been forgotten. */
void space_note_store(address_space *space, place at, term value);
/* Records that `variable` may point wherever `value` does. True if that is news. */
bool space_inherit(address_space *space, term variable, term value);

place place_of(address_space *space, term address);
term place_address(place at);
bool regions_related(const region *a, const region *b);
/* When the words at two places share a byte. */
term places_overlap(place a, place b);
/* True if `a` is certain to be no higher than `b`. */
bool place_at_most(place a, place b);
