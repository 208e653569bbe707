/* Writes random kernels, and holds whatever `exitproof check` proves of each against concrete runs of it.
 * The status is 1 for a false proof, a crash, a right program that a run blames, or a vacuous comparison. */
#include "tests/generator/command.h"
#include "tests/generator/tally.h"

static struct {
    gint64 seed;
    char *fault;
    int count, runs, seconds;
    gboolean brief, keep_all;
} options = {.seed = 1, .count = 1, .runs = 300, .seconds = 10};

static const GOptionEntry OPTIONS[] = {
    {"seed", 0, 0, G_OPTION_ARG_INT64, &options.seed, "the first program's; the others follow it", "N"},
    {"count", 0, 0, G_OPTION_ARG_INT, &options.count, "how many programs", "N"},
    {"fault", 0, 0, G_OPTION_ARG_STRING, &options.fault, "skip programs without this fault", "NAME"},
    {"runs", 0, 0, G_OPTION_ARG_INT, &options.runs, "how many runs of each", "N"},
    {"seconds", 0, 0, G_OPTION_ARG_INT, &options.seconds, "processor time for one check", "N"},
    {"brief", 0, 0, G_OPTION_ARG_NONE, &options.brief, "neither shrink a program nor print a run", NULL},
    {"keep-all", 0, 0, G_OPTION_ARG_NONE, &options.keep_all, "keep false alarms and time-outs too", NULL},
    {0},
};

static bool is_failure(finding found)
{
    return found == FINDING_FALSE_PROOF || found == FINDING_BAD_ORACLE || found == FINDING_CRASH;
}

/* Builds and checks the program once more, in a folder of its own. */
static void keep(const test_setup *setup, uint32_t seed, const program *kernel)
{
    g_autofree char *folder = g_strdup_printf("%s/seed-%u", setup->folder, seed);
    if (g_mkdir_with_parents(folder, 0755) != 0)
        die("cannot make %s", folder);
    test_setup there = *setup;
    there.folder = folder;
    g_autofree experiment *again = experiment_new(&there, kernel, seed);
    if (!options.brief)
        finding_print_run(kernel, again);
    g_print("  kept in %s\n", folder);
}

static bool passes(const test_setup *setup, uint32_t seed, tally *all)
{
    g_autoptr(program) kernel = program_new(seed, 0);
    if (options.fault && !strstr(kernel->faults->str, options.fault))
        return true;
    g_autofree experiment *done = experiment_new(setup, kernel, seed);
    const finding found = finding_of(kernel, done);
    tally_add(all, kernel, done);
    if (found == FINDING_NONE)
        return true;
    finding_print(seed, kernel, done);
    if (is_failure(found) || options.keep_all) {
        g_autoptr(program) smallest = options.brief ? NULL : finding_shrink(setup, seed, kernel, done);
        keep(setup, seed, smallest ? smallest : kernel);
    }
    return !is_failure(found);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("EXITPROOF FOLDER");
    g_option_context_set_summary(context, "A program that fails is kept in FOLDER/seed-N, with its report.");
    g_option_context_add_main_entries(context, OPTIONS, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        die("%s", error->message);
    if (argc != 3 || options.count < 1 || options.runs < 1 || options.seconds < 1)
        die("%s", g_option_context_get_help(context, true, NULL));
    g_autofree char *exitproof = g_canonicalize_filename(argv[1], NULL);
    if (!g_file_test(exitproof, G_FILE_TEST_IS_EXECUTABLE) || g_mkdir_with_parents(argv[2], 0755) != 0)
        die("cannot run %s in %s", exitproof, argv[2]);

    const test_setup setup = {exitproof, argv[2], (unsigned)options.seconds, (unsigned)options.runs};
    tally all = {0};
    bool passed = true;
    for (int i = 0; i < options.count; i++)
        passed &= passes(&setup, (uint32_t)(options.seed + i), &all);
    tally_print(&all);
    return (!options.fault && tally_is_vacuous(&all)) || !passed;
}
