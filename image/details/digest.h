/* A file's SHA-256, worked out by another thread while the file is put to use. */
#pragma once

#include "base/arena.h"

typedef struct digest digest;

digest *digest_start(arena *pool, int descriptor); /* takes the descriptor over */
/* Waits for the result, which is NULL if the file could not be read to its end. */
const char *digest_text(digest *hash);
