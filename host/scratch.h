/* A private temporary folder. It is removed when it is freed, or when this process ends in any way. */
#pragma once

#include "base/error.h"

typedef struct scratch scratch;

scratch *scratch_new(GError **error);
scratch *scratch_new_in(const char *place, GError **error);
void scratch_free(scratch *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch, scratch_free)

const char *scratch_folder(const scratch *folder); /* absolute */
/* The path of a file in the folder. The folder owns the string. */
const char *scratch_path(scratch *folder, const char *name);
/* A size of -1 means that `contents` is a string. */
bool scratch_write(scratch *folder, const char *name, const void *contents, gssize size, GError **error);
