/* A review as a few lines of plain text, for a reply on a mailing list. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"

#define REVIEW_SUMMARY_OPENING "exitproof review: "

/* Fails for a report that holds no review. The caller frees it. */
char *review_summary_render(const node *report, GError **error);
