/* What an entry reads and writes among the words that every entry can name: fixed ones, and per-CPU ones. */
#pragma once

#include "check/segment/segment.h"

#define ANY_BYTES UINT64_MAX

typedef struct {
    bool is_per_cpu;
    uint64_t offset;
    uint64_t by;           /* the instruction */
    uint64_t first, bytes; /* those that the access may touch; ANY_BYTES if its index has no bound */
    bool is_unsure;        /* it has an index, or it is not certain that a change of the word does harm */
} named_word;
typedef LIST(named_word) word_set;

typedef struct {
    word_set trusted; /* it uses them as pointers, as it finds them */
    word_set spoilt;  /* it may leave a value of the user's in them */
    word_set slots;   /* they are slots of its frame */
    word_set changed; /* it comes from kernel mode, stores into them, and returns */
} footprint;

/* A load or store, on the paths on which its address is one place. */
typedef struct {
    const event *access;
    term path, value;
    place at;
} access_arm;
typedef LIST(access_arm) arm_list;

/* One for each place that merged paths have made the address a choice of. None for any other event. */
arm_list footprint_arms(segment *seg, const event *access);
/* Those of the whole log, in its order. */
arm_list footprint_accesses(segment *seg);
/* Adds that of a segment that has run. */
void footprint_add(arena *pool, footprint *found, segment *seg);
/* False if the place has no such name. */
bool footprint_name(const segment *seg, place at, named_word *name);
/* The same for an access, whose address may also be an index from such a word. */
bool footprint_reach(const segment *seg, const access_arm *access, named_word *name);
bool named_words_meet(const named_word *a, const named_word *b);
/* When `matters` holds, and the stored value is still in its word where the path ends at an exit or a cut
 * point. Of a store in a loop it says only when that may be so, since the path may end in a later pass. */
term footprint_outlasts(segment *seg, const access_arm *store, const named_word *name, term matters);
const named_word *word_set_find(word_set words, const named_word *name);
