/* What an entry does for hardening, in a form that outlives its segment. A measure is known by what it does,
 * and not by a symbol or an address. */
#pragma once

#include "review/selectors.h"

/* Up to the call of the first handler, and from there on outside the handlers. */
typedef enum { PART_IN, PART_OUT, PART_COUNT } entry_part;
typedef enum { MEASURE_REGISTER, MEASURE_BARRIER, MEASURE_MITIGATION } measure_kind;

/* One place that takes a measure. */
typedef struct {
    coverage covered;
    uint64_t address;
    /* Symbols, or NULL: that of the place, that of the entry's own code on the way there, and what it calls.
     */
    const char *symbol, *caller, *callee;
    hurdles behind;
    bool follows_stores; /* it is a barrier, and the code under the caller's symbol has stored before it */
} measure_site;

typedef struct {
    measure_kind kind;
    entry_part part;
    const char *name;
    const char *whole; /* for one bit of a write, the name of that write; or NULL */
    bool is_wrapper; /* it may test for itself whether it is needed, so on which paths it runs says nothing */
    LIST(measure_site) sites;
    LIST(coverage)
    times; /* that it is taken at least once, twice and so on; barriers and fills are counted */
} measure;

typedef struct {
    arena *pool;
    term reached[PART_COUNT]; /* the settings under which a path gets to the end of that part */
    LIST(measure) all;
} measures;

measures *measures_of(segment *checked);
void measures_free(measures *own);
const measure *measures_find(const measures *own, const measure *like);
