/* One side of a review: an image checked, and what a comparison needs of each entry once its segments are
 * gone.
 */
#pragma once

#include "result/check.h"
#include "review/cost.h"
#include "review/measures.h"
#include "review/violations.h"

typedef enum { SIDE_OLD, SIDE_NEW, SIDE_COUNT } build_side;

enum { NO_VECTOR = -1 };

/* One from kernel mode has no routes, costs or fast frames. */
typedef struct {
    const char *name;
    choice via;
    bool from_kernel, finished, returns, has_fast_exit;
    bool is_handed_on; /* a handler that does not return, or a function that resumes its frame, takes over */
    int vector;        /* the first that it stands for; or NO_VECTOR */
    address_list vectors;                   /* all of them */
    const node *element;                    /* its <entry> */
    const char *findings[OBLIGATION_COUNT]; /* what refutes each of its own obligations; or NULL */
    node *routes; /* a <route> for each exit, by `address`, with this entry's own <obligation>s */
    node *costs[ISOLATION_COUNT]; /* NULL where there is no such call */
    fast_frames *fast;
    measures *hardening; /* NULL unless it was finished */
    violation_records *violations;
    /* What it need not give back: at a fast exit, by the profile at any, and for want of a slot. */
    field_set clobbers, undefined, unsaved;
    frame_layout layout;         /* only its slots */
    const heading *stated_frame; /* or NULL */
} entry_record;

typedef struct {
    arena *pool, *target_pool;
    image *kernel;
    const check_target *target;
    node *checked;        /* the <image> */
    GPtrArray *entries;   /* of entry_record */
    address_list unread;  /* the sites that are taken to leave interrupts off, in order */
    GHashTable *explored; /* the addresses that any entry runs */
} build;

const char *side_name(build_side which);

build *build_check(const char *path, const char *map_path, const check_options *options, GError **error);
void build_free(build *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(build, build_free)

/* True if the IDT has a gate for this vector that can be taken from this mode. */
bool build_has_gate(const build *own, uint64_t vector, bool from_kernel);
/* The entry's <route> to this <exit>, or NULL. Either may be NULL. */
const node *build_route(const entry_record *entry, const node *exit);
/* The entry's worst <obligation> of this kind at any exit; NULL if it applies at none. */
const node *build_owed(const entry_record *entry, obligation which);
/* The registers that some entry does not save. */
field_set build_unsaved(const build *own);
