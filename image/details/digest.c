#include "image/details/digest.h"

#include "base/sha256.h"
#include "base/task.h"

#include <glib.h>
#include <unistd.h>

struct digest {
    int descriptor;
    int abandoned;
    task *hashing;
    char *text;
};

/* Reading, unlike mapping, keeps a large file's DWARF out of the resident set. */
static void hash_file(void *data)
{
    digest *hash = data;
    sha256 *sum = sha256_new();
    guchar block[64 * 1024];
    ssize_t size = -1;
    while (!g_atomic_int_get(&hash->abandoned) && (size = read(hash->descriptor, block, sizeof block)) > 0)
        sha256_add(sum, block, (size_t)size);
    g_autofree char *text = sha256_finish(sum);
    hash->text = size == 0 ? g_steal_pointer(&text) : NULL;
}

const char *digest_text(digest *hash)
{
    task_wait(hash->hashing);
    return hash->text;
}

static void digest_abandon(digest *hash)
{
    g_atomic_int_set(&hash->abandoned, TRUE);
    g_free((char *)digest_text(hash));
    close(hash->descriptor);
}

digest *digest_start(arena *pool, int descriptor)
{
    digest *hash = ARENA_NEW(pool, digest, 1);
    hash->descriptor = descriptor;
    hash->hashing = task_start(pool, "sha256", hash_file, hash);
    return arena_adopt(pool, hash, (GDestroyNotify)digest_abandon);
}
