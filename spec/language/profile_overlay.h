/* Inside the profile reader: a user's sections laid over the built-in ones, before either is interpreted. */
#pragma once

#include "base/ini.h"

typedef struct {
    const ini_section *section;
    bool built_in;
    const char
        *dropped; /* if set, the section only records that a built-in entry is dropped, for this reason */
} layered_section;
typedef LIST(layered_section) layered_file;

/* Fills `total`. Either file may be NULL. */
bool profile_overlay(arena *pool, const ini_file *built_in, const ini_file *own, layered_file *total,
                     GError **error);
/* Whether the file, which may be NULL, sets this key of [machine] to this word. */
bool profile_machine_says(const ini_file *file, const char *key, const char *word);
