/* A call to a helper that is in plain sight. RDI points to the frame. */
#include "tests/generator/writer.h"

static void counts(writer *w)
{
    const char *kept = whole(w, pick_field(w, CALLEE_SAVED));
    const bool saves = !errs(w, "helper-clobbers");
    if (saves)
        emit(w, "push %s", kept);
    emit(w, "lea globals+%d(%%rip), %s; incq (%s)", WORD_COUNTER, kept, kept);
    if (saves)
        emit(w, "pop %s", kept);
}

static void swaps(writer *w)
{
    const char *skip = new_label(w);
    emit(w, "cli; swapgs; rdgsbase %%rdx");
    if (errs(w, "helper-swaps-on-one-path"))
        emit(w, "testb $1, globals+%d(%%rip); jz %s", WORD_MODE, skip);
    emit(w, "swapgs; %s:", skip);
    if (chance(w, 50))
        emit(w, "mov %%rdx, globals+%d(%%rip)", WORD_COUNTER);
}

static void enables(writer *w)
{
    if (chance(w, 50))
        emit(w, "incq %%gs:%d", WORD_COUNTER);
    if (w->open || errs(w, "helper-enables"))
        emit(w, "sti");
    else if (errs(w, "helper-sets-nt"))
        emit(w, "pushfq; btsq $%d, (%%rsp); popfq", FLAG_NT);
    else
        emit(w, "pushfq; cli; popfq");
}

/* CS is left alone, since its RPL is assumed. */
static void edits(writer *w)
{
    static const field targets[] = {FIELD_RIP, FIELD_RCX, FIELD_RFLAGS, FIELD_R11, FIELD_RSP, FIELD_RSI};
    const int offset = program_offset(w->kernel, PICK(w, targets));
    if (!w->guarded || errs(w, "helper-edits-after-guard"))
        emit(w, "btcq $%d, %d(%%rdi)", chance(w, 50) ? FLAG_TF : 62, offset);
    else
        emit(w, "mov %d(%%rdi), %%rdx", offset);
}

static void raises(writer *w)
{
    emit(w, "orb $4, %%gs:%d", !w->sealed || errs(w, "helper-raises-work") ? WORD_WORK : WORD_COUNTER);
}

/* Any other result than a constant or an address would be one that no-leak excuses. */
static void write_helper(writer *w, const char *name, bool returns_address)
{
    static void (*const bodies[])(writer *) = {counts, counts, swaps, enables, edits, raises};
    static const char *const addresses[] = {"lea globals(%rip), %rax", "mov %rsp, %rax", "mov %rdi, %rax"};
    GString *caller = w->out;
    w->out = w->helpers;
    emit(w, "%s:", name);
    PICK(w, bodies)(w);
    emit(w, "%s; ret", returns_address ? PICK(w, addresses) : "xor %eax, %eax");
    w->out = caller;
}

/* Omitted ones do not count, so that a helper's number is its place in the image. */
static unsigned count_helpers(const writer *w)
{
    unsigned count = 0;
    for (const char *at = w->helpers->str; (at = strstr(at, "\tret\n")); at++)
        count++;
    g_assert(count < 64);
    return count;
}

void piece_helper(writer *w)
{
    /* A summary cannot prove a call so late, so more of them would only cost proofs. */
    if (w->busy & SCRATCH_REGISTERS || ((w->sealed || w->guarded) && chance(w, 60)))
        return;
    const char *name = text(w, "helper%u", count_helpers(w));
    const bool returns_address = chance(w, 40);
    write_helper(w, name, returns_address);
    emit(w, "mov %%rsp, %%rdi; call %s", name);
    if (w->handled && (!returns_address || errs(w, "helper-result-is-address")))
        emit(w, "mov %%rax, %s", plain_slot(w, FIELD_RAX));
    if (!w->open && chance(w, 70))
        emit(w, "cli");
}
