/* Choosing pieces. Each leaves the frame, RSP, GS and the busy registers as it found them, unless it errs. */
#include "tests/generator/writer.h"

enum { MOST_DEPTH = 3, REGISTERS_NEEDED = 5 };

static void (*const PIECES[])(writer *) = {
    write_junk,      piece_undone,  piece_stash,     piece_stash,           piece_near_frame,
    piece_near_work, piece_wipe,    piece_put_user,  piece_published_frame, piece_result,
    piece_diamond,   piece_diamond, piece_loop,      piece_choice,          piece_choice,
    piece_helper,    piece_helper,  piece_helper,    piece_window,          piece_flags,
    piece_user_base, piece_swaps,   piece_near_work, piece_tables,          piece_tables,
};

void choose_pieces(writer *w)
{
    G_STATIC_ASSERT(G_N_ELEMENTS(PIECES) <= 32);
    for (unsigned left = 2 + roll(w, 5); left > 0; left--)
        w->kinds |= 1U << roll(w, G_N_ELEMENTS(PIECES));
}

/* An omitted piece is written all the same, so that the random choices after it stay as they were. */
static void write_piece(writer *w)
{
    GString *const parts[] = {w->out, w->helpers, w->kernel->faults};
    const size_t lengths[] = {parts[0]->len, parts[1]->len, parts[2]->len};
    const unsigned number = w->kernel->pieces++;
    const field_set busy = w->busy;
    w->depth++;
    PIECES[pick_bit(w, w->kinds)](w);
    w->depth--;
    w->busy = busy;
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && number < OMITTABLE_PIECES && w->omitted >> number & 1; i++)
        g_string_truncate(parts[i], lengths[i]);
}

void write_pieces(writer *w, unsigned most)
{
    if (w->depth == MOST_DEPTH || __builtin_popcount(free_registers(w)) < REGISTERS_NEEDED)
        return;
    for (unsigned left = roll(w, most + 1); left > 0; left--)
        write_piece(w);
}
