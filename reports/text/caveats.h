/* What a result takes for granted or leaves out. */
#pragma once

#include "reports/text/text.h"

typedef struct {
    const char *element, *label;
} caveat_kind;
/* Ends with a NULL element. */
extern const caveat_kind CAVEAT_KINDS[];

/* It comes from the user's profile or command line, and is not proved. */
bool caveat_is_yours(const node *caveat);
/* ", under 1 assumption and 2 waivers of yours", of these parts together; or "". A [saves] counts as a
 * waiver. */
const char *text_yours(page *out, const GPtrArray *parts);
/* The user's own, or else all the others. */
void text_caveats(page *out, unsigned indent, const node *parent, bool yours);
