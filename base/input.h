/* The files that a user names. `-` is standard input. That and any pipe are kept in memory once they are
 * read, so that each image of a run finds the same profile. */
#pragma once

#include "base/error.h"

/* A new descriptor at the start of the input, or -1. A pipe may hold `limit` bytes. The error does not name
 * the input. Safe from any thread. */
int input_open(const char *path, size_t limit, GError **error);
/* The whole input, which is text of at most `limit` bytes, for the caller to free. The error names it. */
char *input_text(const char *path, size_t limit, GError **error);
/* Fails unless the bytes are such a text. */
bool input_is_text(const char *name, const char *text, size_t size, size_t limit, GError **error);
