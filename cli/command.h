/* The commands, and the options that they are given. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"
#include "smt/solver/solver.h"

/* A pointer is NULL, and a number 0, where the option was not given. */
typedef struct {
    char **arguments; /* NULL-terminated */
    unsigned argument_count;
    char *xml, *html, *junit, *sarif, *summary;
    bool bisect, verbose, timings, help, version;
    solver_options solving;

    char *expression;
    bool replay;
    char *profile, *old_profile, *new_profile, *map, *old_map, *new_map;
    char *build, *repository, *tree_profile;
    char **entries;
    bool mutate;
    unsigned time_limit;
    uint64_t jobs, max_steps;
    char *linux_source, *config;
    bool no_cache;
    char *emulator;
    uint64_t cases, seed;
} options;

/* Each fills the <exitproof> element and gives it a verdict; cli/main.c prints it, writes the reports and
 * turns the verdict into the exit status. */
bool command_prove(const options *given, node *report, GError **error);
bool command_check(const options *given, node *report, GError **error);
bool command_review(const options *given, node *report, GError **error);
bool command_hooks(const options *given, node *report, GError **error);
bool command_replay(const options *given, node *report, GError **error);
bool command_report(const options *given, node *report, GError **error);

/* These print, and make no report. */
bool command_init(const options *given, GError **error);
bool command_explain(const options *given, GError **error);
