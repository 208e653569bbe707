/* The sections of an image's view. Each takes an <image>. */
#pragma once

#include "reports/text/text.h"

/* The exits, and the grid of their obligations. */
void text_exits(page *out, const node *image);
/* Each refutation, and each reason for an unknown. */
void text_faults(page *out, const node *image);
/* If every fault is a test that one guard lacks: those tests, once each. */
void text_missing_tests(page *out, const node *image);
/* The condition that admits each fast exit. */
void text_guards(page *out, const node *image);
/* The count of mutants, and the survivors. */
void text_mutation(page *out, const node *image);

/* One of several images: only its faults and what its verdict rests on. */
void text_image_briefly(page *out, const node *image);
/* The table that ends a run over several images. */
void text_images(page *out, const node *report);

/* "14 proved, 2 waived", of the children of one kind. */
const char *text_tally(page *out, const node *parent, const char *element);
