/* The options that `check`, `review` and `init` share. */
#pragma once

#include "cli/command.h"
#include "result/check.h"

check_options command_check_options(const options *given);
/* True if no report will show witnesses or pictures. */
bool command_is_brief(const options *given);
