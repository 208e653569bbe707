/* Entries that the set-up code does not settle. They are only for a user to confirm, and are never run. */
#pragma once

#include "check/infer/setup_write.h"
#include "check/segment/target.h"

typedef struct {
    address_list plain, with_error_code, calls;
} guessed_stubs;

/* Code that leads to an IRETQ, is never called, and has its address taken. */
guessed_stubs setup_guess_stubs(const check_target *target, check_worker *worker, msr_write_list writes);
/* A hypervisor or a loader may load the IDT, so that the image has stubs and no LIDT. */
void setup_doubt_missing_idt(check_target *target, check_worker *worker, msr_write_list writes);
/* The function whose address goes into LSTAR together with bits that are not known, or else one that begins
 * as a SYSCALL entry does; or 0. */
uint64_t setup_guess_syscall(const check_target *target, check_worker *worker, msr_write_list writes);
