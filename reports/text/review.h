/* The sections of a review's view. */
#pragma once

#include "reports/text/text.h"

/* The entries, waiver and counterexample of a <change> or <shared>. */
void text_review_evidence(page *out, unsigned indent, const node *story);
/* The <cost-pair>s of a <review>. */
void text_review_costs(page *out, const node *review);
/* The <loss>es, and the <hardening>s. */
void text_review_losses(page *out, const node *review);
void text_review_hardening(page *out, const node *review);
/* True of a <hardening> that is the same in both builds. */
bool text_review_is_kept(const node *row);
/* One of either in a sentence, and the fields that follow it. */
const char *text_review_loss(page *out, const node *finding);
void text_review_loss_details(page *out, unsigned indent, const node *finding);
/* "a and 9 more entries", of the <from>s. */
const char *text_review_entries(page *out, const node *finding);
/* A <frame> that only one build has. */
void text_review_frame(page *out, unsigned indent, const node *frame);
/* Its effect, in colour, if it fails the review. */
const char *text_review_label(page *out, const node *finding, const char *otherwise);
/* What a child of <review> counts as in the total. */
verdict text_review_weight(const node *finding);
/* An <unchecked-gate>'s entry and vectors; what a <new-sites> says. */
const char *text_review_gate(page *out, const node *gate);
const char *text_review_sites(page *out, const node *sites);
/* What an <assumption>, <waiver> or <saves> says, and of what. */
const char *text_review_caveat(page *out, const node *caveat);
const char *text_review_total(verdict total);
const node *text_review_new_image(const node *review); /* or NULL */
/* "", or ", under 1 assumption of yours". */
const char *text_review_yours(page *out, const node *review);

typedef struct {
    const char *effect, *sentence;
    const node *finding;
} review_point;

/* Each finding that is worse, unknown or better, in that order, and then hardening that only changed. It
 * writes nothing on the page. */
GArray *text_review_points(page *out, const node *review);
/* The word for the effect of such a point. */
const char *text_review_effect(const char *effect);
/* The rows of a <series>. */
void text_review_series(page *out, const node *series);
