/* What reports call the model's rules. */
#pragma once

#include "spec/x86/rule.h"

const char *rule_name(rule which); /* as "iret-live-nt" */
const char *delivery_rule_name(delivery_rule which);
