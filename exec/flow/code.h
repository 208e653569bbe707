/* An image's code as control-flow graphs. One for each thread. */
#pragma once

#include "base/arena.h"
#include "exec/flow/cfg.h"

typedef struct code code;

code *code_new(const image *kernel);
void code_free(code *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(code, code_free)
const image *code_image(const code *text);

typedef struct {
    instruction original, altered; /* of one length */
} alteration;

/* Runs the altered instruction in place of the original, or beside it. Call it before any graph is built. */
void code_alter(code *text, const alteration *change, bool beside);

/* Shows the real bodies of thunks, and follows every direct call as a push and a jump. Call it before any
 * graph is built. */
void code_show_thunks(code *text);

/* What runs from `start`, calls stepped over. A function's graph ends at jumps to other functions; an entry's
 * follows every jump. */
const cfg *code_cfg(code *text, uint64_t start, bool is_function);
/* NULL if it has more than `most` vertices, and the rest is then not read. */
const cfg *code_small_cfg(code *text, uint64_t start, bool is_function, unsigned most);
/* Records a target of the indirect jump at `from`. If that is news, graphs that were built before are stale.
 */
bool code_learn_jump(code *text, uint64_t from, uint64_t target);
