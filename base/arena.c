#include "base/arena.h"

/* Most arenas stay small, and a block is cleared whole. */
enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 32 * 1024, ALIGNMENT = 8 };

typedef struct {
    void *object;
    GDestroyNotify release;
} possession;

struct arena {
    GArray *possessions;
    char *next;
    size_t left, block_size;
};

arena *arena_new(void)
{
    arena *pool = g_new0(arena, 1);
    pool->possessions = g_array_new(FALSE, FALSE, sizeof(possession));
    return pool;
}

void arena_free(arena *pool)
{
    if (!pool)
        return;
    for (guint i = pool->possessions->len; i-- > 0;) {
        const possession *owned = &g_array_index(pool->possessions, possession, i);
        owned->release(owned->object);
    }
    g_array_unref(pool->possessions);
    g_free(pool);
}

void *arena_adopt(arena *pool, void *object, GDestroyNotify release)
{
    const possession owned = {object, release};
    if (object)
        g_array_append_val(pool->possessions, owned);
    return object;
}

void *arena_alloc(arena *pool, size_t size)
{
    size = (MAX(size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > LARGEST_BLOCK / 4)
        return arena_adopt(pool, g_malloc0(size), g_free);
    if (size > pool->left) {
        pool->left = pool->block_size = CLAMP(2 * MAX(pool->block_size, size), FIRST_BLOCK, LARGEST_BLOCK);
        pool->next = arena_adopt(pool, g_malloc0(pool->left), g_free);
    }
    pool->next += size;
    pool->left -= size;
    return pool->next - size;
}

char *arena_printf(arena *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_adopt(pool, text, g_free);
}

GPtrArray *arena_pointers(arena *pool)
{
    return arena_adopt(pool, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GArray *arena_array(arena *pool, size_t element_size)
{
    return arena_adopt(pool, g_array_new(FALSE, TRUE, (guint)element_size), (GDestroyNotify)g_array_unref);
}

GHashTable *arena_table(arena *pool, GHashFunc hash, GEqualFunc equal)
{
    return arena_adopt(pool, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}

void table_add_all(GHashTable *into, GHashTable *from)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, from);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);)
        g_hash_table_insert(into, key, value);
}
