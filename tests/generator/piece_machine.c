/* Pieces that touch IF, the other system flags, the stack pointer and the GS bases. */
#include "tests/generator/writer.h"

static void move_stack(writer *w)
{
    const unsigned size = 8 * w->kernel->slots;
    if (errs(w, "window-above-frame")) {
        const unsigned way = roll(w, 3);
        if (way == 0)
            emit(w, "add $%u, %%rsp", 8 + 8 * roll(w, 4));
        else if (way == 1)
            emit(w, "add $%u, %%rsp; and $-16, %%rsp", size);
        else
            emit(w, "mov %%gs:%d, %%rsp", WORD_STACK);
    } else if (errs(w, "window-on-user-stack")) {
        emit(w, "mov %s, %%rsp", plain_slot(w, FIELD_RSP));
    } else if (chance(w, 50)) {
        emit(w, "%s, %%rsp", chance(w, 50) ? "and $-16" : "sub $24");
    } else {
        emit(w, "mov %%gs:%d, %%rsp", WORD_IRQ_STACK);
    }
}

/* Lets interrupts in with RSP moved. */
void piece_window(writer *w)
{
    if (w->sealed && !errs(w, "window-after-work-test")) {
        emit(w, "sti; cli"); /* the shadow of STI covers the CLI */
        return;
    }
    const char *old = take_whole(w);
    emit(w, "cli; mov %%rsp, %s", old);
    move_stack(w);
    emit(w, "sti; nop; cli; mov %s, %%rsp", old);
}

void piece_flags(writer *w)
{
    static const flag harmful[] = {FLAG_IF, FLAG_NT, FLAG_TF};
    emit(w, "pushfq; cli");
    if (errs(w, "popf-sets-flag"))
        emit(w, "btsq $%u, (%%rsp)", PICK(w, harmful));
    else if (errs(w, "popf-of-users-flags"))
        emit(w, "pushq %d(%%rsp); popq (%%rsp)", 8 + program_offset(w->kernel, FIELD_RFLAGS));
    else if (chance(w, 50))
        emit(w, "xorb $1, (%%rsp)");
    emit(w, "popfq");
}

static void read_base_msr(writer *w, const char *into, bool users)
{
    emit(w, "mov $%#x, %%ecx; rdmsr; shl $32, %%rdx; lea (%%rdx,%%rax), %s", 0xc0000101 + users, into);
}

/* The user's base may be kept as a number, and only the kernel's may be followed. */
void piece_user_base(writer *w)
{
    const field_set for_msr = FIELD_BIT(FIELD_RAX) | FIELD_BIT(FIELD_RCX) | FIELD_BIT(FIELD_RDX);
    const bool by_msr = !(w->busy & for_msr) && chance(w, 50);
    const char *base = take_whole(w);
    if (by_msr)
        read_base_msr(w, base, true);
    else
        emit(w, "cli; swapgs; rdgsbase %s; swapgs", base);
    emit(w, "mov %s, %%gs:%d", base, WORD_COUNTER);
    if (!errs(w, "follows-user-base")) {
        if (by_msr)
            read_base_msr(w, base, false);
        else
            emit(w, "rdgsbase %s", base);
    }
    emit(w, "incq %d(%s)", WORD_COUNTER, base);
}

/* Swaps twice, on some paths or in each pass of a loop. */
void piece_swaps(writer *w)
{
    const char *label = new_label(w), *count = take_whole(w);
    const bool loops = chance(w, 40);
    if (w->open && !errs(w, "swaps-with-interrupts-on"))
        emit(w, "cli");
    if (loops)
        emit(w, "mov globals+%d, %s; and $3, %s; %s:", WORD_MODE, count, count, label);
    else
        emit(w, "j%s %s", write_condition(w), label);
    emit(w, "swapgs");
    if (errs(w, "access-between-swaps"))
        emit(w, "incq %s", cpu_at(w, WORD_COUNTER));
    if (!errs(w, "swaps-once"))
        emit(w, "swapgs");
    if (loops)
        emit(w, "dec %s; jns %s", count, label);
    else
        emit(w, "%s:", label);
}
