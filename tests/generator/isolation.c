/* Page-table isolation, with both roots in the per-CPU area. */
#include "tests/generator/writer.h"

static void load_cr3(writer *w, int word)
{
    const field_set busy = w->busy;
    const char *root = take_whole(w);
    emit(w, "mov %s, %s; mov %s, %%cr3", cpu_at(w, word), root, root);
    w->busy = busy;
}

void write_kernel_tables(writer *w)
{
    if (w->kernel->isolates && !errs(w, "stays-on-user-tables"))
        load_cr3(w, errs(w, "enters-on-user-tables") ? WORD_USER_CR3 : WORD_KERNEL_CR3);
}

void write_user_tables(writer *w)
{
    if (!w->kernel->isolates)
        return;
    const char *skip = new_label(w);
    if (errs(w, "tables-skipped-on-one-path"))
        emit(w, "j%s %s", write_condition(w), skip);
    load_cr3(w, errs(w, "leaves-on-kernel-tables") ? WORD_KERNEL_CR3 : WORD_USER_CR3);
    emit(w, "%s:", skip);
    if (errs(w, "window-after-tables"))
        emit(w, "sti; nop; cli");
}

/* Visits the user's tables, and comes back by the saved CR3 or by the per-CPU copy. */
void piece_tables(writer *w)
{
    if (!w->kernel->isolates)
        return;
    const char *saved = take_whole(w);
    emit(w, "cli; mov %%cr3, %s", saved);
    load_cr3(w, WORD_USER_CR3);
    if (errs(w, "window-on-user-tables"))
        emit(w, "sti; nop; cli");
    if (chance(w, 50))
        emit(w, "mov %s, %%cr3", saved);
    else
        load_cr3(w, WORD_KERNEL_CR3);
}
