/* Answers that solvers have found, for runs that ask the same questions of many stores. Threads may share it.
 */
#pragma once

#include "smt/term/term.h"

typedef struct query_cache query_cache;

query_cache *query_cache_new(void);
void query_cache_free(query_cache *answers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(query_cache, query_cache_free)

/* The same for formulas that differ only in the names of their variables. The caller frees it. */
char *query_cache_key(term formula);
bool query_cache_find(query_cache *answers, const char *key, bool *satisfiable);
void query_cache_keep(query_cache *answers, const char *key, bool satisfiable);
