/* Addresses as a base plus a constant offset. A flat array of bytes would not finish.
 *
 * Bases that have nothing in common are taken not to overlap: this is the premise `regions`. Bases that share
 * a variable, that were loaded from the same place or from where the other was stored, or that both point
 * into the image, are related. Whether their words overlap is then a question of their values. So it is for
 * an address that the user can steer. */
#pragma once

#include "base/list.h"
#include "exec/flow/store_index.h"
#include "exec/memory/taint.h"
#include "smt/solver/solver.h"

/* An index that keeps within this many bytes of its base is taken to stay in its array. */
enum { LARGEST_OBJECT = 1 << 24 };

/* A base that is in the image when one of its variables has a value that is known to have been in its word.
 */
typedef struct {
    term when, address;
} spelling;

typedef struct {
    term base; /* the constant 0 for absolute addresses */
    unsigned id;
    term_list roots;
    LIST(spelling) spellings;
    bool in_image;
    term user_controlled; /* when the user has steered it away from any one object of the kernel's */
    struct base_distance *latest;
} region;

typedef struct {
    const region *where;
    int64_t offset;
} place;

/* A word off the stacks, and what has been seen in it. A later load may find any of these again. */
typedef struct {
    place at;
    term first;                 /* the first variable that stood for it, or NULL */
    term_list stored, unknowns; /* the latter are all such variables */
} home;

/* On these paths a merge has put the variable `kept` in the place of `dropped`. */
typedef struct {
    term path, dropped, kept;
} renaming;

/* `mirror`, whatever is ORed into its `free_bits`, is another name for `original`. */
typedef struct {
    term mirror, original;
    uint64_t free_bits;
    bool is_read_only; /* by that name */
} alias;

/* Where `when` holds, the model may allow what no machine does. Such a state refutes nothing. */
typedef struct {
    term when;
    const char *text; /* for a report: why a goal that fails only there is unknown */
} slack;

/* Bytes that were written at once, on `path`. Those that had no cell are not known afterwards. */
typedef struct {
    term path, bytes;
    place first, last;
} written_range;

/* What the executor and the stores of a loop that is being widened tell each other. */
typedef struct {
    uint32_t since;  /* the id of the first term that was made for it; 0 outside such a loop */
    bool is_counted; /* its pointers are bounded, so it pays to ask the solver what they reach */
} loop_scope;

/* What all the states of one run share. */
typedef struct {
    arena *pool;
    const image *kernel;
    term_store *store;
    taints *sources;
    solver *prover;                  /* may be NULL; it only spares later questions */
    const store_index *image_stores; /* may be NULL, for none */
    GHashTable *regions[2];          /* by base: outside the image, and inside */
    const region *recent[64];        /* of those, by their bases' ids */
    GHashTable *roots;               /* for a variable that stands for other pointers: a term_list of those */
    GHashTable *constants; /* for a variable that may be one of some addresses: a term_list of those */
    GHashTable *tables;    /* for a variable that was loaded from a constant table: its address */
    GHashTable *contents;  /* for an epoch and an address: the variable for that word */
    uint64_t epochs;
    uint64_t walks;         /* how many searches for roots there have been */
    LIST(uint64_t) visited; /* by a term's id: the last of them that met it */
    term heir;              /* the variable that the last one was for: its next search goes on from there */
    LIST(home) homes;
    LIST(renaming) renamings; /* in order */
    LIST(alias) aliases;
    term_list segment_bases; /* variables that the code has loaded as its GS base */
    LIST(place) stable;      /* words that neither callees nor interrupts change */
    LIST(slack) slacks;
    LIST(written_range) ranges;
    loop_scope loop;
    unsigned strays; /* stores by a loop's changing pointer that may have hit a stack in use, or the frame */
    int questions_left;   /* for space_rule_out */
    term vectors;         /* the base under which the vector registers are kept, once one is used */
    uint64_t vectors_set; /* a bit for each of their words that some path has written */
} address_space;

address_space *space_new(arena *pool, const image *kernel, term_store *store);
/* Records that `variable` may point wherever `value` does. */
void space_inherit(address_space *space, term variable, term value);
/* The variables that a value may have its address from. The constant 0 stands for the image. */
term_list space_roots(address_space *space, term value);
/* True of an address in the image, and of a value of the kernel's that has been the base of an address. */
bool space_is_pointer(address_space *space, term value);

void space_note_slack(address_space *space, term when, const char *text);
/* Makes false each of the conditions that the solver shows never to hold on the path. */
void space_rule_out(address_space *space, term path, term *conditions, unsigned count);

void space_note_segment_base(address_space *space, term base);
place place_of(address_space *space, term address);
/* The alias by whose mirror an address is spelt, or NULL. `*ored` is what it has in the free bits. */
const alias *space_mirror_of(const address_space *space, term address, term *ored);
term place_address(place at);
place place_plus(place at, int64_t bytes);
bool regions_related(const region *a, const region *b);
bool roots_meet(term_list a, term_list b);
/* True if no two places in them may meet. */
bool regions_lie_apart(const region *a, const region *b);
/* When the words at two places of different regions can be one object's at all. */
term places_may_meet(address_space *space, place a, place b);
/* When `size` bytes at `a` share one with the word, whatever their regions. */
term places_overlap(place a, unsigned size, place word);
/* True if `at` is in the region of `top`, and among that many bytes below it. */
bool place_lies_below(place at, place top, uint64_t bytes);
/* True if the distance from `b` up to `a` is certain to be within these bounds. */
bool places_apart_by(place a, place b, int64_t least, int64_t most);
/* True if `a` is certain to be no higher than `b`. */
bool place_at_most(place a, place b);

/* From `start`, and below the offset `end` in its region. */
bool place_lies_in(place start, int64_t end, place word);
bool space_is_stable(const address_space *space, place word);
