/* What Frama-C wrote. It ends with status 0 whether or not it proved anything: judge.c decides that. */
#pragma once

typedef struct {
    const char *failure; /* why it did not run to its end, or NULL */
    const char *goals;   /* JSON */
    const char *table;   /* the properties, between tabs */
    const char *log;
} wp_output;
