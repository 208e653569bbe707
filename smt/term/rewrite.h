/* Walking and rebuilding terms. */
#pragma once

#include "smt/term/term.h"

/* Maps a term to its replacement, or to NULL to have it rebuilt from its operands. A truth variable is
 * offered as the atom (OP_VARIABLE, width 0). Every variable needs a replacement if the target is another
 * store. */
typedef term (*term_mapping)(term original, void *context);

/* Remembers what it has rewritten, so terms that share parts share the work. */
typedef struct rewriter rewriter;
rewriter *rewriter_new(term_store *target, term_mapping mapping, void *context);
void rewriter_free(rewriter *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rewriter, rewriter_free)
term rewrite(rewriter *pass, term original);

/* `a` with `value` in the place of `part`. */
term term_substitute(term a, term part, term value);

/* The distinct OP_VARIABLE terms under `a`, oldest first. */
term_list term_variables(term a);
bool term_depends_on(term a, term variable);
/* The variable of a term that has exactly one; or NULL. */
term term_only_variable(term a);
/* The distinct atoms that a truth value decides on, oldest first. */
term_list term_atoms(term a);
/* The truth value that holds when the atom does. */
term term_of_atom(term atom);
/* `a` with the atom taken to be true or false. */
term term_assuming(term a, term atom, bool value);
/* The truth value that a decision demands, if its atom is one that was too large to combine; or NULL. */
term term_unsealed(term decision);
/* True wherever some values of the atoms that are not in `kept` make `a` true. So `a` implies it. */
term term_project(term a, GHashTable *kept);
