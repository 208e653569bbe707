/* Inside the profile reader: the sections and keys of the format, declared once. */
#pragma once

#include "spec/language/sections.h"

typedef enum {
    KEY_FORMULA,
    KEY_TEXT,
    KEY_WORDS,
    KEY_CHOICE,
    KEY_REGISTERS,
    KEY_FIELDS,
    KEY_KEPT,
    KEY_OBLIGATIONS
} key_type;

typedef struct {
    const char *name; /* or, if `fields` is not 0, a prefix to the name of one of that many fields */
    key_type type;
    unsigned fields;
    size_t offset;
    word_list words; /* of a choice */
} profile_key;

typedef struct {
    const char *kind;
    size_t size;
    size_t list; /* the offset of its list in the profile */
    const profile_key *keys;
    const char *short_key; /* if set, a section with no name is a list of `id = value` for this key */
} section_kind;

/* Both end with a NULL name. */
extern const section_kind PROFILE_SECTIONS[];
extern const profile_key PROFILE_MACHINE_KEYS[];

/* Stores the setting in `section`, a struct that begins with a heading. `others` are keys that the caller
 * reads. */
bool profile_read_key(arena *pool, const profile_key *keys, word_list others, const ini_setting *setting,
                      void *section, GError **error);
const formula *profile_read_formula(arena *pool, const ini_setting *setting, GError **error);
