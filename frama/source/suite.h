/* What is proved of a body of code, and where to look for it. Every list ends at its first NULL. */
#pragma once

#include <stdbool.h>

enum { SUITE_LIST_LIMIT = 8 };

typedef struct {
    const char *name;
    const char
        *claims[SUITE_LIST_LIMIT]; /* the labels of the `ensures` clauses that must be among its goals */
} proved_function;

typedef struct {
    const char *id, *text;
} side_condition;

/* Holds of a tree that has a definition of the function which matches the pattern. */
typedef struct {
    const char *function, *pattern;
} probe;

/* One run of Frama-C. */
typedef struct {
    proved_function
        functions[SUITE_LIST_LIMIT]; /* the subject, then the callees with contracts of their own */
    probe when;            /* chooses among adjacent proofs of the same thing; the last of them has none */
    const char *needs;     /* the functions are not compiled if a .config leaves this symbol out; or NULL */
    const char *policy;    /* a shipped policy, for EXITPROOF_SOUND and EXITPROOF_ADMITS */
    const char *constants; /* a model file that is expanded with the code's own macros */
    const char *contracts[SUITE_LIST_LIMIT];
    const char *watch; /* a trusted callee whose definition matches this pattern is not trusted */
    const char *note;  /* what a reader might wrongly take to be proved, or NULL */
    const side_condition *conditions[SUITE_LIST_LIMIT];
} proof;

/* The code may define a macro that the model replaces only in a way that the model was written for. */
typedef struct {
    const char *name;
    const char *pattern; /* of the definition, without white space */
} pinned_definition;

typedef struct {
    const char *name;  /* also its folder in frama/model/ */
    const char *types; /* a model file that precedes the code's own types, or NULL */
    const char *const *headers, *const *sources;   /* where they exist; headers in the order of inclusion */
    const char *const *defined, *const *undefined; /* the only symbols that may choose between branches */
    /* If not NULL, the files are all there is. They may include only these, and the first is their own
     * header. */
    const char *const *includes;
    const pinned_definition *pins;
    const side_condition *const *conditions;
    const proof *proofs;
    bool configurable; /* a .config may say how it is built */
    bool wraps;        /* it is compiled so that signed overflow is defined */
} suite;

extern const suite OWN_SUITE, LINUX_SUITE;
extern const side_condition LOCAL_WORK, NO_PROGRESS, VALID_FRAME, USUAL_CONFIGURATION, GIVEN_CONFIGURATION;
