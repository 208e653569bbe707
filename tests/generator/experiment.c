#include "tests/generator/experiment.h"

#include "tests/generator/oracle.h"

enum { PERSISTENCE = 8 }; /* times as many runs, while a planted fault has not shown */

static void note(experiment *done, const observation *seen, obligation_set found)
{
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
        if (found & ~done->violated[seen->exit] & OBLIGATION_BIT(each))
            done->example[seen->exit][each] = *seen;
    }
    done->violated[seen->exit] |= found;
}

static void run_twins(experiment *done, const setting *given, const setting *moved, uint64_t seed, bool both)
{
    const observation seen = run_program(given, seed, 0);
    done->reached[seen.exit]++;
    if (seen.exit == EXIT_KINDS)
        return;
    note(done, &seen, oracle_violations(given, &seen));
    if (!both)
        return;
    const observation twin = run_program(moved, seed, 1);
    if (oracle_leaks(&seen, &twin))
        note(done, &seen, OBLIGATION_BIT(OBLIGATION_NO_LEAK));
}

static bool hides_fault(const program *kernel, const experiment *done)
{
    return kernel->faults->len && !done->violated[BY_SYSRET] && !done->violated[BY_IRET];
}

experiment *experiment_new(const test_setup *setup, const program *kernel, uint32_t seed)
{
    g_auto(binary) first;
    g_auto(binary) second;
    binary_build(kernel, setup->folder, &first, &second);
    experiment *done = g_new0(experiment, 1);
    done->said = report_of(setup, kernel);
    g_autoptr(term_store) store = term_store_new();
    const setting given = {kernel, &first, &done->said, store}, moved = {kernel, &second, &done->said, store};
    uint64_t seeds = seed;
    /* A leak needs no rare state, so some of the runs are enough for it. */
    for (unsigned i = 0; i < setup->runs * (hides_fault(kernel, done) ? PERSISTENCE : 1); i++)
        run_twins(done, &given, &moved, noise(&seeds), i % 4 == 0);
    return done;
}

obligation_set experiment_contradicted(const experiment *done, exit_kind kind)
{
    return done->violated[kind] & done->said.proved[kind];
}

bool experiment_confirms(const experiment *done)
{
    return (done->violated[BY_SYSRET] & done->said.refuted[BY_SYSRET]) ||
           (done->violated[BY_IRET] & done->said.refuted[BY_IRET]);
}
