/* A profile: what an image cannot say for itself. */
#pragma once

#include "spec/language/sections.h"

/* The built-in profile of `family`, then the file at `path`, over it. Either may be NULL. */
profile *profile_load(arena *pool, const char *family, const char *path, GError **error);

/* Patterns may hold * and ?. A suffix that the compiler added, such as ".isra.0", is ignored. */
bool profile_matches(word_list patterns, const char *symbol);
/* All the sections that name this symbol, later keys over earlier ones. `head` is the last section's. */
entry_rule profile_entry(const profile *rules, const char *symbol);
call_rule profile_call(const profile *rules, const char *symbol);
/* The last section in the list with this id, in any letter case; or NULL. */
#define profile_find(list, id) \
    ((typeof((list).at))profile_find_in((list).at, (list).count, sizeof *(list).at, id))
void *profile_find_in(void *sections, unsigned count, size_t size, const char *id);
/* Drops each section that `keep` answers false for. */
void profile_filter(profile *rules, bool (*keep)(const heading *head, void *context), void *context);
