#!/usr/bin/env bash
# The newest Linux's work loop is proved once, and its contract says only what its code does.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh

CONTRACT="//inferred[@name='contract'][starts-with(., 'exit_to_user_mode_loop ')]"
open_stock newest

# The loop's own tests lose a bit that its callers still test.
while read -r AT LENGTH TEXT; do
  [[ $TEXT =~ ^test\ \$0x337,(.*) ]] && put "test \$0x336, ${BASH_REMATCH[1]}"
done < <(start=$(address_of exit_to_user_mode_loop) &&
  disassemble --start-address="$start" --stop-address="$(printf '%#x' $((start + 512)))")
expect_refuted sysretq no-pending-work
expect_xpath "${CONTRACT}[contains(., 'interrupts off and the work flags 0xb36 clear')]"

# A caller passes over rseq's flag, which only the loop's code shows to be work.
seek do_syscall_64 'test \$0xb37'
put "test \$0x337, ${TEXT#*,}"
expect_refuted sysretq no-pending-work

# A caller hands over other flags than those that it has read.
seek do_syscall_64 "call $(address_of exit_to_user_mode_loop)"
seek "$(printf '%#x' $((AT - 6)))" 'mov .*,%rsi'
put 'xor %esi, %esi'
expect_refuted sysretq no-pending-work

# The loop returns with interrupts on.
seek exit_to_user_mode_loop 'mov %rbx,%rax'
put sti
expect_refuted sysretq no-irq-window
expect_xpath "${CONTRACT}[contains(., 'interrupts perhaps on')]"

# It does what no contract allows.
seek exit_to_user_mode_loop 'mov %rbx,%rax'
put swapgs
plant "$WORK/planted"
run_xml 3 check "$WORK/planted" --entry entry_SYSCALL_64
expect_no_xpath "$CONTRACT"
expect_output 'too large to enter'

# Nor may it store into the frame, which a summary would hide.
seek irqentry_exit 'andl .*,0x10\(%r13\)'
put 'mov %r13, 0x28(%rbx)'
plant "$WORK/planted"
run_xml 3 check "$WORK/planted" --entry asm_exc_divide_error
expect_output 'too large to enter'

# Rseq's flag is work even if no loop tests it.
seek exit_to_user_mode_loop 'test \$0x8,%bh'
put 'test $0, %bh'
seek irqentry_exit 'test \$0x337' 'test \$0x800'
put "test \$0, ${TEXT#*,}"
expect_refuted sysretq no-pending-work

# One case of FRED's dispatcher returns without the exit work.
seek fred_extint "jmp $(address_of irqentry_exit)"
put ret
expect_refuted eretu no-pending-work asm_fred_entrypoint_user

# A SWAPGS without its partner, further down than callees are read.
open_stock 6.12
seek fpregs_assert_state_consistent call '[a-z]'
put 'swapgs; ret' 4
plant "$WORK/planted"
run_xml 3 check "$WORK/planted" --entry entry_SYSCALL_64
expect_output 'leads to fpregs_assert_state_consistent.*belies `callees`'
