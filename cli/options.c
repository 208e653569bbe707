#include "cli/options.h"

#include <limits.h>

const command_entry COMMANDS[COMMAND_COUNT] = {
    [COMMAND_PROVE] = {"prove", "POLICY... | -e EXPRESSION",
                       "prove a rule for using SYSRET, and that each clause is needed", 0, UINT_MAX},
    [COMMAND_CHECK] = {"check", "IMAGE...", "prove a kernel's returns to user mode from its machine code", 1,
                       UINT_MAX},
    [COMMAND_REVIEW] = {"review", "OLD NEW | BASE..TIP IMAGE --build COMMAND",
                        "show what a change, or each commit of a series, did to entries and exits", 2, 2},
    [COMMAND_HOOKS] = {"hooks", "[FOLDER]", "prove the C exit hooks, or a copy of them, with Frama-C", 0, 1},
    [COMMAND_REPLAY] = {"replay", "[REPORT.xml]",
                        "run boundary cases, or a report's counterexamples, on emulators", 0, 1},
    [COMMAND_REPORT] = {"report", "REPORT.xml", "show a saved report, or convert it", 1, 1},
    [COMMAND_INIT] = {"init", "IMAGE", "print a first profile for a kernel", 1, 1},
    [COMMAND_EXPLAIN] = {"explain", "[OBLIGATION]", "say what an obligation means and why it matters", 0, 1},
};

enum {
    PROVE = 1U << COMMAND_PROVE,
    CHECK = 1U << COMMAND_CHECK,
    REVIEW = 1U << COMMAND_REVIEW,
    HOOKS = 1U << COMMAND_HOOKS,
    REPLAY = 1U << COMMAND_REPLAY,
    REPORT = 1U << COMMAND_REPORT,
    INIT = 1U << COMMAND_INIT,
    IMAGES = CHECK | REVIEW | INIT,
    SOLVING = PROVE | CHECK | REVIEW,
    WORKING = SOLVING | HOOKS | REPLAY,
    REPORTING = WORKING | REPORT,
    EVERY = (1U << COMMAND_COUNT) - 1
};

#define FIELD(name) offsetof(options, name)

const option_entry OPTIONS[] = {
    {"expression", 'e', VALUE_TEXT, FIELD(expression), PROVE, "EXPRESSION",
     "prove this condition as a policy"},
    {"profile", 0, VALUE_INPUT, FIELD(profile), IMAGES, "FILE", "what the image cannot say for itself"},
    {"old-profile", 0, VALUE_INPUT, FIELD(old_profile), REVIEW, "FILE", "the profile for OLD alone"},
    {"new-profile", 0, VALUE_INPUT, FIELD(new_profile), REVIEW, "FILE", "the profile for NEW alone"},
    {"map", 0, VALUE_INPUT, FIELD(map), CHECK | INIT, "FILE",
     "take symbols from this System.map, Xen map or kallsyms"},
    {"old-map", 0, VALUE_INPUT, FIELD(old_map), REVIEW, "FILE", "the map for OLD"},
    {"new-map", 0, VALUE_INPUT, FIELD(new_map), REVIEW, "FILE", "the map for NEW"},
    {"build", 0, VALUE_TEXT, FIELD(build), REVIEW, "COMMAND", "make IMAGE at each commit, in a private tree"},
    {"repository", 'C', VALUE_FOLDER, FIELD(repository), REVIEW, "DIR",
     "the git tree, if not the current one"},
    {"tree-profile", 0, VALUE_TEXT, FIELD(tree_profile), REVIEW, "PATH",
     "use each commit's own profile, at this path"},
    {"entry", 0, VALUE_LIST, FIELD(entries), IMAGES, "SYMBOL", "start at this entry point; may be repeated"},
    {"replay", 0, VALUE_NONE, FIELD(replay), SOLVING, NULL, "run each counterexample on the emulators"},
    {"mutate", 0, VALUE_NONE, FIELD(mutate), CHECK, NULL,
     "plant faults in entries and exits; count those caught"},
    {"linux", 0, VALUE_FOLDER, FIELD(linux_source), HOOKS, "SOURCE_DIR",
     "prove the hooks in this Linux tree"},
    {"config", 0, VALUE_INPUT, FIELD(config), HOOKS, "FILE", "the kernel's .config, if not the tree's own"},
    {"no-cache", 0, VALUE_NONE, FIELD(no_cache), HOOKS, NULL, "prove every goal afresh"},
    {"emulator", 0, VALUE_CHOICE, FIELD(emulator), SOLVING | REPLAY, "bochs|qemu", "use only this emulator"},
    {"cases", 0, VALUE_COUNT, FIELD(cases), REPLAY, "N", "run N returns and N entries"},
    {"seed", 0, VALUE_NUMBER, FIELD(seed), CHECK | REPLAY, "N", "seed the random choices"},
    {"jobs", 'j', VALUE_COUNT, FIELD(jobs), WORKING & ~PROVE, "N", "do this many things at once"},
    {"max-steps", 0, VALUE_COUNT, FIELD(max_steps), IMAGES, "N",
     "give up on an entry after N instructions (200000)"},
    {"time-limit", 0, VALUE_SECONDS, FIELD(time_limit), IMAGES, "SECONDS",
     "give up on an image after this long (60)"},
    {"timeout", 0, VALUE_SECONDS, FIELD(solving.timeout_seconds), WORKING, "SECONDS",
     "give up on a query after this long (20; a goal of hooks 120, an emulator 60)"},
    {"smt2", 0, VALUE_FOLDER, FIELD(solving.smt2_folder), SOLVING, "DIR", "save each query as SMT-LIB"},
    {"cross-check", 0, VALUE_NONE, FIELD(solving.cross_check), SOLVING, NULL,
     "have cvc5 decide each query again"},
    {"xml", 0, VALUE_OUTPUT, FIELD(xml), REPORTING, "FILE", "write the whole result as XML"},
    {"html", 0, VALUE_OUTPUT, FIELD(html), REPORTING, "FILE", "write a self-contained web page"},
    {"junit", 0, VALUE_OUTPUT, FIELD(junit), REPORTING, "FILE", "write JUnit XML"},
    {"sarif", 0, VALUE_OUTPUT, FIELD(sarif), REPORTING, "FILE", "write SARIF 2.1.0"},
    {"summary", 0, VALUE_OUTPUT, FIELD(summary), REVIEW | REPORT, "FILE",
     "write a review as a few lines for a mail"},
    {"bisect", 0, VALUE_NONE, FIELD(bisect), REPORTING, NULL, "end with status 125 in place of 2 and 3"},
    {"timings", 0, VALUE_NONE, FIELD(timings), WORKING, NULL, "record how long the work took"},
    {"verbose", 'v', VALUE_NONE, FIELD(verbose), REPORTING, NULL, "print listings and assumptions in full"},
    {"help", 'h', VALUE_NONE, FIELD(help), EVERY, NULL, "print the command's options"},
    {"version", 0, VALUE_NONE, FIELD(version), EVERY, NULL, "print the versions of exitproof and Z3"},
    {0},
};

bool option_applies(const option_entry *entry, command which)
{
    return entry->commands >> which & 1;
}

char *option_synopsis(const option_entry *entry)
{
    GString *synopsis = g_string_new(NULL);
    if (entry->letter)
        g_string_append_printf(synopsis, "-%c, ", entry->letter);
    g_string_append_printf(synopsis, "--%s", entry->name);
    if (entry->placeholder)
        g_string_append_printf(synopsis, " %s", entry->placeholder);
    return g_string_free(synopsis, FALSE);
}
