/* What nmi-safe asks of a return to the interrupted code, and iret-fault of one to a fix-up. */
#pragma once

#include "check/obligations/violation.h"

/* It is made by the instruction that fits the entry. */
void nmi_safe_check_return(const violation_search *search);
/* Each is as the event found it, but that RIP is the fix-up if there is one. */
void nmi_safe_compare_registers(const violation_search *search);
