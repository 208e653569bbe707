/* The index of edits and sites. A kernel has some hundred thousand sites, so each is composed when first
 * asked for. */
#pragma once

#include "image/patch/edit.h"
#include "image/private.h"

bool patches_read(image *kernel, GError **error);
/* Checks that the edit lies in the code. An empty one is dropped. */
bool edit_add(const image *kernel, GArray *edits, edit entry, const char *table, GError **error);
/* As patch_site_at, without the edits that only stand in. A site that has one is made anew for each call. */
const patch_site *patch_site_behind(const image *kernel, uint64_t address);
/* The edits that start within the range, by address. */
const edit *edits_within(const image *kernel, uint64_t address, uint64_t size, size_t *count);
