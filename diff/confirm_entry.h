/* Replaying the counterexample of an entry: the kernel's own bytes, from the state that the way in leaves to
 * the call. The way in itself is replayed with the model. */
#pragma once

#include "diff/classify_example.h"

bool is_entry_example(const node *element);
/* For a path that ends before any return to user mode, so that the vendor does not matter. */
platform entry_platform(const node *element, emulator which);
/* False with an error, or else sets `*decided`, whose note the arena owns. */
bool confirm_entry(arena *pool, emulator which, const node *element, example_class *decided, GError **error);
