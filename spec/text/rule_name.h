/* What reports call the rules of the return instructions. */
#pragma once

#include "spec/x86/rule.h"

const char *rule_name(rule which); /* as "iret-live-nt" */
