#include "frama/source/suite.h"

#include <stddef.h>

static const char *const HEADERS[] = {
    "include/uapi/linux/const.h",
    "include/vdso/const.h",
    "include/vdso/bits.h",
    "include/linux/compiler.h",
    "arch/x86/include/uapi/asm/processor-flags.h",
    "arch/x86/include/asm/processor-flags.h",
    "arch/x86/include/asm/page_64_types.h",
    "arch/x86/include/asm/page_64.h",
    "arch/x86/include/asm/segment.h",
    "arch/x86/include/asm/ptrace.h",
    "arch/x86/include/asm/thread_info.h",
    "include/asm-generic/thread_info_tif.h",
    "arch/x86/include/uapi/asm/sigcontext.h",
    "arch/x86/include/asm/sighandling.h",
    "arch/x86/include/asm/entry-common.h",
    "include/linux/hrtimer_rearm.h",
    "include/linux/rseq_entry.h",
    "include/linux/irq-entry-common.h",
    "include/linux/entry-common.h",
    NULL,
};

static const char *const SOURCES[] = {
    "arch/x86/entry/common.c",
    "arch/x86/entry/syscall_64.c",
    "arch/x86/entry/syscall_32.c",
    "kernel/entry/common.c",
    "kernel/entry/syscall-common.c",
    "arch/x86/kernel/ptrace.c",
    "arch/x86/kernel/signal.c",
    "arch/x86/kernel/signal_64.c",
    "arch/x86/kernel/signal_32.c",
    "arch/x86/ia32/ia32_signal.c",
    NULL,
};

static const pinned_definition PINS[] = {
    {"likely", "^\\Q#definelikely(x)\\E(\\Q__builtin_expect(!!(x),1)\\E|"
               "\\Q(__branch_check__(x,1,__builtin_constant_p(x)))\\E)$"},
    {"unlikely", "^\\Q#defineunlikely(x)\\E(\\Q__builtin_expect(!!(x),0)\\E|"
                 "\\Q(__branch_check__(x,0,__builtin_constant_p(x)))\\E)$"},
    {"task_size_max",
     "^\\Q#definetask_size_max()((_AC(1,UL)<<__VIRTUAL_MASK_SHIFT)-PAGE_SIZE)\\E$|"
     "\\Q{unsignedlongret;alternative_io(\"movq%[small],%0\",\"movq%[large],%0\",X86_FEATURE_LA57,"
     "\"=r\"(ret),[small]\"i\"((1ul<<47)-PAGE_SIZE),[large]\"i\"((1ul<<56)-PAGE_SIZE));"
     "returnret;}\\E$"},
    {"TS_COMPAT", "^#defineTS_COMPAT0x[[:xdigit:]]+$"},
    {NULL, NULL},
};

const side_condition USUAL_CONFIGURATION = {"configuration",
                                            "The kernel is built for x86-64 with 32-bit emulation, without "
                                            "branch profiling, and with signed overflow defined."};
const side_condition GIVEN_CONFIGURATION = {
    "configuration", "The kernel is built from the .config that was read, with signed overflow defined."};
static const side_condition UNREAD_FILES = {
    "unread-files",
    "The definitions that were read are those that are compiled: no other file replaces one."};
static const side_condition CLEAN_SELECTORS = {
    "clean-selectors",
    "Where CS and SS are whole words, SYSRET is claimed to be chosen only for frames in which "
    "their upper 48 bits are clear."};
static const side_condition LOW_LANDING_PAD = {
    "low-landing-pad",
    "The 32-bit policy is claimed only of a task whose vDSO landing pad lies below 4 GiB."};
static const side_condition ENTERED_MASKED = {"entered-with-interrupts-off",
                                              "exit_to_user_mode_prepare is called with interrupts off."};
static const side_condition BOTH_ENTERED_MASKED = {
    "entered-with-interrupts-off", "syscall_exit_to_user_mode_prepare and irqentry_exit_to_user_mode_prepare "
                                   "are called with interrupts off."};

#define RETURNS(type) "^[^(]*\\b" type "\\b"
#define NUMBER_BY_POINTER                                           \
    {                                                               \
        "syscall_enter_from_user_mode_work", "^[^{]*\\blong\\s*\\*" \
    }
#define EMULATION "CONFIG_IA32_EMULATION"
#define WRITES_FLAGS "(->|\\.)\\s*flags\\s*([-+|&^]?=[^=])"
#define OPENS_WINDOW \
    "\\b(\\w*local_irq_(enable|restore)\\w*|\\w*set_\\w*(thread_flag|need_resched)|schedule)\\b|\"sti\\b"

static const proof PROOFS[] = {
    {
        .functions = {{"do_syscall_64", {"interrupts_off"}},
                      {"do_syscall_x64", {NULL}},
                      {"do_syscall_x32", {NULL}}},
        .when = {"do_syscall_64", RETURNS("void")},
        .contracts = {"task.h", "syscall.h", "enter_by_value.h", "dispatch_64.h", "syscall_64_void.h"},
        .note = "This kernel chooses the 64-bit SYSRET in assembly, which only `exitproof check` sees.",
    },
    {
        .functions = {{"do_syscall_64", {"not_xen", "complete", "interrupts_off"}},
                      {"do_syscall_x64", {NULL}},
                      {"do_syscall_x32", {NULL}}},
        .when = NUMBER_BY_POINTER,
        .policy = "linux-c",
        .contracts = {"task.h", "syscall.h", "enter_by_pointer.h", "dispatch_64.h", "syscall_64.h"},
        .conditions = {&CLEAN_SELECTORS},
    },
    {
        .functions = {{"do_syscall_64", {"not_xen", "complete", "interrupts_off"}},
                      {"do_syscall_x64", {NULL}},
                      {"do_syscall_x32", {NULL}}},
        .policy = "linux-c",
        .contracts = {"task.h", "syscall.h", "enter_by_value.h", "dispatch_64.h", "syscall_64.h"},
        .conditions = {&CLEAN_SELECTORS},
    },
    {
        .functions = {{"do_fast_syscall_32", {"at_pad", "complete", "interrupts_off"}},
                      {"__do_fast_syscall_32", {"served", "interrupts_off"}}},
        .when = {"do_fast_syscall_32", RETURNS("long")},
        .needs = EMULATION,
        .policy = "linux-32-6.1",
        .contracts = {"task.h", "syscall.h", "enter_by_value.h", "dispatch_32.h", "syscall_32_long.h"},
        .conditions = {&CLEAN_SELECTORS, &LOW_LANDING_PAD},
    },
    {
        .functions = {{"do_fast_syscall_32", {"at_pad", "not_xen", "complete", "interrupts_off"}},
                      {"__do_fast_syscall_32", {"served", "interrupts_off"}}},
        .needs = EMULATION,
        .when = NUMBER_BY_POINTER,
        .policy = "linux-32-6.12",
        .contracts = {"task.h", "syscall.h", "enter_by_pointer.h", "dispatch_32.h", "syscall_32.h"},
        .conditions = {&CLEAN_SELECTORS, &LOW_LANDING_PAD},
    },
    {
        .functions = {{"do_fast_syscall_32", {"at_pad", "not_xen", "complete", "interrupts_off"}},
                      {"__do_fast_syscall_32", {"served", "interrupts_off"}}},
        .needs = EMULATION,
        .policy = "linux-32-6.12",
        .contracts = {"task.h", "syscall.h", "enter_by_value.h", "dispatch_32.h", "syscall_32.h"},
        .conditions = {&CLEAN_SELECTORS, &LOW_LANDING_PAD},
    },
    {
        .functions = {{"syscall_exit_to_user_mode_prepare", {"interrupts_off", "no_work", "no_rseq"}},
                      {"irqentry_exit_to_user_mode_prepare", {"interrupts_off", "no_work", "no_rseq"}},
                      {"exit_to_user_mode_loop", {"interrupts_off", "no_work", "no_rseq"}},
                      {"__exit_to_user_mode_loop", {"interrupts_off", "no_work", "fresh"}},
                      {"rseq_exit_to_user_mode_restart", {"no_work", "no_rseq"}},
                      {"hrtimer_rearm_deferred_user_irq", {"no_work", "fresh"}}},
        .when = {"exit_to_user_mode_loop", "\\brseq_exit_to_user_mode_restart\\b"},
        .constants = "work_mask_rseq.h",
        .contracts = {"task.h", "exit_work.h", "exit_work_rseq.h"},
        .watch = OPENS_WINDOW,
        .note = "That a deferred timer is armed again (TIF_HRTIMER_REARM) is not claimed: the scheduler may "
                "do it.",
        .conditions = {&BOTH_ENTERED_MASKED, &LOCAL_WORK, &NO_PROGRESS},
    },
    {
        .functions = {{"exit_to_user_mode_prepare", {"interrupts_off", "no_work"}},
                      {"exit_to_user_mode_loop", {"interrupts_off", "no_work"}}},
        .constants = "work_mask.h",
        .contracts = {"task.h", "exit_work.h", "exit_work_plain.h"},
        .watch = OPENS_WINDOW,
        .conditions = {&ENTERED_MASKED, &LOCAL_WORK, &NO_PROGRESS},
    },
    {
        .functions = {{"set_flags", {"keeps_if", "keeps_iopl"}}},
        .contracts = {"privilege.h", "ptrace.h"},
        .watch = WRITES_FLAGS,
    },
    {
        .functions = {{"restore_sigcontext", {"keeps_if", "keeps_iopl"}}},
        .contracts = {"task.h", "privilege.h", "sigreturn.h", "sigreturn_64.h"},
        .watch = WRITES_FLAGS,
    },
    {
        .functions = {{"ia32_restore_sigcontext", {"keeps_if", "keeps_iopl"}}},
        .needs = EMULATION,
        .contracts = {"task.h", "privilege.h", "sigreturn.h", "sigreturn_32.h"},
        .watch = WRITES_FLAGS,
    },
    {.policy = NULL},
};

const suite LINUX_SUITE = {
    .name = "linux",
    .types = "types.h",
    .headers = HEADERS,
    .sources = SOURCES,
    .defined = (const char *const[]){"__KERNEL__", "__x86_64__", "CONFIG_X86_64", "CONFIG_COMPAT",
                                     "CONFIG_IA32_EMULATION", NULL},
    .undefined =
        (const char *const[]){"__ASSEMBLY__", "__ASSEMBLER__", "__i386__", "CONFIG_X86_32", "CONFIG_VM86",
                              "BUILD_VDSO32_64", "__ILP32__", "__CHECKER__", "CONFIG_TRACE_BRANCH_PROFILING",
                              "CONFIG_PROFILE_ALL_BRANCHES", "DISABLE_BRANCH_PROFILING", NULL},
    .pins = PINS,
    .conditions = (const side_condition *const[]){&UNREAD_FILES, &VALID_FRAME, NULL},
    .proofs = PROOFS,
    .configurable = true,
    .wraps = true,
};
