/* Runs unprivileged instructions on this CPU. One signal handler swaps the test case's registers in, and the
 * INT3 that the instruction runs into, or its fault, brings the handler back to swap them out. */
#include "tests/support/test_case.h"

#include "exec/isa/cpu.h"

#include <asm/prctl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define SS_AUTODISARM INT_MIN /* from linux/signal.h, which clashes with signal.h */

static const int slots[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8,
                            REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP, REG_EFL};
static const int signals[] = {SIGUSR1, SIGTRAP, SIGFPE, SIGILL, SIGSEGV, SIGBUS};

/* Offsets in the XSAVE area of a signal's frame. */
enum { AREA_XMM = 160, AREA_SOFTWARE = 464, AREA_IN_USE = 512, AREA_YMM = 576, X87_SSE_AVX = 7 };

/* A signal handler has no argument of its own, so this lies in the mapping that the test cases use. */
typedef struct {
    test_case *current;
    gregset_t resume;
    uint8_t resume_area[AREA_YMM];
    uint8_t signal_stack[1 << 16];
} exchange;
#define EXCHANGE ((exchange *)(TEST_CASE_WINDOW + 4096))

static uint8_t *lane_in(uint8_t *area, size_t word)
{
    return area + (word % 4 < 2 ? AREA_XMM : AREA_YMM) + word / 4 * 16 + word % 2 * 8;
}

static void swap_vectors_in(uint8_t *area)
{
    memcpy(EXCHANGE->resume_area, area, sizeof EXCHANGE->resume_area);
    for (size_t i = 0; i < VECTOR_WORDS; i++)
        memcpy(lane_in(area, i), &EXCHANGE->current->before.lanes[i], 8);
    area[AREA_IN_USE] |= X87_SSE_AVX & ~1;
}

/* A component that is not in use holds zeros, whatever the area says. */
static void swap_vectors_out(uint8_t *area)
{
    uint64_t *lanes = EXCHANGE->current->after.lanes;
    for (size_t i = 0; i < VECTOR_WORDS; i++) {
        memcpy(&lanes[i], lane_in(area, i), 8);
        lanes[i] = area[AREA_IN_USE] & (i % 4 < 2 ? 2 : 4) ? lanes[i] : 0;
    }
    memcpy(area, EXCHANGE->resume_area, AREA_SOFTWARE);
    area[AREA_IN_USE] =
        (uint8_t)((area[AREA_IN_USE] & ~X87_SSE_AVX) | (EXCHANGE->resume_area[AREA_IN_USE] & 3));
}

static void swap_registers(int number, siginfo_t *details, void *context)
{
    (void)details;
    greg_t *live = ((ucontext_t *)context)->uc_mcontext.gregs;
    test_case *current = EXCHANGE->current;
    uint8_t *area = (uint8_t *)((ucontext_t *)context)->uc_mcontext.fpregs;
    if (number == SIGUSR1) {
        swap_vectors_in(area);
        memcpy(EXCHANGE->resume, live, sizeof(gregset_t));
        for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
            live[slots[i]] = (greg_t)current->before.word[i];
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
        current->after.word[i] = (uint64_t)live[slots[i]];
    swap_vectors_out(area);
    current->after.word[WORD_RIP]--;
    current->after.vector = (uint64_t)live[REG_TRAPNO];
    memcpy(live, EXCHANGE->resume, sizeof(gregset_t));
}

uint64_t test_case_host_fs_base(void)
{
    return (uint64_t)__builtin_thread_pointer();
}

static void run_one(test_case *current)
{
    EXCHANGE->current = current;
    current->after = current->before;
    memcpy((void *)TEST_CASE_CODE, current->before.code, sizeof current->before.code);
    memcpy((void *)TEST_CASE_WINDOW, current->before.window, TEST_CASE_WINDOW_SIZE);
    g_assert_no_errno((int)syscall(SYS_arch_prctl, ARCH_SET_GS, current->before.word[WORD_GS_BASE]));
    g_assert_no_errno(raise(SIGUSR1));
    memcpy(current->after.window, (void *)TEST_CASE_WINDOW, TEST_CASE_WINDOW_SIZE);
}

void test_case_run_on_host(test_case *test_cases, size_t count, void *context)
{
    (void)context;
    const size_t size = (size_t)(EXCHANGE + 1) - TEST_CASE_CODE_PAGE;
    void *area = mmap((void *)TEST_CASE_CODE_PAGE, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    g_assert_true(area == (void *)TEST_CASE_CODE_PAGE);
    memset(area, 0xcc, 4096);

    /* Without the flag, an RSP that happens to point into the signal stack is taken for a nested signal. */
    const stack_t stack = {
        .ss_sp = EXCHANGE->signal_stack, .ss_flags = SS_AUTODISARM, .ss_size = sizeof EXCHANGE->signal_stack};
    const struct sigaction action = {.sa_sigaction = swap_registers, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    stack_t old_stack;
    struct sigaction old_actions[G_N_ELEMENTS(signals)];
    sigaltstack(&stack, &old_stack);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, &old_actions[i]);

    for (size_t i = 0; i < count; i++) {
        g_assert_true(test_cases[i].decoded.row->oracle == ORACLE_HOST);
        run_one(&test_cases[i]);
    }

    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &old_actions[i], NULL);
    sigaltstack(&old_stack, NULL);
    munmap(area, size);
}
