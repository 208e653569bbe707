/* Decompression, into at most `limit` bytes. `expected` is a guess at the size, or 0. */
#pragma once

#include "base/error.h"

#include <archive.h>

typedef struct archive archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive, archive_read_free)

/* A reader with every compression that kernels and their packages use, and no format yet. */
archive *inflate_new_reader(void);
bool inflate_fail(archive *reader, GError **error);
/* The data of the member that the reader is at. */
GBytes *inflate_member(archive *reader, size_t expected, size_t limit, GError **error);
/* What the file unpacks to, or the file itself if it is not compressed. */
GBytes *inflate_file(GBytes *file, size_t expected, size_t limit, GError **error);
