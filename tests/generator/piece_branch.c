/* Pieces whose paths part and join again. */
#include "tests/generator/writer.h"

void piece_diamond(writer *w)
{
    const char *other = new_label(w), *join = new_label(w);
    emit(w, "j%s %s", write_condition(w), other);
    write_pieces(w, 2);
    emit(w, "jmp %s; %s:", join, other);
    write_pieces(w, 1);
    emit(w, "%s:", join);
}

void piece_loop(writer *w)
{
    const field_set kept = free_registers(w) & CALLEE_SAVED; /* so that the body may make calls */
    const field counter = pick_field(w, kept ? kept : free_registers(w));
    const char *count = sized(w, counter, 4), *again = new_label(w);
    w->busy |= FIELD_BIT(counter);
    if (chance(w, 50))
        emit(w, "mov $%u, %s", 1 + roll(w, 3), count);
    else
        emit(w, "mov %%gs:%d, %s; and $3, %s; inc %s", WORD_MODE, count, count, count);
    emit(w, "%s:", again);
    write_pieces(w, 2);
    if (errs(w, "late-pass-stores")) {
        const char *skip = new_label(w);
        emit(w, "cmp $3, %s; jne %s; incq %s; %s:", count, skip, plain_slot(w, any_slot(w)), skip);
    }
    emit(w, "dec %s; jnz %s", count, again);
}

typedef enum { COPY_WHOLE, COPY_BY_AND, COPY_BY_OR, COPY_KINDS } copy_kind;

static void fetch_bits(writer *w, field which, copy_kind kind, int mask, const char *into)
{
    const field_set busy = w->busy;
    emit(w, "mov %s, %s", slot_of(w, errs(w, "arm-copies-another") ? any_slot(w) : which), into);
    if (kind == COPY_BY_AND)
        emit(w, "and $%#x, %s", mask, into);
    else if (kind == COPY_BY_OR)
        emit(w, "or $~%#x, %s", mask, into);
    w->busy = busy;
}

/* A word of the frame, or some of its bits, comes back by one of two arms that look alike. */
void piece_choice(writer *w)
{
    static const int masks[] = {1, 0xffff, 0x100, 0xff00, 0x10100, 0x7fff0000};
    const field which = any_slot(w);
    const char *value = take_whole(w), *other = new_label(w), *join = new_label(w);
    const copy_kind kind = (copy_kind)roll(w, COPY_KINDS);
    const int mask = PICK(w, masks);
    emit(w, "j%s %s", write_condition(w), other);
    fetch_bits(w, which, kind, mask, value);
    emit(w, "jmp %s; %s:", join, other);
    fetch_bits(w, which, kind, mask, value);
    emit(w, "%s:", join);
    const char *slot = plain_slot(w, which);
    if (kind == COPY_WHOLE)
        emit(w, "mov %s, %s", value, slot);
    else if (kind == COPY_BY_AND)
        emit(w, "andq $~%#x, %s; or %s, %s", mask, slot, value, slot);
    else
        emit(w, "orq $%#x, %s; and %s, %s", mask, slot, value, slot);
}
