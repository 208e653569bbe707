#!/usr/bin/env bash
# What Debian's kernels call is read, and not taken on trust by its name.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh

open_stock 6.12

# An STI after the last CLI, in a callee and in one of that callee's.
for callee in switch_fpu_return restore_fpregs_from_fpstate; do
  seek "$callee" endbr64
  put sti
  expect_refuted sysretq no-irq-window
  expect_verdict no-pending-work refuted
done

# The exit work and the handlers under other names.
sed -E 's/ ((syscall|irqentry)_exit[a-z_]*|do_syscall_64|error_entry|switch_fpu_return|exc_[a-w][a-z_0-9]*)$/ renamed_\1_/' \
  "$STOCK.map" >"$WORK/renamed.map"
hide_kallsyms "$WORK/bare"
run_xml 0 check "$WORK/bare" --map "$WORK/renamed.map"
expect_xpath "//call[@name='renamed_irqentry_exit_to_user_mode_'][@treatment='entered']"
expect_xpath "//assumption[@id='indirect-calls'][contains(., 'fire_user_return_notifiers+0x')]"

# branch OPCODE ADDRESS OFFSET: a call or jump there, which stands at that offset from $AT.
branch() { echo ".byte $1; .long $(($2 - AT - $3 - 5))"; }

# The test for SYSRET in a helper, which takes the place of a function that no entry needs.
guard_in_helper() {
  seek copy_page_regs .
  local helper=$AT
  put "xor %eax, %eax; mov 0x80(%rdi), %rcx; cmp %rcx, 0x58(%rdi); jne 1f; mov 0x90(%rdi), %rdx; cmp %rdx, 0x30(%rdi); jne 1f
    cmpw \$0x33, 0x88(%rdi); jne 1f; cmpw \$0x2b, 0xa0(%rdi); jne 1f; shr \$47, %rcx; jnz 1f; test \$$1, %edx; sete %al; 1: ret" 80
  seek do_syscall_64 'mov 0x80\(%rbx\)' sete .
  local end=$AT
  seek do_syscall_64 'mov 0x80\(%rbx\)'
  put "mov %rbx, %rdi; $(branch 0xe8 "$helper" 3); $(branch 0xe9 "$end" 8)" 13
}
guard_in_helper 0x10100
plant "$WORK/planted"
run_xml 0 check "$WORK/planted"
guard_in_helper 0x10000
expect_refuted sysretq single-step

# The exit work behind one more call.
seek copy_page_regs .
wrapper=$AT
put "push %rbx; $(branch 0xe8 "$(address_of syscall_exit_to_user_mode)" 1); pop %rbx; ret" 8
seek do_syscall_64 "call $(address_of syscall_exit_to_user_mode)"
put "$(branch 0xe8 "$wrapper" 0)"
plant "$WORK/planted"
run_xml 0 check "$WORK/planted"

# One fault is not buried under those that a coarser summary would add.
seek irqentry_exit_to_user_mode 'test \$0x2300e'
put "test \$0x23006, ${TEXT#*,}"
expect_refuted iretq no-pending-work asm_exc_general_protection
expect_equal "$(xpath "count(//obligation[@verdict='refuted'])")" 1

# A profile of the first release, over the built-in one and in its place.
run_xml 0 check "$STOCK" --profile tests/profiles/linux-1.profile
expect_xpath "//assumption[@id='callees-leave-interrupts-off']"
printf '[machine]\nbuilt-in = no\n' | cat tests/profiles/linux-1.profile - >"$WORK/alone.profile"
run_xml 0 check "$STOCK" --profile "$WORK/alone.profile"

# A bit that the work loop acts on is work, though the profile's table lacks it.
printf '[machine]\nwork-mask = 0x2\n' >"$WORK/narrow.profile"
seek syscall_exit_to_user_mode 'test \$0x2300e'
put 'test $0x23006, %ebx'
plant "$WORK/planted"
run_xml 1 check "$WORK/planted" --entry entry_SYSCALL_64 --profile "$WORK/narrow.profile"
expect_verdict no-pending-work refuted

# Where no work loop is found, the handlers' summaries refute nothing.
printf '[machine]\nwork-flags = *(gs + current) + 0x7000\n' >"$WORK/elsewhere.profile"
run_xml 3 check "$STOCK" --profile "$WORK/elsewhere.profile"
expect_output 'no loop on the work flags was found'
expect_no_output 'time limit'

# The VERW of a feature that the profile does not know is demanded too.
printf '[machine]\nverw = PTI && !PTI || PCID && CLEAR_CPU_BUF\n' >"$WORK/verw.profile"
seek_replacement entry_SYSRETQ_unsafe_stack verw
remove
plant "$WORK/planted"
run_xml 1 check "$WORK/planted" --entry entry_SYSCALL_64 --profile "$WORK/verw.profile"
expect_xpath "//obligation[@id='buffers-cleared']/counterexample[not(feature[@name='PCID'][@enabled='true'])]"

# The real-time kernel's lazy rescheduling, with every test of its bit gone.
open_stock 6.12-rt
while read -r AT LENGTH TEXT; do
  [[ $TEXT =~ ^test\ \$(0x2301e|0x18),(%[a-z0-9]+)$ ]] && put "test \$$((BASH_REMATCH[1] & ~16)), ${BASH_REMATCH[2]}"
done < <(for name in syscall_exit_to_user_mode irqentry_exit_to_user_mode; do
  disassemble --start-address="$(address_of $name)" --stop-address="$(printf '%#x' $(($(address_of $name) + 600)))"
done)
((${#EDITS[@]} >= 4)) || fail "only ${#EDITS[@]} tests of the bit were found"
expect_refuted sysretq no-pending-work

# An STI far down may be out of reach, and refutes nothing. Nor does what was read in the search for it.
seek vprintk_store endbr64
put sti
plant "$WORK/planted"
run_xml 3 check "$WORK/planted"
expect_output 'must leave interrupts off'
expect_no_xpath '//*[@verdict="refuted"]'
