/* SHA-256 by libgcrypt, which uses the CPU's instructions for it. GLib's does not. */
#pragma once

#include <stddef.h>

typedef struct gcry_md_handle sha256;

sha256 *sha256_new(void);
void sha256_add(sha256 *sum, const void *bytes, size_t size);
/* Frees `sum`, and gives it in hexadecimal. The caller frees that. */
char *sha256_finish(sha256 *sum);
char *sha256_of_text(const char *text);
