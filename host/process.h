/* Child processes. Nothing that a child starts outlives the call, or this process. Safe from any thread. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *const *argv;        /* NULL-terminated; argv[0] is looked up in PATH */
    const char *package;            /* the Debian package that has the program, for the error message */
    const char *folder;             /* the working directory, or NULL for ours */
    const char *const *environment; /* NAME=value on top of ours, or NAME to unset; NULL-terminated or NULL */
    const char *input;              /* standard input; NULL is empty */
    unsigned timeout_seconds;       /* then SIGKILL; 0 means no limit */
} process_request;

typedef struct {
    int status; /* the exit status, or 128 plus the signal that ended it */
    bool timed_out;
    char *output, *errors;
} process_result;

/* Fails only if the program could not be started: its status and a time-out are for the caller to judge.
 * Declare the result as `g_auto(process_result) result = {0};`. */
bool process_run(const process_request *request, process_result *result, GError **error);
void process_result_clear(process_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(process_result, process_result_clear)

/* The program's absolute path, which the caller frees, or an error that names it and its package. */
char *process_find(const char *program, const char *package, GError **error);
