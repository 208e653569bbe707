/* One concrete run of a program, from SYSCALL to an exit. Of `check` it shares only the meaning of single
 * instructions. */
#pragma once

#include "exec/isa/step.h"
#include "tests/generator/binary.h"
#include "tests/generator/ram.h"
#include "tests/generator/report.h"

typedef struct {
    uint64_t word[FIELD_COUNT];
} words;

typedef struct {
    const program *kernel;
    const binary *linked;
    const report *said;
    term_store *store;
} setting;

enum { MOST_REFERENCES = 8 };

/* What the oracle is told. */
typedef struct {
    exit_kind exit; /* EXIT_KINDS if the run got lost, or left the assumptions */
    bool amd;
    words user; /* as SYSCALL left it */
    words live; /* at the exit; for IRET, the five words are those that it pops */
    uint64_t live_flags;
    /* The frame after the last summarised call, and after each entered call since: an entered callee's edits
     * may be meant, so an exit need only agree with one of them. None if no call was summarised. */
    words references[MOST_REFERENCES];
    unsigned reference_count;
    bool edited;             /* by a callee */
    bool knows_kernel;       /* the user was told a kernel address */
    uint64_t path;           /* a hash of the instructions run */
    obligation_set violated; /* on the way, or by the machine's state at the exit */
} observation;

typedef struct {
    const setting *given;
    observation seen;
    term cpu[CPU_COUNT];
    ram memory;
    /* Two sources of chance: twins share the first, and differ in the second. */
    uint64_t choices, secrets;
    uint64_t rip, user_gs, kernel_gs, user_cr3, stack, frame;
    uint64_t popped;         /* RSP at the last VERW, where every program has those five words */
    unsigned interrupt_rate; /* in 8ths */
    unsigned helper;         /* 1 + the number of the one that is running, or 0 */
    bool cleared;            /* VERW has run, and only the five words of IRET have been touched since */
    bool lost;
} run;

/* Runs with the same seed and different keys are twins: only the kernel's addresses and secrets differ. */
observation run_program(const setting *given, uint64_t seed, uint64_t key);

uint64_t run_get(const run *now, unsigned which);
void run_set(run *now, unsigned which, uint64_t value);
static inline bool is_canonical(uint64_t address)
{
    return address >> 47 == 0 || address >> 47 == 0x1ffff;
}

/* environment.c: the user, the handler and interrupts. */
#define HANDLER_ADDRESS UINT64_C(0xffffffffc0000000)
void environment_start(run *now);
void environment_handle(run *now);
/* Interrupts are on: one may come. */
void environment_open(run *now);
