/* Frama-C's WP plug-in, with CVC4 behind it and a cache in front. */
#pragma once

#include "frama/source/unit.h"
#include "frama/wp/output.h"

typedef struct {
    unsigned timeout_seconds; /* for each goal; 0 means the default */
    bool no_cache;
} wp_options;

typedef struct {
    wp_options options;
    const char *versions;      /* of every program that takes part */
    const char *configuration; /* Why3's */
} wp_tools;

/* Fails, naming the program and its package, if one is missing or does not work. */
const wp_tools *wp_find_tools(arena *pool, wp_options options, GError **error);

/* Allocates from the unit's arena, so different units may be run at once. */
bool wp_run(const wp_tools *tools, const unit *part, wp_output *output, GError **error);
/* The line in which a prover ran out of time or broke, or NULL. Another run might do better. */
const char *wp_mishap(const wp_output *output);
