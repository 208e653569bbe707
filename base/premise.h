/* Something that a proof takes for granted, in the words that a report prints. */
#pragma once

typedef struct {
    const char *id, *text;
    const char *scope;  /* the code or the verdicts that rest on it */
    const char *reason; /* why it may be believed */
} premise;
