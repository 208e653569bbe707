#include "smt/solver/query_cache.h"

#include "base/sha256.h"

struct query_cache {
    GMutex lock;
    GHashTable *by_key;
};

query_cache *query_cache_new(void)
{
    query_cache *answers = g_new0(query_cache, 1);
    g_mutex_init(&answers->lock);
    answers->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return answers;
}

void query_cache_free(query_cache *answers)
{
    if (!answers)
        return;
    g_mutex_clear(&answers->lock);
    g_hash_table_unref(answers->by_key);
    g_free(answers);
}

/* Numbers the terms from 1, operands first, and digests each once. A variable is known by its number alone.
 */
static uint32_t digest(term a, uint32_t *numbers, uint32_t *count, sha256 *sum)
{
    if (!a || numbers[a->id])
        return a ? numbers[a->id] : 0;
    uint32_t record[6] = {a->op << 8 | a->width, (uint32_t)a->value, (uint32_t)(a->value >> 32)};
    for (unsigned i = 0; i < 3; i++)
        record[3 + i] = digest(a->operand[i], numbers, count, sum);
    sha256_add(sum, record, sizeof record);
    return numbers[a->id] = ++*count;
}

char *query_cache_key(term formula)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, formula->id + 1); /* A term is younger than its parts. */
    sha256 *sum = sha256_new();
    digest(formula, numbers, &(uint32_t){0}, sum);
    return sha256_finish(sum);
}

bool query_cache_find(query_cache *answers, const char *key, bool *satisfiable)
{
    void *value = NULL;
    g_mutex_lock(&answers->lock);
    const bool found = g_hash_table_lookup_extended(answers->by_key, key, NULL, &value);
    g_mutex_unlock(&answers->lock);
    *satisfiable = value;
    return found;
}

void query_cache_keep(query_cache *answers, const char *key, bool satisfiable)
{
    g_mutex_lock(&answers->lock);
    g_hash_table_insert(answers->by_key, g_strdup(key), GUINT_TO_POINTER(satisfiable));
    g_mutex_unlock(&answers->lock);
}
