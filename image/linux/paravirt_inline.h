/* Paravirt sites before 5.13: they are patched after the alternatives, and the commonest operations become
 * inline code. */
#pragma once

#include "image/patch/edit.h"
#include "image/private.h"

extern const edit_kind EDIT_PARAVIRT_INLINE; /* its operand is the slot, or 0 if that is not known */

/* False if the kernel does not patch in this way. Otherwise marks its templates, which never run, as data. */
bool paravirt_inline_prepare(image *kernel);
/* The slot that the site calls or jumps through, if it holds nothing else; or 0. */
uint64_t paravirt_slot_used(const image *kernel, const edit *site);
