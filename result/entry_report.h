/* One entry's goals as elements of the report, made while its segments live. */
#pragma once

#include "check/proof/entry.h"
#include "result/tree/node.h"

typedef struct {
    node *element;                            /* the <route> */
    node *obligations[EXIT_OBLIGATION_COUNT]; /* all NULL for a return to the kernel */
} route_report;

typedef struct {
    node *element;             /* the <entry> */
    node *notes;               /* <inferred>, <feature> and <call> elements for the image */
    LIST(route_report) routes; /* one for each of the result's exits */
} entry_report;

/* The result owns the report. `in_full` asks for a witness and the guard of each exit. `shown` holds, for
 * each exit, the obligations as bits that have a counterexample already; if it is NULL each refutation gets
 * one. */
const entry_report *entry_report_of(entry_result *result, bool in_full, GHashTable *shown);
