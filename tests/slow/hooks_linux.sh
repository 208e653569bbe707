#!/usr/bin/env bash
# The proofs of Linux's hooks that take minutes: the older tree, faults in the large functions, and faults that could hide from WP.
. tests/hooks_linux_lib.sh

ORIGINAL=$(linux_tree 6.1)
run_xml 0 hooks --linux "$ORIGINAL"
expect_proved "${FUNCTIONS[@]}"
expect_xpath "//function[@name='do_fast_syscall_32'][@policy='linux-32-6.1']"

fault "$PTRACE" "$(in_set_flags '\/*@ admit \\false; *\/ regs->flags = value;')" set_flags IOPL
fault "$PTRACE" "$(in_set_flags 'if (IS_ENABLED(CONFIG_ODD)) regs->flags = value;')" set_flags IOPL
# A new helper in the same file is entered.
fault "$PTRACE" "$(in_set_flags 'poke(regs);');"'s/static int set_flags/static void poke(struct pt_regs *r) { r->flags = 0; }\n&/' \
  set_flags IOPL

ORIGINAL=$(linux_tree 6.12)
run 0 hooks --linux "$ORIGINAL"
entries=$(find "$XDG_CACHE_HOME/exitproof/proofs" -type f | wc -l)

# The large functions take several faults at once. Each fault breaks a clause of its own, and no other breaks.
expect_unproved_count() { expect_equal "$(xpath "count(//function[@name='$1']/unproved)")" "$2"; }
edit "$ENTRY" 's/\(X86_EFLAGS_RF \| X86_EFLAGS_TF\)/X86_EFLAGS_RF/'
edit_more "$ENTRY" 's/ip >= TASK_SIZE_MAX/ip > TASK_SIZE_MAX/'
edit_more "$ENTRY" 's/(__USER_CS) \|\| regs->ss != __USER_DS/\1/'
edit_more "$LOOP" 's/(local_irq_disable_exit_to_user\(\);)([^}]*)(ti_work = read_thread_flags\(\);)/\3\2\1/'
run_xml 3 hooks --linux "$COPY"
for clause in X86_EFLAGS_TF VA_BITS 'ss == 0x2b'; do
  expect_unproved do_syscall_64 "$clause"
done
expect_unproved_count do_syscall_64 3
expect_output "$ENTRY:$(line_of "$ENTRY" 'bool do_syscall_64('): not proved: SYSRET is chosen only if"
expect_output 'exitproof check'
expect_unproved exit_to_user_mode_loop 'read after the last chance'
expect_stopped exit_to_user_mode_prepare 'it rests on exit_to_user_mode_loop'
expect_proved do_fast_syscall_32
expect_cache_entries $((entries + 2))

edit "$LOOP" 's/ti_work = read_thread_flags\(\);/& tick_nohz_user_enter_prepare();/'
edit_more include/linux/entry-common.h 's/_TIF_NEED_RESCHED \| //'
run_xml 3 hooks --linux "$COPY"
expect_unproved exit_to_user_mode_loop 'read after the last chance'
expect_unproved exit_to_user_mode_loop 'no work flag set'

fault arch/x86/include/asm/sighandling.h 's/X86_EFLAGS_AC/& | X86_EFLAGS_IF/' restore_sigcontext "frame's IF"
expect_unproved ia32_restore_sigcontext "frame's IF"

fault "$ENTRY" 's/ \| X86_EFLAGS_VM\)/)/' do_fast_syscall_32 X86_EFLAGS_VM
expect_equal "$(xpath 'count(//unproved)')" 1
