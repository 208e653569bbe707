/* The registers and bytes of a <run> or an <experiment>. */
#pragma once

#include "exec/isa/cpu.h"
#include "result/tree/node.h"
#include "smt/term/model.h"

/* An empty tree of bytes by address. */
GTree *run_bytes_new(void);
void run_record_memory(node *element, GTree *bytes);
/* `kind` is "register" or "expect". */
void run_record_word(node *element, const char *kind, const char *name, uint64_t value);
void run_record_registers(node *element, const char *kind, const term *cpu, model *values);
