/* The terminal view of each part of a result, and the toolkit that they are written with. Lines are wrapped
 * to fit a mail. Strings that these functions return live as long as the page. */
#pragma once

#include "base/arena.h"
#include "result/tree/node.h"

typedef struct {
    GString *text;
    arena *pool;
    bool colour, verbose;
} page;

/* The view of each kind of child of <exitproof>. */
void text_policy(page *out, const node *policy);
void text_hooks(page *out, const node *hooks);
void text_emulation(page *out, const node *emulation);
void text_image(page *out, const node *image);
void text_review(page *out, const node *review);

/* Layout: layout.c */

/* A line at this indentation; what does not fit continues below, indented further. */
void text_line(page *out, unsigned indent, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A label, and a value that starts in a fixed column and is wrapped there. */
void text_field(page *out, unsigned indent, const char *label, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Two columns, the second at a fixed place; it drops to the next line if the first is too long. */
void text_beside(page *out, unsigned indent, const char *left, const char *right);
/* One empty line, however often it is called. */
void text_gap(page *out);

/* Columns as wide as their widest cell: add rows to an array from text_rows, then print it. */
GPtrArray *text_rows(page *out);
void text_row(page *out, GPtrArray *rows, const char *first, ...) G_GNUC_NULL_TERMINATED;
void text_table(page *out, unsigned indent, const GPtrArray *rows);

/* Words: layout.c */

const char *text_get(const node *element, const char *name); /* an attribute, or "" */
const char *text_of(const node *element);                    /* its text; "" for none, or for NULL */
const char *text_place(const node *element);                 /* its location, or else its address */
const char *text_source(page *out, const node *element);     /* "  (file:line)", or "" */
const char *text_bold(page *out, const char *words);
const char *text_coloured(page *out, verdict value, const char *words);
const char *text_verdict(page *out, const node *element); /* its verdict's name, coloured */
/* "1 exit", "2 exits"; a noun in -y gets -ies. */
const char *text_count(page *out, uint64_t count, const char *noun);
/* The strings of an array with a separator between them. */
const char *text_join(page *out, const GPtrArray *words, const char *separator);
enum { MOST_NAMES = 6 };
/* "a, b and 9 more"; with --verbose, all. */
const char *text_some(page *out, const GPtrArray *names);
/* "a, b, c", or only "40 nouns" if they are many; with --verbose, all. */
const char *text_few(page *out, const GPtrArray *names, const char *noun);
const char *text_entry_name(page *out, const node *entry);

/* Findings: finding.c */

/* An <obligation> in one row, with its reasons and its waiver. */
void text_obligation(page *out, unsigned indent, const node *obligation);
/* "WHERE: refuted [id] on Intel and AMD" and the counterexample, for each counterexample of an <obligation>.
 */
void text_refutation(page *out, const char *where, const node *obligation);
/* The body of a <counterexample> or <witness>: frame, differing rows, deciding steps, advice, replays. */
void text_counterexample(page *out, unsigned indent, const node *example);
/* Each <reason> child. */
void text_reasons(page *out, unsigned indent, const node *parent);
/* The user's assumptions and waivers in full, then the names of the others; with --verbose, all in full:
 * caveats.c */
void text_assumptions(page *out, unsigned indent, const node *parent);
