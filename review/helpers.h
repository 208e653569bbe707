/* A check summarises a helper that changes nothing which it models, and may take it for the handler.
 * Hardening is just what such helpers hold. */
#pragma once

#include "check/segment/segment.h"

/* A new run of the segment's entry that enters them, which the caller frees; NULL if it calls none. */
segment *helpers_enter(const segment *seg);
