#include "image/details/digest.h"

#include <glib.h>
#include <unistd.h>

struct digest {
    int descriptor;
    int abandoned;
    GThread *worker;
    GOnce joined;
};

/* Reading, unlike mapping, keeps a large file's DWARF out of the resident set. */
static void *hash_file(void *data)
{
    digest *hash = data;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar block[64 * 1024];
    while (!g_atomic_int_get(&hash->abandoned)) {
        const ssize_t size = read(hash->descriptor, block, sizeof block);
        if (size <= 0)
            return size == 0 ? g_strdup(g_checksum_get_string(sum)) : NULL;
        g_checksum_update(sum, block, size);
    }
    return NULL;
}

static void *join(void *worker)
{
    return g_thread_join(worker);
}

const char *digest_text(digest *hash)
{
    return g_once(&hash->joined, join, hash->worker);
}

static void digest_free(digest *hash)
{
    g_atomic_int_set(&hash->abandoned, TRUE);
    g_free((char *)digest_text(hash));
    close(hash->descriptor);
    g_free(hash);
}

digest *digest_start(arena *pool, int descriptor)
{
    digest *hash = g_new(digest, 1);
    *hash = (digest){.descriptor = descriptor, .joined = G_ONCE_INIT};
    hash->worker = g_thread_new("sha256", hash_file, hash);
    return arena_adopt(pool, hash, (GDestroyNotify)digest_free);
}
