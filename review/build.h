/* One side of a review: an image checked, and what a comparison needs of each entry once its segments are
 * gone.
 */
#pragma once

#include "result/check.h"
#include "review/cost.h"
#include "review/fast_frames.h"

typedef enum { SIDE_OLD, SIDE_NEW, SIDE_COUNT } build_side;

typedef struct {
    const char *name;
    choice via;
    bool finished;
    node *routes; /* a <route> for each exit, by `address`, with this entry's own <obligation>s */
    node *costs[ISOLATION_COUNT]; /* NULL where there is no such call */
    fast_frames *fast;
} entry_record;

typedef struct {
    arena *pool;
    node *checked; /* the <image> */
    machine_facts facts;
    GPtrArray *entries; /* of entry_record: those from user mode */
} build;

const char *side_name(build_side which);

build *build_check(const char *path, const check_options *options, GError **error);
void build_free(build *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(build, build_free)

/* The entry's <route> to this <exit>, or NULL. Either may be NULL. */
const node *build_route(const entry_record *entry, const node *exit);
