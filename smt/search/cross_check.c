#include "smt/search/cross_check.h"

#include "base/sha256.h"
#include "host/process.h"
#include "smt/search/smtlib.h"

#include <errno.h>
#include <unistd.h>

static const char SECOND_SOLVER[] = "cvc5";
static const char *const STATUSES[] = {
    [ANSWER_UNSATISFIABLE] = "unsat", [ANSWER_SATISFIABLE] = "sat", [ANSWER_UNKNOWN] = "unknown"};

bool cross_check_prepare(const solver_options *options, GError **error)
{
    if (options->cross_check) {
        g_autofree char *path = process_find(SECOND_SOLVER, SECOND_SOLVER, error);
        if (!path)
            return false;
    }
    const char *folder = options->smt2_folder;
    if (folder && (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK | X_OK) != 0))
        return fail(error, "%s: cannot save queries there: %s", folder, g_strerror(errno));
    return true;
}

/* Named by its content: the same in every run, whichever thread asks, and once however often it is asked. */
static bool save(const char *folder, const char *script, answer by_z3, GError **error)
{
    g_autofree char *digest = sha256_of_text(script);
    g_autofree char *path = g_strdup_printf("%s/%.24s.smt2", folder, digest);
    g_autofree char *text = g_strdup_printf("(set-info :status %s)\n%s", STATUSES[by_z3], script);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static bool confirm(const char *script, answer by_z3, unsigned timeout_seconds, GError **error)
{
    const process_request request = {
        .argv = (const char *const[]){SECOND_SOLVER, "--lang=smt2", "--bitblast=eager", NULL},
        .package = SECOND_SOLVER,
        .input = script,
        .timeout_seconds = timeout_seconds,
    };
    g_auto(process_result) result = {0};
    if (!process_run(&request, &result, error))
        return false;
    if (result.timed_out)
        return fail(error, "cvc5 gave no answer in %u s; --timeout raises the limit", timeout_seconds);
    const char *said = g_strstrip(result.output);
    if (result.status != 0)
        return fail(error, "cvc5 failed with status %d: %.200s", result.status,
                    *said ? said : g_strstrip(result.errors));
    if (strcmp(said, STATUSES[by_z3]) != 0)
        return fail(error, "the solvers disagree: Z3 says %s, and cvc5 says %.200s", STATUSES[by_z3],
                    *said ? said : "nothing");
    return true;
}

bool cross_check(const solver_options *options, term formula, answer by_z3, GError **error)
{
    if (!options->smt2_folder && !options->cross_check)
        return true;
    g_autofree char *script = smtlib_script(formula);
    if (options->smt2_folder && !save(options->smt2_folder, script, by_z3, error))
        return false;
    return !options->cross_check || by_z3 == ANSWER_UNKNOWN ||
           confirm(script, by_z3, options->timeout_seconds, error);
}
