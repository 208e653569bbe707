/* The frames with which an entry leaves by SYSRET or SYSEXIT, in a form that outlives its segment and can be
 * moved to the store in which two builds meet. */
#pragma once

#include "check/segment/exit_paths.h"

/* A feature is known by its name, and is the same in both builds. Every other variable is the kernel's state.
 */
enum { TAG_FEATURE = 1, TAG_STATE = 2, TAG_FRAME = 4 };

typedef struct {
    exit_instruction instruction;
    term path;
    frame saved; /* NULL for a word that the entry does not give back, which may thus be anything */
} fast_exit_state;

typedef struct {
    term_store *store;
    GArray *exit_states;  /* of fast_exit_state */
    term machines;        /* the settings of the features that the assumptions allow */
    bool frees_addresses; /* an address in the image counts as the kernel's state, since a link moves it */
} fast_frames;

fast_frames *fast_frames_of(segment *seg);
/* These two make such a set of any other frames: the reference of `end`, or without one the frame that the
 * entry found. */
fast_frames *fast_frames_new(const segment *seg, bool frees_addresses);
void fast_frames_add(fast_frames *own, const segment *seg, term when, const exit_state *end);
void fast_frames_free(fast_frames *own);

/* Appends the exit states, rebuilt in `store`, and returns `machines` there. `features` holds the store's
 * feature variables by name. */
term fast_frames_move(const fast_frames *own, term_store *store, GHashTable *features, GArray *exit_states);
/* True if they are the same formulas but for the names of the kernel's state, and so the same set. */
bool fast_frames_alike(const fast_frames *ours, const fast_frames *theirs);
