#!/usr/bin/env bash
# Mutation of one entry of a stock kernel, and the holes in its profile that mutants showed. The soak does all entries.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh
. tests/mutation_lib.sh

open_stock 6.12
# The other entries' exits are unknown.
run_xml 3 check "$STOCK" --entry asm_exc_divide_error --mutate
expect_counts_agree
expect_xpath '//mutation[@tried >= 100][@caught > @harmless]'
expect_no_xpath '//mutant[@part != "entry"][@result="unexplained"]'
expect_xpath "$(mutant verw)[@by='buffers-cleared']"
expect_xpath "$(mutant 'or $0x1000')[@by='user-cr3']"
expect_xpath "$(mutant 'or $0x800')[@by='user-cr3']"
expect_no_xpath "$(mutant 'or $0x800')[@result!='caught']"
expect_xpath "$(mutant wrmsr)[@result='harmless']/effect[@name='msr 0x48'][@outside='speculation']"
expect_xpath "$(mutant btr)[@result='harmless']/effect[@outside='tlb']"
expect_xpath "$(mutant cld)[@by='entry-state']"
expect_xpath "$(mutant 'push %r12' 'push %r13')[@by='entry-frame']"
expect_xpath "$(mutant 'xor %r12d')[count(effect) = 1]/effect[@outside='scrubbing']"
expect_xpath "$(mutant lfence)/effect[@name='fences'][@outside='barriers']"
expect_xpath "$(mutant 'mov %rax,%gs')/effect[@outside='call-depth']"
expect_xpath "$(mutant 'pop %r15' 'pop %r14')[@part='kernel-return']/effect[@outside='kernel-registers']"

seek entry_SYSCALL_compat_after_hwframe 'test %al,%al' je
put ".byte 0x90, 0xe9; .long $((${TEXT#je } - AT - LENGTH))"
expect_refuted iretq fast-path entry_SYSCALL_compat
