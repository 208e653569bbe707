/* Errors carry their message up to cli/, which prints it and ends with status 2. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets the error and returns false, so that a caller can `return fail(error, ...)`. A message is printed as
 * one line, whatever the names in it hold. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same, with lines below the message that are printed as they are. */
bool fail_above(GError **error, const char *message, const char *lines);
/* How many bytes at the end of the error's message are such lines. */
size_t error_laid_out(const GError *error);

/* The text with each character spelt out that cannot be seen or could steer a terminal, or with each that is
 * not ASCII. The caller frees it. */
char *error_visible(const char *text, bool only_ascii);
