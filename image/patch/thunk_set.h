/* The code that boot may put behind a RET, an indirect branch or a call. Sites show only what it stands for;
 * check/proof/thunks.c proves that it acts so. */
#pragma once

#include "image/patch/patch.h"

enum { RETURN_THUNK = 16 }; /* the others have the numbers of their registers */

typedef struct {
    uint64_t address;
    unsigned number;
} thunk;

typedef struct {
    LIST(thunk) named; /* those that the image has symbols for */
    bool has_return_sites;
    uint64_t return_choice; /* the variable that says where those sites jump; 0 if it was not found */
    bool tracks_calls;
    /* What call depth tracking copies before a function, and then one INT3. NULL if it was not found. */
    const patch_site *call_template;
    address_list untracked; /* the functions that it leaves alone */
    address_list counters;  /* its per-CPU words */
    bool counts_by_gs;      /* without SMP they are ordinary ones */
    patch_switch hosted;    /* where it is on, a hypervisor loads the base for those, and entries do not */
} thunk_set;

const thunk_set *patch_thunks(const image *kernel);
/* As patch_site_at, but with the real bodies of the thunks, and with the template. */
const patch_site *patch_site_in_thunk(const image *kernel, uint64_t address);
/* True if boot may send a direct call of this address through the template. */
bool patch_tracks_call(const image *kernel, uint64_t target);
