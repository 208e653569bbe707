/* One round of drafting: a check with the drafts so far, and those who draft from it. */
#pragma once

#include "check/segment/target.h"
#include "result/tree/node.h"

typedef struct {
    GString *text;
    GHashTable *drafted; /* the sections and the findings of all rounds, so that each counts once */
    const check_target *target;
    check_worker *worker;
    const node *checked;
    bool changes_paths; /* a draft of this round does more than waive a verdict, so another round may find
                           more */
} drafting;

#define FORMAT(work, ...) arena_printf((work)->target->pool, __VA_ARGS__)

/* A comment, and then lines that are comments too until the user finds them true. */
void draft(drafting *work, const char *comment, const char *lines);
/* The same, for lines that only waive a verdict. */
void draft_waiver(drafting *work, const char *comment, const char *lines);
/* The first reason below the element that has these words; or NULL. */
const char *reason_with(const node *element, const char *words);
void draft_interrupts_off(drafting *work, uint64_t callee);
/* Their names, over as many lines as that takes, or a pattern for them. */
const char *draft_words(const check_target *target, address_list addresses);

/* What the image cannot say of its machine, its entries and their callees. */
void draft_claims(drafting *work);
/* An entry via resume for the code that leads to this exit. False if it loads no frame. */
bool draft_resumed_entry(drafting *work, uint64_t exit);
/* For the exits that no entry leads to. */
void draft_exits(drafting *work);
void draft_exit_waiver(drafting *work, const node *exit, const char *condition);
/* The last resort: what to leave unchecked, so that the rest has a verdict. */
void draft_omissions(drafting *work);
