/* The exception table: where a kernel goes on after one of its own instructions has faulted. */
#pragma once

#include "image/image.h"

typedef struct {
    uint64_t address, target;
    enum {
        FIXUP_OTHER,   /* the handler does more than these, such as to set a register */
        FIXUP_PLAIN,   /* it only points the saved RIP at the target */
        FIXUP_REENTERS /* it also makes the frame that ERETU did not pop one of this fault */
    } kind;
} image_fixup;

/* False if the image has no table that its reader knows of. */
bool image_has_fixups(const image *kernel);
const image_fixup *image_fixups(const image *kernel, size_t *count);
/* NULL unless the kernel's own search is sure to find exactly this entry. */
const image_fixup *image_fixup_at(const image *kernel, uint64_t address);
