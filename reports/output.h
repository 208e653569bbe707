/* Writing a report's bytes. A file is written whole or not at all; "-" is standard output. */
#pragma once

#include "base/error.h"

bool output_possible(const char *path, GError **error);
/* True unless `path` is a file that holds something, and does not begin as the regular expression says. */
bool output_replaceable(const char *path, const char *opening);
bool output_write(const char *path, const char *content, GError **error);
/* Writes to an open descriptor; `name` is for the error message. */
bool output_send(int descriptor, const char *name, const char *content, GError **error);

bool output_is_standard(const char *path);
/* Would writing to `path` spoil another output, or an input? */
bool output_clashes(const char *path, const char *other);
bool output_spoils(const char *path, const char *input);
/* The file with something in it that writing to `path` would replace, or NULL. The caller frees it. */
char *output_occupant(const char *path);
