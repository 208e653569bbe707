/* What pieces are written with. No argument list holds two random choices, since C leaves their order open
 * and a seed must mean one program. */
#pragma once

#include "tests/generator/program.h"

typedef struct {
    const char *name;
    bool is_rare;
} fault_site;

typedef struct {
    program *kernel;
    GRand *random;
    GString *out, *helpers;
    GStringChunk *strings;
    unsigned labels;
    unsigned depth; /* of pieces and arms, which only some programs have */
    uint64_t omitted;
    uint32_t kinds; /* of piece: a program has only a few, so that a hard one spoils fewer proofs */
    bool obscures;  /* may spell an address in ways that do not fold */

    GArray *chances;     /* each fault_site so far */
    unsigned planted[2]; /* indices into `chances` */

    /* What holds between pieces, besides that RSP is at the frame and GS is the kernel's. */
    field_set busy;
    bool open;      /* interrupts may be on */
    bool sealed;    /* the work flags have been tested, so interrupts must stay off */
    bool guarded;   /* the guard has begun, so the frame must not change */
    bool handled;   /* the handler has been called */
    bool published; /* WORD_FRAME holds the frame's address */
} writer;

unsigned roll(writer *w, unsigned sides);
bool chance(writer *w, unsigned percent);
#define PICK(w, array) ((array)[roll(w, G_N_ELEMENTS(array))])
/* Whether to plant this fault here. A planted fault may happen to be harmless. */
bool errs(writer *w, const char *name);

/* Semicolons separate lines. */
void emit(writer *w, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *text(writer *w, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *new_label(writer *w);

unsigned pick_bit(writer *w, uint32_t among);
field pick_field(writer *w, field_set among);
field_set free_registers(const writer *w);
/* Reserves a register until the piece ends. */
field take(writer *w);
const char *sized(writer *w, field which, unsigned bytes);
const char *whole(writer *w, field which);
const char *take_whole(writer *w);
char suffix(unsigned bytes);

/* address.c: these return a memory operand, after emitting what it needs. Each takes one register at most,
 * and may change the flags and the word just below RSP. */
const char *plain_slot(writer *w, field which);
const char *stack_at(writer *w, int offset);
const char *slot_of(writer *w, field which);
const char *cpu_at(writer *w, int offset);
const char *global_at(writer *w, int offset);
const char *variable_at(writer *w, bool per_cpu, int offset);
/* A saved field, but not the result. */
field any_slot(writer *w);

/* junk.c */
void write_junk(writer *w);
/* Changes a 64-bit operand, and changes it back. */
void write_undone(writer *w, const char *first, const char *second);
/* Sets the flags from the user's data or the kernel's, and returns a condition code. */
const char *write_condition(writer *w);
/* Leaves something in the register that tells of the kernel. */
void write_kernel_value(writer *w, field into);

/* piece.c */
void choose_pieces(writer *w);
/* Up to `most` pieces. */
void write_pieces(writer *w, unsigned most);
void write_guard(writer *w);
void write_entry(writer *w);
void write_handler_call(writer *w);
void write_work_loop(writer *w);
void write_exits(writer *w);

/* isolation.c: these write nothing for a kernel without page-table isolation. */
void write_kernel_tables(writer *w);
void write_user_tables(writer *w);
void piece_tables(writer *w);

void piece_undone(writer *w);
void piece_stash(writer *w);
void piece_near_frame(writer *w);
void piece_near_work(writer *w);
void piece_wipe(writer *w);
void piece_put_user(writer *w);
void piece_published_frame(writer *w);
void piece_result(writer *w);
void piece_diamond(writer *w);
void piece_loop(writer *w);
void piece_choice(writer *w);
void piece_helper(writer *w);
void piece_window(writer *w);
void piece_flags(writer *w);
void piece_user_base(writer *w);
void piece_swaps(writer *w);
