/* The lines in which two tools print a machine's tables: as they are inferred, and as a booted kernel has
 * them. */
#pragma once

#include "image/image.h"
#include "spec/x86/gate.h"

void print_gate(const image *kernel, unsigned vector, gate through);
/* Number 0 is RSP0, and the others are ISTs. Nothing is printed for a top of 0. */
void print_stack(unsigned number, uint64_t top);
void print_msr(const image *kernel, uint32_t index, uint64_t value);
