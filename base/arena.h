/* Memory that is freed all at once. */
#pragma once

#include <glib.h>

typedef struct arena arena;

arena *arena_new(void);
void arena_free(arena *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arena, arena_free)

void *arena_alloc(arena *pool, size_t size) G_GNUC_MALLOC; /* zeroed */
#define ARENA_NEW(pool, type, count) ((type *)arena_alloc(pool, sizeof(type) * (count)))
char *arena_printf(arena *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Hands an object to the arena, which releases it when it is freed. Returns the object. */
void *arena_adopt(arena *pool, void *object, GDestroyNotify release);
GPtrArray *arena_pointers(arena *pool);
GArray *arena_array(arena *pool, size_t element_size);
GHashTable *arena_table(arena *pool, GHashFunc hash, GEqualFunc equal);
/* For tables that own neither their keys nor their values. */
void table_add_all(GHashTable *into, GHashTable *from);
