/* Inside the making of a list of claims. */
#pragma once

#include "reports/claim.h"
#include "reports/text/text.h"

typedef struct {
    page out;
    GPtrArray *claims;
    const node *part;
    verdict worst; /* of the claims since the part began */
} lister;

/* What claims a kind of element makes. A table of them ends with a NULL element. */
typedef struct {
    const char *element;
    void (*add)(lister *list, const node *element);
} claim_source;
extern const claim_source REVIEW_SOURCES[];

/* The claim's detail is what has been written on the page, and the element's reasons. */
claim *lister_add(lister *list, const node *element, const char *rule, const char *subject, verdict value);
void lister_add_obligation(lister *list, const node *duty, const char *subject);
const char *lister_exit_subject(lister *list, const node *exit);
const char *lister_entry_subject(lister *list, const node *entry);
