#include "image/details/digest.h"

#include "base/sha256.h"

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
    sha256 *sum = sha256_new();
    guchar block[64 * 1024];
    ssize_t size = -1;
    while (!g_atomic_int_get(&hash->abandoned) && (size = read(hash->descriptor, block, sizeof block)) > 0)
        sha256_add(sum, block, (size_t)size);
    g_autofree char *text = sha256_finish(sum);
    return size == 0 ? g_steal_pointer(&text) : NULL;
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
