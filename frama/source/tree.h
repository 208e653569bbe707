/* The files of a folder that a suite may read. */
#pragma once

#include "frama/source/settings.h"
#include "frama/source/source.h"
#include "frama/source/suite.h"

typedef struct {
    const suite *plan;
    const settings *config; /* or NULL; it overrides the plan's symbols */
    GPtrArray *headers;     /* of item */
    GPtrArray *sources;     /* of arrays of item, one for each file */
} tree;

const tree *tree_read(arena *pool, const suite *plan, const char *folder, const settings *config,
                      GError **error);
/* The first definition of a function in any of the files, or NULL. */
const item *tree_function(const tree *code, const char *name);
/* The items of the headers, then of each source that defines one of the proof's functions. */
GPtrArray *tree_items(arena *pool, const tree *code, const proof *goal);
