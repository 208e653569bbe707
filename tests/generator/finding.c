#include "tests/generator/finding.h"

static const char *const EXIT_NAMES[] = {[BY_SYSRET] = "sysretq", [BY_IRET] = "iretq"};

finding finding_of(const program *kernel, const experiment *done)
{
    const int status = done->said.status;
    const bool is_right = kernel->faults->len == 0;
    /* Losing a register is right only if the report says so. */
    const field_set unreported = SCRATCH_REGISTERS & ~kernel->saved & ~done->said.undefined;
    if (is_right && !unreported && (done->violated[BY_SYSRET] || done->violated[BY_IRET]))
        return FINDING_BAD_ORACLE;
    if (experiment_contradicted(done, BY_SYSRET) || experiment_contradicted(done, BY_IRET))
        return FINDING_FALSE_PROOF;
    if (status == STATUS_REFUTED && is_right)
        return FINDING_FALSE_ALARM;
    if (status == STATUS_REFUTED)
        return experiment_confirms(done) ? FINDING_NONE : FINDING_UNCONFIRMED;
    if (status == STATUS_TIMED_OUT)
        return FINDING_TIME_OUT;
    return status == STATUS_PROVED || status == STATUS_UNKNOWN ? FINDING_NONE : FINDING_CRASH;
}

static obligation_set concerned(const program *kernel, const experiment *done, exit_kind kind)
{
    switch (finding_of(kernel, done)) {
    case FINDING_FALSE_PROOF:
        return experiment_contradicted(done, kind);
    case FINDING_BAD_ORACLE:
        return done->violated[kind];
    default:
        return done->said.refuted[kind];
    }
}

void finding_print(uint32_t seed, const program *kernel, const experiment *done)
{
    static const char *const names[] = {[FINDING_FALSE_PROOF] = "false proof",
                                        [FINDING_BAD_ORACLE] = "right program blamed",
                                        [FINDING_CRASH] = "crash",
                                        [FINDING_FALSE_ALARM] = "false alarm",
                                        [FINDING_UNCONFIRMED] = "unconfirmed",
                                        [FINDING_TIME_OUT] = "time-out"};
    g_print("%s: seed %u:", names[finding_of(kernel, done)], seed);
    for (exit_kind kind = 0; kind < EXIT_KINDS; kind++) {
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
            if (concerned(kernel, done, kind) & OBLIGATION_BIT(each))
                g_print(" %s@%s", obligation_id(each), EXIT_NAMES[kind]);
        }
    }
    g_print(" (status %d; faults:%s)\n", done->said.status,
            kernel->faults->len ? kernel->faults->str : " none");
}

static void print_state(const observation *seen)
{
    g_print("  on %s, the frame %s by a callee\n  %-6s %18s %18s %18s\n", seen->amd ? "AMD" : "Intel",
            seen->edited ? "edited" : "not edited", "", "at SYSCALL", "reference", "at the exit");
    for (field each = 0; each < FIELD_COUNT; each++) {
        g_print("  %-6s %#18lx %#18lx", field_name(each), seen->user.word[each],
                seen->references[0].word[each]);
        if (each < FIELD_RIP || seen->exit == BY_IRET)
            g_print(" %#18lx", seen->live.word[each]);
        g_print("\n");
    }
}

void finding_print_run(const program *kernel, const experiment *done)
{
    for (exit_kind kind = 0; kind < EXIT_KINDS; kind++) {
        const obligation_set shown = concerned(kernel, done, kind) & done->violated[kind];
        if (!shown)
            continue;
        const obligation first = (obligation)__builtin_ctz(shown);
        g_print("  A run that violates %s at %s:\n", obligation_id(first), EXIT_NAMES[kind]);
        print_state(&done->example[kind][first]);
        return;
    }
}

static bool shows_the_same(const test_setup *setup, uint32_t seed, const program *smaller,
                           const program *kernel, const experiment *done)
{
    g_autofree experiment *again = experiment_new(setup, smaller, seed);
    if (finding_of(smaller, again) != finding_of(kernel, done) ||
        (done->said.status == STATUS_PROVED && again->said.status != STATUS_PROVED))
        return false;
    obligation_set before = 0, still = 0;
    for (exit_kind kind = 0; kind < EXIT_KINDS; kind++) {
        before |= concerned(kernel, done, kind);
        still |= concerned(kernel, done, kind) & concerned(smaller, again, kind);
    }
    return still || !before;
}

program *finding_shrink(const test_setup *setup, uint32_t seed, const program *kernel, const experiment *done)
{
    uint64_t omitted = 0;
    size_t length = kernel->source->len;
    for (unsigned piece = 0; piece < MIN(kernel->pieces, OMITTABLE_PIECES); piece++) {
        const uint64_t tried = omitted | UINT64_C(1) << piece;
        g_autoptr(program) smaller = program_new(seed, tried);
        if (smaller->source->len < length && shows_the_same(setup, seed, smaller, kernel, done)) {
            omitted = tried;
            length = smaller->source->len;
        }
    }
    return program_new(seed, omitted);
}
