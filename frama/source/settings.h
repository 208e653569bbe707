/* The symbols that a kernel's configuration gives to the preprocessor. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* A kernel's .config. It decides every CONFIG_ symbol: one that it does not set is undefined. */
typedef struct {
    const char *path;
    GHashTable *values; /* what the preprocessor sees, by symbol */
} settings;

/* Fails unless Kconfig wrote the file whole, for x86-64 and for the version in the tree's Makefile. */
const settings *settings_read(arena *pool, const char *path, const char *folder, GError **error);
/* `given` may be NULL, and then decides nothing. */
bool settings_decide(const settings *given, const char *symbol);
/* A symbol's value, or NULL. */
const char *settings_value(const settings *given, const char *symbol);
