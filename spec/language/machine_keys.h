/* The keys of [machine] that policies and profiles share. */
#pragma once

#include "base/ini.h"
#include "spec/x86/machine.h"

/* Reads `star`, `sysenter-cs` and `va-bits`; sets `*known` to false for any other key. */
bool machine_read_setting(machine_facts *facts, const ini_setting *setting, bool *known, GError **error);
