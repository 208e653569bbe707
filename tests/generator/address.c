/* Many spellings of one address. */
#include "tests/generator/writer.h"

const char *plain_slot(writer *w, field which)
{
    return text(w, "%d(%%rsp)", program_offset(w->kernel, which));
}

field any_slot(writer *w)
{
    return pick_field(w, w->kernel->saved & ~FIELD_BIT(FIELD_RAX));
}

static void copy_rsp(writer *w, const char *copy)
{
    /* The first two are plain to `check`; the others must be reasoned about, and often cost the proof. */
    switch (roll(w, 2 + (w->obscures ? 4U - w->open * 2 : 0))) {
    case 0:
        emit(w, "push %%rsp; pop %s", copy);
        break;
    case 3:
        emit(w, "mov %%rsp, %s; neg %s; not %s; inc %s", copy, copy, copy, copy);
        break;
    case 2:
        emit(w, "mov %%rsp, %s; rol $17, %s; ror $17, %s", copy, copy, copy);
        break;
    case 5:
        emit(w, "mov %%rsp, %%gs:%d; mov %%gs:%d, %s", WORD_POINTER, WORD_POINTER, copy);
        break;
    case 4:
        emit(w, "mov %%gs:%d, %s; add %%rsp, %s; sub %%gs:%d, %s", WORD_MODE, copy, copy, WORD_MODE, copy);
        break;
    default:
        emit(w, "mov %%rsp, %s", copy);
    }
}

const char *stack_at(writer *w, int offset)
{
    if (chance(w, 50))
        return text(w, "%d(%%rsp)", offset);
    const char *other = take_whole(w);
    const int step = (int)roll(w, 9) - 4;
    switch (roll(w, 3)) {
    case 0:
        emit(w, "lea %d(%%rsp), %s", 12 * step, other);
        return text(w, "%d(%s)", offset - 12 * step, other);
    case 1:
        emit(w, "mov $%d, %s", step, other);
        return text(w, "%d(%%rsp,%s,8)", offset - 8 * step, other);
    default:
        copy_rsp(w, other);
        return text(w, "%d(%s)", offset, other);
    }
}

const char *slot_of(writer *w, field which)
{
    return stack_at(w, program_offset(w->kernel, which));
}

const char *cpu_at(writer *w, int offset)
{
    if (chance(w, 50))
        return text(w, "%%gs:%d", offset);
    const char *other = take_whole(w);
    if (chance(w, 60)) {
        emit(w, "rdgsbase %s", other);
        return text(w, "%d(%s)", offset, other);
    }
    emit(w, "mov $%d, %s", offset - 8, other);
    return text(w, "%%gs:8(%s)", other);
}

const char *global_at(writer *w, int offset)
{
    if (chance(w, 70))
        return text(w, "globals+%d%s", offset, chance(w, 50) ? "(%rip)" : "");
    const char *other = take_whole(w);
    emit(w, "lea globals(%%rip), %s", other);
    return text(w, "%d(%s)", offset, other);
}

const char *variable_at(writer *w, bool per_cpu, int offset)
{
    return per_cpu ? cpu_at(w, offset) : global_at(w, offset);
}
