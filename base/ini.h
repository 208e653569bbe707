/* An INI file as a list of sections, with the line of each setting kept for error messages. */
#pragma once

#include "base/error.h"
#include "base/list.h"

typedef struct {
    const char *file;
    unsigned line;
    const char *key;   /* as written: compare with ini_is */
    const char *value; /* trimmed, without its comment, continuation lines joined by a space */
} ini_setting;

typedef struct {
    const char *file;
    unsigned line;
    const char *kind;           /* the header's first word, in lower case */
    const char *argument;       /* the rest of the header as written, or "" */
    LIST(ini_setting) settings; /* a repeated key is an error */
} ini_section;
typedef LIST(ini_section) ini_file;

/* The sections in order, empty ones too, owned by the arena. */
const ini_file *ini_read(arena *pool, const char *path, GError **error);
const ini_file *ini_read_text(arena *pool, const char *name, const char *text, size_t size, GError **error);

bool ini_is(const ini_setting *setting, const char *key);
/* The value split at spaces and commas, NULL-terminated. */
const char *const *ini_words(arena *pool, const char *value);

/* These fail with "file:line: cause". `known` is NULL-terminated; the nearest of them is suggested. */
bool ini_fail(const ini_setting *setting, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool ini_unknown_key(const ini_setting *setting, const char *const *known, GError **error);
bool ini_unknown_section(const ini_section *section, const char *const *known, GError **error);
