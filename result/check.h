/* An image checked: every entry run, every exit accounted for. */
#pragma once

#include "result/entry_report.h"

/* Entries are dealt to a fixed number of threads, not to whichever thread is free: a solver's models depend
 * on what it was asked before, and a report must not. */
enum { CHECK_THREADS = 2 };

/* Reads the profiles, starts the clock, and settles the machine and the entries. `*report` gets the start of
 * an <image> element. */
check_target *check_prepare(arena *pool, const image *kernel, const check_options *options, node **report,
                            GError **error);

/* Is shown each entry that was checked, on that entry's thread, before its segments are freed. */
typedef struct {
    void (*inspect)(void *context, const entry_result *result, const entry_report *report);
    void *context;
} entry_inspector;

/* Completes the <image> element, and gives it its verdict. `inspector` may be NULL. */
bool check_run(const check_target *target, const entry_inspector *inspector, node *report, GError **error);
/* Both. The caller frees the element. */
node *check_image(const image *kernel, const check_options *options, GError **error);
