/* Places in an image, and the reasons that name one, as a report shows them. */
#pragma once

#include "check/proof/goal.h"
#include "result/tree/node.h"

/* Sets address, location and, if `with_source` and the image has DWARF, file and line. */
void place_record(const check_target *target, node *element, uint64_t address, bool with_source);
/* Only the file and the line. */
void place_record_source(const check_target *target, node *element, uint64_t address);
/* The caller frees it. */
char *doubt_text(const check_target *target, const doubt *raised);
