/* A guarantee that the old build gave and the new one does not, where no verdict has fallen to show it. */
#pragma once

#include "review/effect.h"
#include "review/match.h"

typedef enum {
    LOSS_FAST_PATH,
    LOSS_ENTRY,
    LOSS_CLOBBER,
    LOSS_FRAME,
    LOSS_DEFINITION,
    LOSS_MACHINE,
    LOSS_VIOLATION
} loss_kind;

/* Adds a <loss>, or names the entry in one that says the same. `entry` may be NULL. */
node *loss_record(node *review, loss_kind kind, effect found, const entry_record *entry, const char *format,
                  ...) G_GNUC_PRINTF(5, 6);
