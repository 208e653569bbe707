/* The sections of a review's view. */
#pragma once

#include "reports/text/text.h"

/* The entries, waiver and counterexample of a <change> or <shared>. */
void text_review_evidence(page *out, unsigned indent, const node *story);
/* The <cost-pair>s of a <review>. */
void text_review_costs(page *out, const node *review);
/* What a child of <review> counts as in the total. */
verdict text_review_weight(const node *finding);
/* An <unchecked-gate>'s entry and vectors; what a <new-sites> says. */
const char *text_review_gate(page *out, const node *gate);
const char *text_review_sites(page *out, const node *sites);
