#include "frama/wp/wp.h"

#include "frama/source/pattern.h"
#include "frama/wp/cache.h"
#include "host/process.h"
#include "host/scratch.h"

#include <string.h>

/* A limit in steps gives the same answer on a busy machine; the limits in seconds are a last resort. */
#define PROVER_STEPS "1000000"
enum { GOAL_SECONDS = 120, RUN_SECONDS = 1800, VERSION_SECONDS = 120 };

static const char *const OPTIONS[] = {
    "-machdep=gcc_x86_64",
    "-c11",
    "-kernel-warn-key=typing:implicit-function-declaration=abort,annot:missing-spec=abort",
    "-unspecified-access", /* warns of an object that is written and used between two sequence points */
    "-wp",
    "-wp-rte",
    "-wp-smoke-tests",
    "-wp-model=Typed+ref+nocast", /* the frame is a record, and no pointer may change its type */
    "-wp-split",                  /* WP settles masks one path at a time, where CVC4 cannot */
    "-wp-warn-key=pedantic-assigns=inactive",
    "-wp-no-warn-memory-model", /* the report lists its hypothesis, as valid-frame */
    "-wp-prover=cvc4",
    ("-wp-steps=" PROVER_STEPS),
    "-wp-par=2",
    "-wp-cache=none",
    "-wp-print", /* shows why a smoke test passed */
    "-wp-report-json=goals.json",
    NULL,
};

static const struct {
    const char *program, *option, *package;
    bool is_fetched; /* by scripts/fetch-frama-c */
} PROGRAMS[] = {
    {"frama-c", "-version", "frama-c-base", true},
    {"why3", "--version", "why3", true},
    {"cvc4", "--version", "cvc4", false},
    {"gcc", "-dumpfullversion", "gcc", false},
};

/* What scripts/fetch-frama-c has left comes before PATH, since its Frama-C works only with its Why3. */
static char *locate(const char *program)
{
    g_autofree char *fetched =
        g_build_filename(g_get_user_data_dir(), "exitproof/frama-c/bin", program, NULL);
    return g_file_test(fetched, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer(&fetched)
                                                           : g_find_program_in_path(program);
}

static bool require_programs(GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    bool is_packaged = true;
    for (size_t i = 0; i < G_N_ELEMENTS(PROGRAMS); i++) {
        g_autofree char *path = locate(PROGRAMS[i].program);
        if (path)
            continue;
        g_string_append_printf(missing, "%s%s is not installed: it is in Debian's package %s",
                               missing->len ? "; " : "", PROGRAMS[i].program, PROGRAMS[i].package);
        is_packaged &= !PROGRAMS[i].is_fetched;
    }
    return !missing->len ||
           fail(error, "%s%s", missing->str,
                is_packaged
                    ? ""
                    : ". Debian 13 has no Frama-C; there, run scripts/fetch-frama-c from exitproof's source");
}

/* No setting of the user's reaches the tools, and they write only into the folder. */
static bool run_in(scratch *folder, process_request request, process_result *result, GError **error)
{
    g_autofree char *home = g_strconcat("HOME=", scratch_folder(folder), NULL);
    g_autofree char *here = g_strconcat("PWD=", scratch_folder(folder), NULL);
    g_autofree char *temporary = g_strconcat("TMPDIR=", scratch_folder(folder), NULL);
    g_autofree char *why3 = g_strconcat("WHY3CONFIG=", scratch_path(folder, "why3.conf"), NULL);
    const char *const environment[] = {home,       here,  temporary,         why3,
                                       "LC_ALL=C", "CPP", "FRAMAC_WP_CACHE", NULL};
    g_autofree char *program = locate(request.argv[0]);
    g_auto(GStrv) argv = g_strdupv((char **)request.argv);
    if (program) {
        g_free(argv[0]);
        argv[0] = g_steal_pointer(&program);
    }
    request.argv = (const char *const *)argv;
    request.folder = scratch_folder(folder);
    request.environment = environment;
    return process_run(&request, result, error);
}

static const char *ask(arena *pool, scratch *folder, const char *const *argv, const char *package,
                       GError **error)
{
    const process_request request = {.argv = argv, .package = package, .timeout_seconds = VERSION_SECONDS};
    g_auto(process_result) result = {0};
    if (!run_in(folder, request, &result, error))
        return NULL;
    if (result.status == 0)
        return arena_printf(pool, "%s", result.output);
    fail(error, "`%s %s` ended with status %d; reinstall the package %s. %s", argv[0], argv[1], result.status,
         package, g_strstrip(result.errors));
    return NULL;
}

static const char *versions(arena *pool, scratch *folder, GError **error)
{
    const char *all = "";
    for (size_t i = 0; i < G_N_ELEMENTS(PROGRAMS); i++) {
        const char *const argv[] = {PROGRAMS[i].program, PROGRAMS[i].option, NULL};
        const char *printed = ask(pool, folder, argv, PROGRAMS[i].package, error);
        if (!printed)
            return NULL;
        all = arena_printf(pool, "%s%s%s %s", all, i > 0 ? ", " : "", argv[0],
                           pattern_replace(pool, "^[^\\n]*version |\\s*\\n.*", printed, ""));
    }
    return all;
}

const wp_tools *wp_find_tools(arena *pool, wp_options options, GError **error)
{
    g_autoptr(scratch) folder = require_programs(error) ? scratch_new(error) : NULL;
    wp_tools *tools = ARENA_NEW(pool, wp_tools, 1);
    tools->options = options;
    tools->versions = folder ? versions(pool, folder, error) : NULL;
    if (!tools->versions ||
        !ask(pool, folder, (const char *const[]){"why3", "config", "detect", NULL}, "why3", error))
        return NULL;
    tools->configuration = source_load(pool, scratch_path(folder, "why3.conf"), error);
    if (!tools->configuration)
        return NULL;
    if (strstr(tools->configuration, "\"CVC4\""))
        return tools;
    fail(error, "Why3 does not recognise the cvc4 on PATH; install the package cvc4 (found: %s)",
         tools->versions);
    return NULL;
}

static char **command_line(const wp_tools *tools, const unit *part)
{
    const unsigned seconds = tools->options.timeout_seconds ? tools->options.timeout_seconds : GOAL_SECONDS;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "frama-c", "unit.c", arena_printf(part->pool, "-wp-timeout=%u", seconds),
                            arena_printf(part->pool, "-wp-smoke-timeout=%u", seconds), NULL);
    for (const char *const *option = OPTIONS; *option; option++)
        g_strv_builder_add(words, *option);
    if (part->code->plan->wraps)
        g_strv_builder_add(words, "-no-warn-signed-overflow");
    if (*part->inlined)
        g_strv_builder_add_many(words, "-inline-calls", part->inlined, "-remove-inlined", part->inlined,
                                NULL);
    g_strv_builder_add_many(words, "-then", "-report-csv=table.tsv", NULL);
    return g_strv_builder_end(words);
}

static bool run_afresh(const wp_tools *tools, const unit *part, char **argv, wp_output *output,
                       GError **error)
{
    const process_request request = {
        .argv = (const char *const *)argv, .package = "frama-c-base", .timeout_seconds = RUN_SECONDS};
    g_autoptr(scratch) folder = scratch_new(error);
    g_auto(process_result) result = {0};
    if (!folder || !scratch_write(folder, "why3.conf", tools->configuration, -1, error) ||
        !scratch_write(folder, "unit.c", part->text, -1, error) || !run_in(folder, request, &result, error))
        return false;
    /* The goals' formulas are long, and quote the code. */
    output->log = pattern_replace(part->pool, "(?m)^-{20,}\\n\\nGoal .*?(?=^Prover |^\\[)",
                                  arena_printf(part->pool, "%s%s", result.output, result.errors), "");
    output->goals = source_load(part->pool, scratch_path(folder, "goals.json"), NULL);
    output->table = source_load(part->pool, scratch_path(folder, "table.tsv"), NULL);
    if (result.timed_out)
        output->failure = arena_printf(part->pool, "Frama-C did not finish in %d seconds", RUN_SECONDS);
    else if (result.status != 0 || !output->goals || !output->table)
        output->failure =
            arena_printf(part->pool, "Frama-C gave no results, and ended with status %d", result.status);
    return true;
}

const char *wp_mishap(const wp_output *output)
{
    return pattern_find("(?m)^Prover [^\\n]* returns (?!Valid|Unknown|Stepout|Step limit)", output->log);
}

bool wp_run(const wp_tools *tools, const unit *part, wp_output *output, GError **error)
{
    g_auto(GStrv) argv = command_line(tools, part);
    g_autofree char *command = g_strjoinv(" ", argv);
    const char *key = arena_printf(part->pool, "%s\n%s\n%s\n%s", tools->versions, tools->configuration,
                                   command, part->text);
    *output = (wp_output){0};
    if (!tools->options.no_cache && cache_fetch(part->pool, key, output))
        return true;
    if (!run_afresh(tools, part, argv, output, error))
        return false;
    if (!tools->options.no_cache && !output->failure && !wp_mishap(output))
        cache_store(key, output);
    return true;
}
