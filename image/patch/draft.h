/* A site while its edits are applied: a list of variants, of which the first whose conditions hold runs. */
#pragma once

#include "base/arena.h"
#include "image/patch/edit.h"
#include "image/patch/encoding.h"
#include "image/patch/patch.h"

struct site_draft {
    arena *pool;
    const image *kernel;
    uint64_t address;
    unsigned length;
    GArray *variants; /* of patch_variant, with bytes of their own */
    const char *unsupported;
};

site_draft draft_begin(arena *pool, const image *kernel, uint64_t address, unsigned length);
void draft_finish(site_draft *draft, patch_site *site);

/* Copies the first `count` variants to the front, with the condition added. Returns how many copies there
 * are: none is made that could never run. */
unsigned draft_fork(site_draft *draft, unsigned count, patch_condition condition);
/* The same for a feature; if that is always set, the variants themselves are the ones to change, or none. */
unsigned draft_fork_feature(site_draft *draft, unsigned count, uint64_t number, bool value);
/* The bytes of one variant that an edit covers. */
code_window draft_window(const site_draft *draft, unsigned variant, const edit *change);
/* Says where the file keeps the first `count` variants. */
void draft_set_source(site_draft *draft, unsigned count, uint64_t source);

/* Applies edits, which lie within the draft, in the kernel's order. */
void draft_compose(site_draft *draft, const edit *edits, size_t count);
