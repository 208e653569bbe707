/* Why each obligation is there: the hardware story, in a paragraph. */
#pragma once

#include "spec/x86/obligation.h"

const char *obligation_story(obligation which);
