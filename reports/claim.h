/* A result flattened into the separate things that it claims, for formats that know only lists. */
#pragma once

#include "base/arena.h"
#include "result/tree/node.h"

typedef struct {
    const node *part;    /* the child of <exitproof> that it belongs to, or the root */
    const node *element; /* what was judged */
    const char *rule;    /* an obligation's id, or one of claim_rules */
    const char *subject; /* the exit, entry, function or emulator */
    verdict value;
    const char *outcome; /* the verdict's name, or what a review found */
    const char *detail;  /* as the terminal would show it; may be empty */
    const node *about;   /* for a review: what was judged, as the new build has it. Else `element` */
} claim;

typedef struct {
    const char *id, *summary, *story;
} claim_rule;

/* Every rule, in an order that does not depend on the result. Ends with a NULL id. */
const claim_rule *claim_rules(arena *pool);
/* The worst of the claims is never better than the report's verdict. */
GPtrArray *claim_list(arena *pool, const node *report);
/* The caveats of one kind, such as <assumption>, under `root`; of a review, the new build's. The caller
 * unrefs the array. */
GPtrArray *claim_caveats(const node *root, const char *element);
/* The file that a part is about, or its kind. */
const char *claim_part_name(const node *part);
