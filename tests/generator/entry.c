/* The way in: the stack, the frame, the handler and the loop over pending work. */
#include "tests/generator/writer.h"

static const char *saved_value(writer *w, field which, const char *user_rsp)
{
    switch (which) {
    case FIELD_SS:
        return text(w, "$%#x", USER_SS);
    case FIELD_CS:
        return text(w, "$%#x", errs(w, "saves-32-bit-cs") ? USER_CS_32 : USER_CS);
    case FIELD_RSP:
        return user_rsp;
    case FIELD_RIP:
        return "%rcx";
    case FIELD_RFLAGS:
        return "%r11";
    default:
        return whole(w, errs(w, "saves-another") ? pick_field(w, 0xffff) : which);
    }
}

static void save_frame(writer *w, const char *user_rsp)
{
    const program *kernel = w->kernel;
    const unsigned moved = chance(w, 30) ? kernel->slots - 5 : 0;
    for (unsigned i = kernel->slots; i-- > moved;)
        emit(w, "pushq %s", saved_value(w, kernel->slot[i], user_rsp));
    if (moved)
        emit(w, "sub $%u, %%rsp", 8 * moved);
    for (unsigned i = 0; i < moved; i++)
        emit(w, "mov %s, %u(%%rsp)", saved_value(w, kernel->slot[i], user_rsp), 8 * i);
}

void write_entry(writer *w)
{
    const bool per_cpu = chance(w, 70), swaps_late = !per_cpu || errs(w, "swaps-late");
    const char *user_rsp = text(w, per_cpu ? "%%gs:%d" : "globals+%d(%%rip)", WORD_USER_RSP);
    emit(w, "syscall_entry:");
    if (!swaps_late)
        emit(w, "swapgs");
    emit(w, "mov %%rsp, %s", user_rsp);
    if (swaps_late)
        emit(w, "swapgs");
    if (errs(w, "enables-before-switch"))
        emit(w, "sti; nop");
    emit(w, "mov %s, %%rsp", chance(w, 75) ? text(w, "%%gs:%d", WORD_STACK) : "$stack_top");
    if (errs(w, "enables-before-saving"))
        emit(w, "sti; nop");
    if (chance(w, 20)) {
        const char *live = whole(w, pick_field(w, ALL_REGISTERS));
        write_undone(w, live, live);
    }
    save_frame(w, user_rsp);
    if (!(w->kernel->fmask & FLAG_MASK(FLAG_NT)) && !errs(w, "keeps-nt"))
        emit(w, "pushq $2; popfq");
    write_kernel_tables(w);
    w->published = chance(w, 40);
    if (w->published)
        emit(w, "mov %%rsp, %%gs:%d", WORD_FRAME);
}

/* Some programs answer call 0 without the handler, so that paths with different last calls join. */
void write_handler_call(writer *w)
{
    const char *answered = new_label(w);
    const bool has_short_cut = chance(w, 20);
    if (has_short_cut)
        emit(w, "cmpq $0, %s; je %s", plain_slot(w, FIELD_RAX), answered);
    emit(w, "mov %%rsp, %%rdi; call *globals+%d(%%rip)", WORD_HANDLER);
    emit(w, "mov %%rax, %s", plain_slot(w, FIELD_RAX));
    if (has_short_cut)
        emit(w, "%s:", answered);
    w->handled = w->open = true;
}

static void test_work(writer *w)
{
    const int mask = errs(w, "work-flag-untested") ? WORK_MASK >> 1 : WORK_MASK;
    const char *flags = cpu_at(w, WORD_WORK), *copy = take_whole(w);
    if (chance(w, 50))
        emit(w, "test%c $%#x, %s", suffix(2U << roll(w, 3)), mask, flags);
    else
        emit(w, "mov %s, %s; and $%#x, %s", flags, copy, mask, copy);
    w->busy = 0;
}

void write_work_loop(writer *w)
{
    const char *again = new_label(w), *done = new_label(w);
    const bool tests_first = errs(w, "work-test-before-cli");
    emit(w, "%s:", again);
    if (!tests_first)
        emit(w, "cli");
    test_work(w);
    emit(w, "jz %s; sti; mov %%rsp, %%rdi; call *globals+%d(%%rip)", done, WORD_HANDLER);
    write_pieces(w, 1);
    emit(w, "%s", errs(w, "work-not-tested-again") ? "cli" : text(w, "jmp %s", again));
    emit(w, "%s:", done);
    if (tests_first)
        emit(w, "cli");
    w->sealed = true;
}
