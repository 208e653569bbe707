/* The two ways out. */
#include "tests/generator/writer.h"

static void give_up(writer *w, field which)
{
    if (errs(w, "clobber-not-cleared"))
        return;
    if (errs(w, "kernel-value-in-clobber"))
        write_kernel_value(w, which);
    else if (chance(w, 70))
        emit(w, "xor %s, %s", sized(w, which, 4), sized(w, which, 4));
    else
        emit(w, "mov %%rsp, %s; sub %%rsp, %s", whole(w, which), whole(w, which));
}

/* Leaves RSP at the five words that IRET pops. */
static void restore_registers(writer *w, field_set clobbers)
{
    const program *kernel = w->kernel;
    const unsigned count = kernel->slots - 5;
    const bool pops = chance(w, 60);
    for (unsigned i = 0; i < count; i++) {
        const field which = kernel->slot[i];
        const bool skipped = clobbers & FIELD_BIT(which) || (which != FIELD_RAX && errs(w, "not-restored"));
        if (pops)
            emit(w, "%s", skipped ? "add $8, %rsp" : text(w, "pop %s", whole(w, which)));
        else if (!skipped)
            emit(w, "mov %u(%%rsp), %s", 8 * i, whole(w, which));
    }
    if (!pops)
        emit(w, "add $%u, %%rsp", 8 * count);
    for (field each = 0; each < FIELD_RIP; each++) {
        if ((clobbers | (SCRATCH_REGISTERS & ~kernel->saved)) & FIELD_BIT(each))
            give_up(w, each);
    }
}

static void touch_live_register(writer *w)
{
    const char *live = whole(w, pick_field(w, ALL_REGISTERS));
    if (chance(w, 50)) {
        write_undone(w, live, live);
        return;
    }
    emit(w, "mov %s, -8(%%rsp); mov %%rsp, %s", live, live);
    if (errs(w, "window-over-popped-words"))
        emit(w, "sti; nop; cli");
    emit(w, "mov -8(%%rsp), %s", live);
}

static void swap_back(writer *w)
{
    if (!errs(w, "no-swap-back"))
        emit(w, "swapgs");
    if (errs(w, "access-after-swap"))
        emit(w, "incq %%gs:%d", WORD_COUNTER);
}

static void clear_buffers(writer *w)
{
    const bool is_partial = errs(w, "verw-on-one-path");
    const char *skip = new_label(w);
    if (is_partial)
        emit(w, "testb $1, globals+%d(%%rip); jz %s", WORD_MODE, skip);
    emit(w, "verw %s; %s:", errs(w, "verw-of-register") ? "%ax" : "selector(%rip)", skip);
    const int inside = 8 * (int)roll(w, 5), outside = chance(w, 50) ? -1 : 33;
    if (errs(w, "access-after-verw"))
        emit(w, "cmpq $0, %d(%%rsp)", outside);
    else if (chance(w, 30))
        emit(w, "cmpq $0, %d(%%rsp)", inside);
}

/* What both exits do before they swap GS back. */
static void write_epilogue(writer *w, field_set clobbers)
{
    write_pieces(w, 1);
    write_user_tables(w);
    restore_registers(w, clobbers);
    if (chance(w, 25))
        touch_live_register(w);
    if (w->kernel->clears_buffers)
        clear_buffers(w);
}

static void write_sysret(writer *w)
{
    write_epilogue(w, w->kernel->clobbers);
    if (chance(w, 25))
        emit(w, "mov (%%rsp), %%rcx; mov 16(%%rsp), %%r11");
    const bool swaps_first = chance(w, 40);
    if (swaps_first)
        swap_back(w);
    emit(w, "mov 24(%%rsp), %s", errs(w, "half-of-rsp") ? "%esp" : "%rsp");
    if (!swaps_first)
        swap_back(w);
    if (errs(w, "enables-before-sysret"))
        emit(w, "sti; nop");
    emit(w, "sysretq");
}

static void write_iret(writer *w)
{
    write_epilogue(w, errs(w, "iret-clobbers") ? w->kernel->clobbers : 0);
    swap_back(w);
    emit(w, "iretq");
}

void write_exits(writer *w)
{
    write_sysret(w);
    emit(w, "by_iret:");
    write_iret(w);
}
