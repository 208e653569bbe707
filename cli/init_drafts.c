#include "cli/init_drafts.h"

#include "check/infer/setup.h"
#include "check/segment/target_read.h"
#include "cli/init_round.h"
#include "host/scratch.h"
#include "result/check.h"

enum { ROUND_LIMIT = 6 };

/* The text with each draft switched on: from the heading of a section to the next empty line. */
static char *adopted(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    GString *result = g_string_new(NULL);
    bool is_draft = false;
    for (char **line = lines; *line; line++) {
        is_draft = **line && (is_draft || g_str_has_prefix(*line, "# ["));
        g_string_append_printf(result, "%s\n", *line + (is_draft ? 2 : 0));
    }
    return g_string_free(result, false);
}

typedef enum { ROUND_FAILED, ROUND_LAST, ROUND_FOUND_MORE } round_result;

/* The profile may be NULL. */
static round_result run_round(drafting work, const char *profile_path)
{
    const check_target *read = work.target;
    g_autoptr(arena) pool = arena_new();
    g_autoptr(node) checked = node_new("image");
    check_options options = *read->options;
    options.profile_path = profile_path;
    check_target *target = target_new(pool, read->kernel, &options, NULL);
    if (!target)
        return ROUND_FAILED;
    target->tables = read->tables;
    g_autoptr(check_worker) worker = worker_new(target);
    worker->references = work.worker->references;
    if (!setup_complete(target, worker, NULL) || !check_run(target, NULL, checked, NULL) ||
        solver_out_of_time(worker->prover))
        return ROUND_FAILED;
    work = (drafting){work.text, work.drafted, target, worker, checked, false};
    draft_claims(&work);
    draft_exits(&work);
    if (!work.changes_paths)
        draft_omissions(&work);
    return work.changes_paths ? ROUND_FOUND_MORE : ROUND_LAST;
}

void init_draft_sections(GString *text, const check_target *read, check_worker *reader)
{
    g_autoptr(GHashTable) drafted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(scratch) folder = scratch_new(NULL);
    const drafting work = {text, drafted, read, reader, NULL, false};
    round_result result = ROUND_FOUND_MORE;
    for (unsigned round = 0; round < ROUND_LIMIT && result == ROUND_FOUND_MORE; round++) {
        g_autofree char *so_far = adopted(text->str);
        result = folder && scratch_write(folder, "profile", so_far, -1, NULL)
                     ? run_round(work, scratch_path(folder, "profile"))
                     : ROUND_FAILED;
        /* The first lines may have names that are yet to be filled in. */
        if (!round && result == ROUND_FAILED)
            run_round(work, NULL);
    }
}
