#include "exec/memory/vector.h"

#include "exec/memory/home.h"
#include "exec/memory/memory.h"

static const char LOST[] = "this goes wrong only if a vector register has lost its value, and those are not "
                           "followed through calls, interrupts, restores or arithmetic";

static term address_of(address_space *space, unsigned word)
{
    if (!space->vectors)
        space->vectors = term_variable(space->store, 64, "vectors", 0);
    return term_with(OP_ADD, space->vectors, UINT64_C(8) * word);
}

/* A register that the code never sets may truly hold anything. */
term vector_read(address_space *space, state *now, unsigned word)
{
    term value = memory_load(space, now, address_of(space, word), 8);
    if (space->vectors_set >> word & 1)
        space_note_slack(space, term_and(now->path, taint_when(space->sources, value, TAINT_VECTOR)), LOST);
    return value;
}

void vector_write(address_space *space, state *now, unsigned word, term value)
{
    term address = address_of(space, word);
    space->vectors_set |= UINT64_C(1) << word;
    memory_store(space, now, address, value ? value : home_unknown_word(space, place_of(space, address)));
}

void vectors_forget(address_space *space, state *now)
{
    for (unsigned i = 0; space->vectors && i < now->cell_count; i++) {
        if (now->cells[i].at.where->base != space->vectors)
            continue;
        state_own_cells(space, now);
        now->cells[i].value = home_unknown_word(space, now->cells[i].at);
    }
}
