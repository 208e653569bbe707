#include "base/sha256.h"

#include <gcrypt.h>
#include <glib.h>
#include <string.h>

enum { DIGEST_SIZE = 32 };

static void *start_library(void *unused G_GNUC_UNUSED)
{
    return (void *)gcry_check_version(NULL);
}

sha256 *sha256_new(void)
{
    static GOnce started = G_ONCE_INIT;
    g_once(&started, start_library, NULL);
    sha256 *sum;
    const gcry_error_t cause = gcry_md_open(&sum, GCRY_MD_SHA256, 0);
    if (cause)
        g_log("exitproof", G_LOG_LEVEL_ERROR, "libgcrypt failed: %s", gcry_strerror(cause));
    return sum;
}

void sha256_add(sha256 *sum, const void *bytes, size_t size)
{
    gcry_md_write(sum, bytes, size);
}

char *sha256_finish(sha256 *sum)
{
    const unsigned char *digest = gcry_md_read(sum, GCRY_MD_SHA256);
    char *text = g_malloc0(2 * DIGEST_SIZE + 1);
    for (unsigned i = 0; i < 2 * DIGEST_SIZE; i++)
        text[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    gcry_md_close(sum);
    return text;
}

char *sha256_of_text(const char *text)
{
    sha256 *sum = sha256_new();
    sha256_add(sum, text, strlen(text));
    return sha256_finish(sum);
}
