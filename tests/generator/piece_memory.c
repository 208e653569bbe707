/* Pieces that store: into the frame and back, beside it, and beside the work flags. */
#include "tests/generator/writer.h"

void piece_undone(writer *w)
{
    const field which = any_slot(w);
    const char *first = slot_of(w, which);
    const char *second = slot_of(w, errs(w, "undone-elsewhere") ? any_slot(w) : which);
    write_undone(w, first, second);
}

typedef enum { STASH_BELOW_RSP, STASH_PER_CPU, STASH_GLOBAL } stash;

static const char *stash_at(writer *w, stash where, int offset)
{
    if (where == STASH_BELOW_RSP)
        return stack_at(w, offset - 48);
    return variable_at(w, where == STASH_PER_CPU, WORD_STASH + offset);
}

static void store_beside_stash(writer *w, stash where)
{
    const int bytes = 1 << roll(w, 4);
    int offset = chance(w, 50) ? 8 : -bytes;
    if (errs(w, "store-into-stash"))
        offset = (int)roll(w, 7 + (unsigned)bytes) + 1 - bytes;
    emit(w, "mov%c $0x55, %s", suffix((unsigned)bytes), stash_at(w, where, offset));
}

/* A word of the frame is put away, and fetched by another spelling. */
void piece_stash(writer *w)
{
    const field which = any_slot(w), carrier = take(w);
    const char *value = whole(w, carrier);
    const stash where = (stash)roll(w, 3);
    if (w->open && !errs(w, "stash-with-interrupts-on"))
        emit(w, "cli");
    emit(w, "mov %s, %s", plain_slot(w, which), value);
    emit(w, "mov %s, %s", value, stash_at(w, where, 0));
    if (chance(w, 50))
        store_beside_stash(w, where);
    if (errs(w, "stash-across-window"))
        emit(w, "sti; nop; cli");
    emit(w, "mov %s, %s", stash_at(w, where, 0), errs(w, "half-fetched") ? sized(w, carrier, 4) : value);
    emit(w, "mov %s, %s", value, slot_of(w, which));
}

/* Returns a register that holds an unknown number, no greater than the mask. */
static const char *unknown_index(writer *w, unsigned mask)
{
    const char *index = take_whole(w);
    const char *source = chance(w, 50) ? plain_slot(w, FIELD_RSI) : text(w, "%%gs:%d", WORD_MODE);
    emit(w, "mov %s, %s; and $%u, %s", source, index, mask, index);
    return index;
}

void piece_near_frame(writer *w)
{
    const unsigned bytes = 1U << roll(w, 4);
    if (chance(w, 50)) {
        const char *index = unknown_index(w, 3);
        const int first = errs(w, "index-into-frame") ? -3 : -4;
        emit(w, "mov%c $1, %d(%%rsp,%s,%u)", suffix(bytes), first * (int)bytes, index, bytes);
        return;
    }
    int offset = -(int)bytes;
    if (errs(w, "store-into-frame"))
        offset = chance(w, 30) ? offset + 1 : (int)roll(w, 8 * w->kernel->slots - 7);
    emit(w, "or%c $0x41, %s", suffix(bytes), stack_at(w, offset));
}

void piece_near_work(writer *w)
{
    const int word = w->sealed && errs(w, "raises-work") ? WORD_WORK : WORD_COUNTER;
    switch (roll(w, 5)) {
    case 0:
        emit(w, "orb $1, %s", cpu_at(w, word + 1));
        break;
    case 1:
        emit(w, "movq $-1, %s", cpu_at(w, word - 4));
        break;
    case 2:
        emit(w, "movb $1, %%gs:%d(%s)", word - 1, unknown_index(w, 1));
        break;
    case 3:
        emit(w, "bts %s, %%gs:%d", unknown_index(w, 7), word);
        break;
    default: {
        const char *one = take_whole(w), *other = take_whole(w);
        emit(w, "rdgsbase %s; lea %d(%s), %s; add $%d, %s", one, word, one, other, WORD_STASH, one);
        emit(w, "cmov%s %s, %s; orb $2, (%s)", write_condition(w), other, one, one);
    }
    }
}

void piece_wipe(writer *w)
{
    const char *again = new_label(w), *cursor = take_whole(w);
    const unsigned words = 1 + roll(w, 5);
    if (chance(w, 50)) {
        emit(w, "lea -%u(%%rsp), %s; %s:; movq $0, (%s)", 8 * words, cursor, again, cursor);
        emit(w, "add $8, %s; cmp %%rsp, %s", cursor, cursor);
        emit(w, "%s %s", errs(w, "wipes-too-far") ? "jbe" : "jb", again);
    } else {
        emit(w, "mov $-%u, %s; %s:; movq $0, (%%rsp,%s,8); inc %s", words, cursor, again, cursor, cursor);
        emit(w, "%s %s", errs(w, "wipes-too-far") ? "jle" : "jnz", again);
    }
}

void piece_put_user(writer *w)
{
    const char *pointer = take_whole(w), *high = take_whole(w), *refused = new_label(w);
    emit(w, "mov %s, %s; mov %s, %s", plain_slot(w, FIELD_RDI), pointer, pointer, high);
    if (!errs(w, "unchecked-pointer"))
        emit(w, "shr $46, %s; jnz %s", high, refused);
    emit(w, "movq $0, (%s); %s:", pointer, refused);
}

void piece_published_frame(writer *w)
{
    if (!w->published)
        return;
    const char *pointer = take_whole(w);
    const int offset = program_offset(w->kernel, any_slot(w));
    emit(w, "mov %%gs:%d, %s", WORD_FRAME, pointer);
    if (errs(w, "store-by-published-pointer"))
        emit(w, "btcq $62, %d(%s)", offset, pointer);
    else
        emit(w, "mov %d(%s), %s", offset, pointer, pointer);
}

void piece_result(writer *w)
{
    if (!w->handled)
        return;
    const field value = take(w);
    if (errs(w, "kernel-value-as-result"))
        write_kernel_value(w, value);
    else if (chance(w, 50))
        emit(w, "mov $-%u, %s", roll(w, 4096), whole(w, value));
    else
        emit(w, "lea 40(%%rsp), %s; sub %%rsp, %s", whole(w, value), whole(w, value));
    emit(w, "mov %s, %s", whole(w, value), slot_of(w, FIELD_RAX));
}
