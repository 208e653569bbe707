#!/usr/bin/env bash
# Linux's own hooks are proved, a fault planted in one is not, and text that WP would get wrong stops the proof.
. tests/hooks_linux_lib.sh

ORIGINAL=$(linux_tree 6.12)
run_xml 0 hooks --linux "$ORIGINAL"
expect_proved "${FUNCTIONS[@]}"
expect_xpath "//function[@name='do_syscall_64'][@policy='linux-c'][@file='$ENTRY']"
expect_xpath "//function[@name='do_fast_syscall_32'][@policy='linux-32-6.12']"
for trusted in syscall_exit_to_user_mode task_size_max read_thread_flags force_valid_ss low-landing-pad; do
  expect_xpath "//assumption[@id='$trusted']"
done

# Later kernels move the functions. That is no change to their text, so nothing is proved again.
entries=$(find "$XDG_CACHE_HOME/exitproof/proofs" -type f | wc -l)
edit "$ENTRY" 's/^/\n\n/'
mv "$COPY/$ENTRY" "$COPY/arch/x86/entry/syscall_64.c"
run_xml 0 hooks --linux "$COPY"
expect_xpath "//function[@name='do_syscall_64'][@file='arch/x86/entry/syscall_64.c']"
expect_cache_entries "$entries"

# Faults in the larger functions take minutes: see tests/slow/hooks_linux.sh.
fault "$PTRACE" 's/(FLAG_MASK_32 \| X86_EFLAGS_NT)/\1 | X86_EFLAGS_IOPL/' set_flags IOPL

# stop FILE SED_SCRIPT FUNCTION WORDS
stop() {
  edit "$1" "$2"
  run_xml 3 hooks --linux "$COPY"
  expect_stopped "$3" "$4"
}
stop "$LOOP" 's/ti_work = read_thread_flags\(\);/& late_work();/' exit_to_user_mode_prepare 'late_work, which has no'
expect_output "$LOOP:$(line_of "$LOOP" 'late_work()'): "
for member in csx ssx fred_cs.cs; do
  stop "$ENTRY" "s/\/\* Use SYSRET to exit/regs->$member = 0; &/" do_syscall_64 "uses ${member%.*}, which shares a union"
done
stop "$ENTRY" 's/bool do_syscall_64/bool do_syscall_sixty_four/' do_syscall_64 'is defined in none of the files'
stop "$ENTRY" 's/\/\* Returns true to return using SYSRET,/#define cpu_feature_enabled(x) 0\n&/' \
  do_syscall_64 'cpu_feature_enabled is not defined as'
stop include/linux/compiler.h 's/(define unlikely\(x\))\s*__builtin[^\n]*/\1 0/' do_syscall_64 'unlikely is not defined as'
stop arch/x86/include/asm/page_64.h 's/(1ul << 47\))-PAGE_SIZE/\1/' do_syscall_64 'task_size_max is not defined as'
stop arch/x86/include/asm/entry-common.h 's/fred_update_rsp0\(\);/local_irq_enable();/' \
  exit_to_user_mode_prepare 'under which arch_exit_to_user_mode_prepare is trusted'
stop arch/x86/kernel/signal_64.c 's/regs->ss = __USER_DS;/regs->flags |= 0x3000;/' \
  restore_sigcontext 'under which force_valid_ss is trusted'
stop "$PTRACE" 's/static int set_flags/#ifdef CONFIG_ODD\n#undef FLAG_MASK\n#define FLAG_MASK ~0UL\n#endif\n&/' \
  set_flags 'depends on CONFIG_ODD'
stop "$PTRACE" 's/static int set_flags/#define FLAG_MASK ~0UL\n&/' set_flags redefined
stop "$PTRACE" 's/$/static int set_flags(struct task_struct *task, unsigned long value) { return 0; }/' \
  set_flags 'defined a second time'
stop "$PTRACE" 's/static int set_flags/#pragma pop_macro("FLAG_MASK")\n&/' set_flags 'a pragma'
stop "$LOOP" 's/^/void local_irq_disable(void) asm("local_irq_enable");\n/' exit_to_user_mode_prepare 'may rename'

while IFS='|' read -r text words; do
  stop "$PTRACE" "$(in_set_flags "$text")" set_flags "$words"
done <<'CASES'
#ifdef CONFIG_ODD\nregs->flags = value;\n#endif|depends on CONFIG_ODD
\/\/ a comment \\ |white space between a backslash
#include "more.h"|a directive that is no conditional
asm volatile("" ::: "memory");|inline assembly
int x __attribute__((cleanup(poke))) = 0;|an attribute
union { long a; int b; } u;|a union
while (value) value--;|a loop for which there is no invariant
again: if (value--) goto again;|a backward goto
(\&regs->ip)[2] = value;|the address of a member
(\&task_pt_regs(task)->ip)[2] = value;|the address of a member
*(unsigned int *)\&regs->flags = value;|the address of a member
((unsigned long *)regs)[18] = value;|Frama-C says
regs->flags = undeclared;|undeclared
CASES
