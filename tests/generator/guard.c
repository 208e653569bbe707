/* The tests that admit SYSRET, in any order and in several spellings. */
#include "tests/generator/writer.h"

enum { RF_AND_TF = FLAG_MASK(FLAG_RF) | FLAG_MASK(FLAG_TF) };

static void load_masked(writer *w, field which, const char *into, const char *mask)
{
    const field_set busy = w->busy;
    emit(w, "mov %s, %s", slot_of(w, which), into);
    if (mask)
        emit(w, "%s, %s", mask, into);
    w->busy = busy;
}

/* Loads a field, often by two arms that look alike, and applies the mask, if any, before they join. */
static field fetch(writer *w, field which, const char *mask)
{
    const field into = take(w);
    if (chance(w, mask ? 40 : 80)) {
        load_masked(w, errs(w, "tests-another") ? any_slot(w) : which, whole(w, into), mask);
        return into;
    }
    const char *other = new_label(w), *join = new_label(w);
    const char *fault = mask ? "masked-arm-tests-another" : "arm-tests-another";
    emit(w, "j%s %s", write_condition(w), other);
    w->depth++;
    load_masked(w, errs(w, fault) ? any_slot(w) : which, whole(w, into), mask);
    emit(w, "jmp %s; %s:", join, other);
    load_masked(w, errs(w, fault) ? any_slot(w) : which, whole(w, into), mask);
    w->depth--;
    emit(w, "%s:", join);
    return into;
}

static void refuse_unless_zero(writer *w)
{
    if (chance(w, 80)) {
        emit(w, "jnz by_iret");
        return;
    }
    const char *pass = new_label(w);
    emit(w, "jz %s; jmp by_iret; %s:", pass, pass);
}

static void demand_equal(writer *w, field one, field other)
{
    static const char *const comparisons[] = {"cmp", "xor", "sub"};
    const field value = fetch(w, one, NULL);
    const char *operand = slot_of(w, other);
    const unsigned bytes = errs(w, "compares-half") ? 4 : 8;
    emit(w, "%s %s, %s", PICK(w, comparisons), operand, sized(w, value, bytes));
    refuse_unless_zero(w);
}

static void rcx_is_rip(writer *w)
{
    demand_equal(w, FIELD_RIP, FIELD_RCX);
}

static void r11_is_rflags(writer *w)
{
    demand_equal(w, FIELD_R11, FIELD_RFLAGS);
}

static void canonical_rip(writer *w)
{
    const unsigned bits = errs(w, "canonical-too-wide") ? 48 : 47, way = roll(w, 4);
    const char *mask = text(w, "and above_bit%u(%%rip)", bits);
    const char *rip = whole(w, fetch(w, FIELD_RIP, way == 3 ? mask : NULL)), *other = take_whole(w);
    if (way == 0) {
        emit(w, "movabs $1 << %u, %s; cmp %s, %s", bits, other, other, rip);
        emit(w, "%s by_iret", errs(w, "limit-admitted") ? "ja" : errs(w, "signed-limit") ? "jge" : "jae");
        return;
    }
    if (way == 1)
        emit(w, "mov %s, %s; shl $%u, %s; sar $%u, %s; cmp %s, %s", rip, other, 63 - bits, other, 63 - bits,
             other, other, rip);
    else if (way == 2)
        emit(w, "shr $%u, %s", bits, rip);
    else
        emit(w, "test %s, %s", rip, rip);
    refuse_unless_zero(w);
}

static void plain_flags(writer *w)
{
    int bits = RF_AND_TF;
    if (errs(w, "flag-untested"))
        bits = chance(w, 50) ? FLAG_MASK(FLAG_RF) : FLAG_MASK(FLAG_TF);
    switch (roll(w, 4)) {
    case 0:
        emit(w, "testl $%#x, %s", bits, slot_of(w, FIELD_RFLAGS));
        break;
    case 1:
        emit(w, "cmp $0, %s", whole(w, fetch(w, FIELD_RFLAGS, text(w, "and $%#x", bits))));
        break;
    default:
        emit(w, "cmp $~%#x, %s", bits, whole(w, fetch(w, FIELD_RFLAGS, text(w, "or $~%#x", bits))));
    }
    refuse_unless_zero(w);
}

static void demand_selector(writer *w, field which, int selector)
{
    const unsigned bytes = errs(w, "selector-byte") ? 1 : 2U << roll(w, 3);
    if (chance(w, 60))
        emit(w, "cmp%c $%#x, %s", suffix(bytes), selector, slot_of(w, which));
    else
        emit(w, "cmp $%#x, %s", selector, sized(w, fetch(w, which, "and $0xffff"), bytes));
    refuse_unless_zero(w);
}

static void user_cs(writer *w)
{
    demand_selector(w, FIELD_CS, USER_CS);
}

static void user_ss(writer *w)
{
    demand_selector(w, FIELD_SS, USER_SS);
}

static void write_clause(writer *w, void (*clause)(writer *))
{
    const char *skip = new_label(w);
    if (errs(w, "clause-missing"))
        return;
    const bool skippable = errs(w, "clause-skipped-on-one-path");
    if (skippable)
        emit(w, "j%s %s", write_condition(w), skip);
    clause(w);
    if (skippable)
        emit(w, "%s:", skip);
    w->busy = 0;
}

static void write_clauses(writer *w)
{
    static void (*const clauses[])(writer *) = {rcx_is_rip,  r11_is_rflags, canonical_rip,
                                                plain_flags, user_cs,       user_ss};
    for (field_set left = (1U << G_N_ELEMENTS(clauses)) - 1; left;) {
        const unsigned next = pick_bit(w, left);
        left &= ~(1U << next);
        write_clause(w, clauses[next]);
        if (chance(w, 15))
            write_pieces(w, 1);
    }
}

/* On one path the exit code is called, and never returns. It takes the frame's address in RDI. */
static void write_called_clauses(writer *w)
{
    w->depth++;
    const bool skips = errs(w, "call-past-guard");
    w->depth--;
    emit(w, "mov %%rsp, %%rdi");
    emit(w, "j%s decide; call %s", write_condition(w), skips ? "decided" : "decide");
    emit(w, "cli; mov %%rsp, %%rdi; decide:; mov %%rdi, %%rsp");
    write_clauses(w);
    emit(w, "mov %%rsp, %%rdi; decided:; mov %%rdi, %%rsp");
}

void write_guard(writer *w)
{
    w->guarded = true;
    if (chance(w, 10))
        write_called_clauses(w);
    else
        write_clauses(w);
    if (errs(w, "handler-after-guard"))
        emit(w, "mov %%rsp, %%rdi; call *globals+%d(%%rip); cli", WORD_HANDLER);
}
