/* Counterexamples and witnesses, run on the emulators. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"

/* Gives each <counterexample> and <witness> under `report` one <replay emulator result [note]> for each
 * chosen emulator, in place of any that it had. `emulator_choice` is the value of --emulator; NULL chooses
 * both. Verdicts are left alone. Fails on a malformed element, or an emulator that is missing, crashes or
 * hangs. */
bool confirm_report(node *report, const char *emulator_choice, GError **error);
/* Did an emulator contradict anything at or below this element? */
bool confirm_contradicted(const node *root);
/* Fills an <emulation> with the count of the replays under `root`. It is refuted if one was contradicted. */
void confirm_summarise(const node *root, node *emulation);
