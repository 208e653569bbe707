/* A private work tree for the commits of a series. It borrows the objects of the user's repository, and
 * writes nothing there, so nothing is left to undo however this process ends. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "host/process.h"

typedef struct {
    const char *id, *subject;
} commit;
typedef LIST(commit) commit_list;

typedef struct checkout checkout;

/* `repository` is any folder of the user's tree, or NULL for the current one. `range` is BASE..TIP. */
checkout *checkout_new(const char *repository, const char *range, GError **error);
void checkout_free(checkout *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(checkout, checkout_free)

/* The first one's parent, and then the commits of the range by their first parents, oldest first. */
commit_list checkout_commits(const checkout *own);
const char *checkout_folder(const checkout *own);
/* The absolute form of a path in the tree, which must not lead out of it. */
const char *checkout_path(checkout *own, const char *path, GError **error);
/* Removes `product`, so that the last build's cannot pass for this one's, and runs the shell command at the
 * commit. Other files that builds have made stay. The command's status is for the caller to judge. */
bool checkout_build(checkout *own, const commit *at, const char *command, const char *product,
                    process_result *result, GError **error);
