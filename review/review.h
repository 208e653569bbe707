/* Two checked builds compared: what a change did to the exits. */
#pragma once

#include "review/build.h"

/* A new <review>, with both <image>s in it. It is refuted if something got worse, and unknown if that cannot
 * be told. The comparison has as long as the check of one image had. */
node *review_builds(const build *old, const build *new);
