/* A concrete state in words: how it departs from an ordinary frame, and the exit from its reference. */
#pragma once

#include "result/tree/node.h"
#include "smt/term/model.h"
#include "spec/x86/return_pair.h"

/* Adds the <summary> and each <difference>. */
void difference_record(node *element, const machine *cpu, const return_pair *leaving, model *example);
/* Adds the <summary> of a state that an entry interrupts. */
void difference_record_entry(node *element, const frame *interrupted, bool from_kernel, model *example);
