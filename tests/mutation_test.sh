#!/usr/bin/env bash
# check --mutate on a correct small kernel: what is tried, what is caught, and how it is reported.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
. tests/mutation_lib.sh

expect_caught() { expect_xpath "$(mutant "$2" "${3:-}")[@result='caught'][@as='refuted'][@by='$1']"; }

variant proved "$LOW" --mutate --html="$WORK/page.html" --junit="$WORK/junit.xml"
expect_counts_agree
expect_xpath '//mutation[@verdict="proved"][@tried >= 100][@harmless > 0][@unexplained = 0]'
expect_output 'mutants +[0-9]+ of [0-9]+ refuted; [0-9]+ unknown, [0-9]+ harmless, 0 unexplained'
expect_output 'harmless, ends in the same state .* pop %r11 -> pop %r10'
grep -q 'pop %r10' "$WORK/page.html" || fail "the page lacks the survivors"
expect_xpath '//testcase[contains(@name, "mutants-explained")][not(*)]' "$WORK/junit.xml"

# Each kind of change, and several obligations.
expect_caught user-gs swapgs
expect_caught equivalence jne
expect_caught equivalence jne je
expect_caught single-step 'test $0x10100' 'test $0x10000'
expect_caught equivalence 'test $0x10100' 'test $0x100,'
expect_caught fast-path 'shr $0x2f' 'shr $0x2e'
expect_caught equivalence 'mov 0x18(%rsp),%rsp' 'mov 0x10(%rsp),%rsp'
expect_caught equivalence 'pop %r15' 'pop %r14'
expect_caught equivalence sysretq sysretl
expect_xpath "$(mutant jne jmp)[@as='unknown'][contains(@by, 'no entry reaches')]"
# R11 already holds what the guard compared it with, but only on the way to SYSRET.
expect_xpath "$(mutant 'pop %r11' 'pop %r10')[starts-with(@location, 'fast')][@result='harmless'][not(effect)]"
expect_xpath "$(mutant 'pop %r11' 'pop %r10')[starts-with(@location, 'slow')][@result='caught']"
# Nothing between the handler and the exit decision is touched.
expect_no_xpath "$(mutant cli)"
expect_xpath '//mutant[1][@location="guard"][@part="exit"]'
expect_no_xpath '//mutant[starts-with(@location, "entry")][@part != "entry"]'

cp "$REPORT" "$WORK/first.xml"
run_xml 0 check "$KERNEL" --mutate --jobs 1
cmp "$REPORT" "$WORK/first.xml" || fail "the report depends on the threads"
expect_same_when_planted "$KERNEL" '//mutant[@result="harmless" or position() mod 3 = 0]'

# With no branch, all that follows the result is tried. A decision in a callee is followed there.
variant proved "$LOW" --mutate GUARD= LEAVE='SWAP; iretq' SLOW= CALL='sti; call *handler(%rip)' BEFORE_GUARD=cli
expect_caught no-irq-window cli
variant proved "$LOW" --mutate GUARD='call decide; test %al, %al; jz slow' \
  ELSEWHERE='decide: xor %eax, %eax; mov 8+RIP(%rsp), %rcx; cmp %rcx, 8+RCX(%rsp); jne 1f; shr $47, %rcx; jnz 1f;
    mov 8+RFLAGS(%rsp), %r11; cmp %r11, 8+R11(%rsp); jne 1f; test $0x10100, %r11; jnz 1f;
    cmpq $USER_CS, 8+CS(%rsp); jne 1f; cmpq $USER_SS, 8+SS(%rsp); sete %al; 1: ret'
expect_xpath "$(mutant sete setne)[starts-with(@location, 'decide')][@as='refuted']"

# A fault cannot show in a kernel that is refuted already.
variant equivalence --mutate TEST_CS=
expect_xpath '//mutation[@tried = 0][@verdict="unknown"]/reason'

# Holes that mutants of Linux showed. An entry that has lost its fast exit:
variant proved LEAVE='SWAP; iretq'
variant fast-path LEAVE='SWAP; iretq' '[entry entry]' 'fast = yes'
variant proved '[entry entry]' 'fast = yes'
# The user's page tables, loaded though isolation is off:
TABLES=('[machine]' 'isolation = *variable' 'user-cr3 = cr3 == (kernel_cr3 | 0x1000)' '[stable]' 'switch = variable')
SHARED=('[machine]' 'shared-cr3 = cr3 == kernel_cr3')
SWITCH='mov %cr3, %rax; or $0x1000, %rax; mov %rax, %cr3'
RETURN=(CALL='mov %cr3, %rax; and $~0x1000, %rax; mov %rax, %cr3; sti; call *handler(%rip); cli')
variant proved "${RETURN[@]}" BEFORE_GUARD="$SWITCH" "${TABLES[@]}"
variant user-cr3 "${RETURN[@]}" BEFORE_GUARD="$SWITCH" "${TABLES[@]}" "${SHARED[@]}"
variant proved "${RETURN[@]}" BEFORE_GUARD="cmpq \$0, variable(%rip); je guard; $SWITCH" "${TABLES[@]}" "${SHARED[@]}"
