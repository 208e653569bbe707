/* Runs privileged instructions in the guest of tests/guest/test_cases.c, whose path is the context. */
#include "tests/support/test_case.h"

#include "harness/emulator.h"

void test_case_run_on_bochs(test_case *test_cases, size_t count, void *context)
{
    g_autofree test_case_state *before = g_new(test_case_state, count);
    for (size_t i = 0; i < count; i++)
        before[i] = test_cases[i].before;
    const size_t size = count * sizeof *before;
    const guest_job job = {.program = context, .input = before, .input_size = size, .output_size = size};
    g_autoptr(GError) error = NULL;
    g_autofree test_case_state *after = emulator_run((platform){.which = EMULATOR_BOCHS}, &job, &error);
    g_assert_no_error(error);
    for (size_t i = 0; i < count; i++)
        test_cases[i].after = after[i];
}
