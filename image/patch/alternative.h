/* Alternatives: code that boot replaces if the CPU has a feature. Each kernel has its own layout and rules.
 */
#pragma once

#include "image/patch/draft.h"
#include "image/symbols/table.h"

enum { ALTERNATIVE_NEGATED = 1 << 15 }; /* in the feature's number, where a layout has no flags */

/* Every entry starts with the site, the replacement and a 16-bit feature. */
typedef struct {
    size_t entry_size;
    /* Reads the rest, from the feature on. False if it makes no sense in this layout. */
    bool (*read)(const uint8_t *fields, edit *entry);
} alternative_layout;

/* Also marks the section of replacements. */
bool alternatives_find(image *kernel, bool required, image_table *table, GError **error);
/* Appends the entries if every one of them makes sense in this layout. */
bool alternatives_parse(const image *kernel, const image_table *table, alternative_layout layout,
                        const edit_kind *kind, GArray *edits, GError **error);
/* Marks the replacements, where they have no section of their own and lie at or above `floor`. */
void alternatives_bound_replacements(image *kernel, const GArray *edits, uint64_t floor);

/* Pads and relocates a replacement that has been copied to the start of the window. Returns NULL, or why not.
 */
typedef const char *replacement_fitter(const image *kernel, const edit *alternative, code_window code);
/* Puts the replacement into the first `count` variants. */
const char *alternative_replace(site_draft *draft, unsigned count, const edit *change,
                                replacement_fitter *fit);
