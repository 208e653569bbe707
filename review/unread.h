/* The indirect calls and restores of flags that are assumed to leave interrupts off, compared. */
#pragma once

#include "review/match.h"

/* Adds a <new-sites> if both builds make that assumption, and the new one makes it of more places. */
void unread_compare(node *review, const matching *all);
