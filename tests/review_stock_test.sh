#!/usr/bin/env bash
# Reviews of Debian's kernels.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh
. tests/review_lib.sh
. tests/review_entries_lib.sh

run_xml 0 review "$(stock_kernel 6.1)" "$(stock_kernel 6.12)" "${views[@]}"
expect_admitted narrower
expect_equal "$(only old rip)" 0x7ffffffff000
expect_no_xpath '//change | //shared | //exit-pair[@change="removed"][old/@returns="user"]'
expect_xpath '//exit-pair[old/@instruction="sysretq"][new/@instruction="sysretq"]'
expect_xpath '//entry-pair[@old="ret_from_fork"][@new="ret_from_fork_asm"]'
expect_xpath '//entry-admitted[@entry="entry_SYSCALL_compat"][@change="narrower"][contains(frame/summary, "VM")]'
call='//cost-pair[@entry="entry_SYSCALL_64"]'
expect_equal "$(xpath "count(${call}[@isolation='off']/cost[@exit='sysretq'][@cr3-writes=0][@patched-jumps > 0])")" 2
expect_equal "$(xpath "count(${call}[@isolation='on']/cost[@cr3-writes=2][@reveals-base='true'])")" 2
expect_xpath "$call//page[starts-with(@location, '%gs:cpu_tss_rw')]"
# 6.1 acknowledges an interrupt through a function pointer.
expect_xpath '//cost[@entry="asm_sysvec_reschedule_ipi"][@build="old"][@retpolines=1][@indirect-branches=0]'
expect_no_xpath //unchecked-gate
expect_xpath '//hardening[@name="LFENCE"][@effect="none"][old = "with FENCE_SWAPGS_USER"][old = new]'
expect_xpath '//entry-pair[@change="kept"][@from="kernel"][@vector=14]'
expect_xpath '//new-sites[@assumption="indirect-calls"][@effect="none"]/site[@location]'
expect_output 'note +indirect-calls is assumed of more sites'
expect_xpath '/testsuites[@failures=0][@errors=0]//skipped[contains(@message, "indirect-calls: new sites")]' "$junit"
expect_json 'any(.results[]; .level == "note" and .properties.verdict == "new sites")'
read_page
expect_xpath '//tr[td[1] = "no worse"][contains(td[4], "indirect-calls is assumed of more sites")]' "$dom"

echo "a user's own claim about indirect calls is the same claim, whatever its sites"
printf '[call mine]\nsymbols = indirect\ninterrupts = stay-off\nreason = It is a test.\n' >"$WORK/profile"
# One entry does not reach an exit that 6.12 adds.
run_xml 3 review "$(stock_kernel 6.1)" "$(stock_kernel 6.12)" --entry entry_SYSCALL_64 --profile "$WORK/profile"
expect_no_xpath '//caveat-change/assumption[@id="mine"]'
expect_xpath '//new-sites[@assumption="mine"]'

open_stock 6.12
seek asm_exc_page_fault cld
remove
plant "$WORK/no-cld"
run_xml 1 review "$(stock_kernel 6.12)" "$WORK/no-cld"
expect_equal "$(xpath 'count(//change[@obligation="entry-state"])')" 1
expect_xpath '//change[@obligation="entry-state"][@entry="asm_exc_page_fault"][count(from) = 2][contains(., "DF set")]'
expect_no_xpath '//new-sites | //caveat-change'

seek do_syscall_64 'test \$0x10100'
put "test \$0x10000,${TEXT#*,}"
plant "$WORK/no-tf"
run_xml 1 review "$(stock_kernel 6.12)" "$WORK/no-tf" --entry entry_SYSCALL_64
expect_change single-step proved refuted
expect_equal "$(xpath 'count(//change)')" 1
expect_admitted wider
expect_xpath "//admitted/test[@only='new'][@address='$AT']"
expect_output 'do_syscall_64\+0x[0-9a-f]+ +test \$0x10000,'
expect_no_xpath '//cost-pair[@same="false"]'

echo "hardening: a cleared register, a fence, the clearing of the branch history, and IBRS"
seek entry_SYSCALL_64_after_hwframe 'xor %r13d,%r13d'
remove
seek_replacement error_entry lfence
remove
seek_replacement entry_SYSCALL_64_after_hwframe "call 0x0*$(address_of clear_bhb_loop | cut -c 3-)"
remove
seek entry_SYSCALL_64_after_hwframe wrmsr
remove
plant "$WORK/softer"
run_xml 1 review "$(stock_kernel 6.12)" "$WORK/softer" --entry entry_SYSCALL_64 --entry asm_exc_divide_error
expect_no_xpath '//change | //loss'
lost='//hardening[@effect="worse"][not(new)]'
expect_xpath "${lost}[@name='r13'][count(from) = 1][from/@name='entry_SYSCALL_64']"
expect_xpath "${lost}[@name='LFENCE'][starts-with(old, 'with FENCE_SWAPGS')][from/@name='asm_exc_divide_error']"
expect_xpath "$lost/old[@callee='clear_bhb_loop'][. = 'with CLEAR_BHB_LOOP']"
expect_xpath "${lost}[@name='a write of SPEC_CTRL'][@part='in'][old = 'with KERNEL_IBRS']"
