/* Entry code that calls its handler through a table does so by a retpoline, for which Xen lists no sites. */
#pragma once

#include "image/private.h"

/* Presents each as the indirect call that it stands for, so that a constant table names the handler. */
void xen_thunk_calls_read(image *kernel, GArray *edits);
