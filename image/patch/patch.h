/* Code that the kernel rewrites while it boots or runs, as a choice among variants. */
#pragma once

#include "base/list.h"
#include "image/image.h"

/* What selects a variant: a CPU feature or bug bit, or the state of one static branch. */
typedef struct {
    bool is_feature;
    uint64_t number;  /* word * 32 + bit, or the address of the branch */
    const char *name; /* the image's own name for the feature or the key, or NULL */
} patch_switch;

typedef struct {
    patch_switch selector;
    bool value;
} patch_condition;

typedef struct {
    const patch_condition *conditions; /* all must hold */
    unsigned condition_count;
    /* As they run at the site: relocated, nested patches applied, padded with NOPs to the site's length. */
    const uint8_t *bytes;
    uint64_t source; /* where the file keeps them */
} patch_variant;

/* The first variant whose conditions hold is the one that runs; the last has none. Sites do not overlap. A
 * feature that is set on every machine is resolved here and appears in no condition. */
typedef struct {
    uint64_t address;
    unsigned length;
    const patch_variant *variants;
    unsigned variant_count;
    const char *unsupported; /* if set, why what runs here is not known */
    bool retargeted;         /* a static call: its callee changes at run time, so there is none to enter */
} patch_site;

/* The site that covers the address, or NULL. */
const patch_site *patch_site_at(const image *kernel, uint64_t address);
/* False only if no site starts in the range. */
bool patch_site_starts_in(const image *kernel, uint64_t address, uint64_t size);
typedef LIST(const patch_site *) patch_site_list;
/* The sites that copy bytes from this address in a replacement section. */
patch_site_list patch_sites_from(arena *pool, const image *kernel, uint64_t source);
/* The number of the feature that the image itself calls `name`, in any letter case. */
bool patch_feature_named(const image *kernel, const char *name, uint64_t *number);
/* True if the trap instruction at this address is a warning, after which the kernel goes on. */
bool patch_trap_resumes(const image *kernel, uint64_t address);
