/* Arithmetic: on dead registers, done and undone, for a branch, and on the kernel's addresses. */
#include "tests/generator/writer.h"

static const char *any_source(writer *w)
{
    switch (roll(w, 4)) {
    case 0:
        return plain_slot(w, any_slot(w));
    case 1:
        return text(w, "%%gs:%d", chance(w, 50) ? WORD_SECRET : WORD_MODE);
    default:
        return text(w, "$%d", (int)roll(w, 200) - 100);
    }
}

void write_junk(writer *w)
{
    static const char *const binary[] = {"mov", "add", "sub", "and", "or", "xor", "adc", "cmp"};
    static const char *const unary[] = {"neg", "not", "inc", "shr $3,", "sar $7,", "shl $5,", "rol $1,"};
    for (unsigned left = 1 + roll(w, 3); left > 0; left--) {
        const unsigned bytes = chance(w, 60) ? 8 : 1U << roll(w, 3);
        const char *to = sized(w, pick_field(w, free_registers(w)), bytes);
        const char *from = chance(w, 70) ? any_source(w) : sized(w, pick_field(w, 0xffff), bytes);
        if (chance(w, 70))
            emit(w, "%s %s, %s", PICK(w, binary), from, to);
        else
            emit(w, "%s %s", PICK(w, unary), to);
    }
}

void write_undone(writer *w, const char *first, const char *second)
{
    static const struct {
        const char *change, *undo, *botch;
    } pairs[] = {
        {"xorq $0x100,", "xorq $0x100,", "andq $~0x100,"},
        {"addq $0x7f,", "subq $0x7f,", "subq $0x7e,"},
        {"notq", "notq", "negq"},
        {"negq", "negq", "notq"},
        {"rolq $16,", "rorq $16,", "shrq $16,"},
        {"rolq $1,", "rolq $63,", "sarq $1,"},
        {"btcq $62,", "btcq $62,", "btrq $62,"},
        {"incq", "addq $-1,", "andq $-2,"},
    };
    const unsigned which = roll(w, G_N_ELEMENTS(pairs));
    emit(w, "%s %s", pairs[which].change, first);
    emit(w, "%s %s", errs(w, "not-undone") ? pairs[which].botch : pairs[which].undo, second);
}

const char *write_condition(writer *w)
{
    static const char *const after_test[] = {"z", "nz"}, *const after_compare[] = {"e", "ne", "b", "a", "l"};
    switch (roll(w, 5)) {
    case 0:
        emit(w, "cmpb $0, %%gs:%d", WORD_MODE);
        return PICK(w, after_test);
    case 1:
        emit(w, "testb $%d, globals+%d(%%rip)", 1 << roll(w, 3), WORD_MODE);
        return PICK(w, after_test);
    case 2:
        emit(w, "btl $%u, %%gs:%d", roll(w, 3), WORD_MODE);
        return "c";
    case 3:
        emit(w, "testb $1, %s", plain_slot(w, FIELD_RSI));
        return PICK(w, after_test);
    default:
        emit(w, "cmpq $1, %s", plain_slot(w, FIELD_RDX));
        return PICK(w, after_compare);
    }
}

void write_kernel_value(writer *w, field into)
{
    static const char *const sources[] = {"mov %rsp,",     "lea globals(%rip),", "mov $syscall_entry,",
                                          "mov $globals,", "rdgsbase",           "mov %gs:24,"};
    static const char *const disguises[] = {"neg",   "not",      "shr $12,",         "shl $8,",
                                            "bswap", "rol $32,", "xor $0x5a5a5a5a,", "and $0xffffff,"};
    G_STATIC_ASSERT(WORD_SECRET == 24);
    emit(w, "%s %s", PICK(w, sources), whole(w, into));
    for (unsigned left = roll(w, 3); left > 0; left--)
        emit(w, "%s %s", PICK(w, disguises), whole(w, into));
}
