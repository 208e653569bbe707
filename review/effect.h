/* What one finding means for the review as a whole. */
#pragma once

#include "result/tree/node.h"

typedef enum { EFFECT_NONE, EFFECT_BETTER, EFFECT_UNKNOWN, EFFECT_WORSE } effect;

const char *effect_name(effect value);
/* Gives a child of <review> its `effect`, and worsens the review's verdict to suit. */
void effect_set(node *finding, effect value);
