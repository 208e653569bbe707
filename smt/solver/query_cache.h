/* Answers that solvers have found, for runs that ask the same questions of many stores. Threads may share it.
 */
#pragma once

#include "smt/term/term.h"

typedef struct recall recall;

recall *recall_new(void);
void recall_free(recall *answers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recall, recall_free)

/* The same for formulas that differ only in the names of their variables. The caller frees it. */
char *recall_key(term formula);
bool recall_find(recall *answers, const char *key, bool *satisfiable);
void recall_keep(recall *answers, const char *key, bool satisfiable);
