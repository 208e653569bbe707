#!/usr/bin/env bash
# A mutant that is proved and ends differently is unexplained, until the profile names that very effect.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
. tests/mutation_lib.sh

# leaving EXPECTED ASSEMBLY PROFILE_LINE...: mutates a kernel that runs this before it leaves by IRETQ.
leaving() {
  variant "$1" "$LOW" --mutate GUARD= AFTER_GUARD="$2" LEAVE='SWAP; iretq' SLOW= "${@:3}"
  [[ $1 == error ]] || expect_counts_agree
}

# survives ASSEMBLY INSTRUCTION EFFECT WRONG_KEY KEY...: removing the instruction has the effect, which the last
# keys explain and the wrong one does not.
survives() {
  leaving unknown "$1" '[outside wrong]' "$4" 'reason = why'
  expect_xpath "$(mutant "$2")[@result='unexplained']/effect[@name='$3'][not(@outside)]"
  expect_no_xpath '//exit[@verdict != "proved"]'
  leaving proved "$1" '[outside named]' "${@:5}" 'reason = because'
  expect_xpath "$(mutant "$2")[@result='harmless']/effect[@name='$3'][@outside='named']"
  expect_xpath '//mutation/outside[@id="named"][@reason="because"]'
}

WRITE_MSR='mov $0x48, %ecx; mov $1, %eax; xor %edx, %edx; wrmsr'
leaving unknown "$WRITE_MSR" --junit="$WORK/junit.xml" --html="$WORK/page.html"
expect_xpath '//image[@verdict="unknown"]/mutation[@verdict="unknown"][@unexplained > 0]'
expect_output 'unexplained, may differ in: msr 0x48 .* wrmsr -> removed'
expect_xpath '//testcase[contains(@name, "mutants-explained")]/error' "$WORK/junit.xml"
grep -q 'msr 0x48' "$WORK/page.html" || fail "the page lacks the effect"
# The value counts too, and so does the neighbouring MSR.
expect_xpath "$(mutant 'mov $0x1,%eax' 'mov $0x0')/effect[@name='msr 0x48']"
expect_xpath "$(mutant 'mov $0x48' 'mov $0x49')/effect[@name='msr 0x49']"
survives "$WRITE_MSR" wrmsr 'msr 0x48' 'msr = 0x49' 'msr = 0x48' 'last-msr = 0x49'
expect_output 'harmless, outside the obligations: named .* \[outside named\] because'

survives 'incq variable(%rip)' incq 'memory at variable' 'memory = variable + 1' 'memory = variable'
survives 'movb $1, %gs:33' movb 'per-CPU memory at 0x21' 'memory = gs + 34' 'memory = gs + 32' 'bytes = 2'
survives 'mov variable(%rip), %eax; btsl %eax, %gs:64' bts 'per-CPU memory indexed from 0x40' 'memory = gs + 64' 'memory = gs + 64' 'indexed = yes'
survives 'movq $0, -16(%rsp); call 1f; 1: lea 8(%rsp), %rsp' movq stack 'tlb = yes' 'stack = yes'
survives 'verw variable(%rip)' verw verw 'instructions = invlpg' 'instructions = verw'
survives 'mov RIP(%rsp), %rax; cmp %rax, %rax; je 1f; ud2; 1:' cmp trap 'stack = yes' 'traps = yes'
survives 'mov RIP(%rsp), %rax; 1: shr %rax; jnz 1b' shr 'endless loop' 'traps = yes' 'loops = yes'
survives 'mov %cr3, %rax; mov %rax, %cr3' 'mov %rax,%cr3' tlb 'stack = yes' 'tlb = yes' 'cr3-bits = ~0'
leaving unknown 'mov %cr3, %rax; or $0x18, %rax; mov %rax, %cr3' '[outside caching]' 'tlb = yes' 'cr3-bits = 8' \
  'reason = why'
expect_xpath "$(mutant 'or $0x18' 'or $0x10')[@result='harmless']/effect[@name='cr3']"
expect_xpath "$(mutant 'or $0x18' 'or $0x8')[@result='unexplained']/effect[@name='cr3']"

# No obligation speaks of what a clobbered register holds, if it is no secret.
variant proved "$LOW" --mutate AFTER_RESTORE='xor %r10d, %r10d' '[entry entry]' 'clobbers = r10'
expect_xpath "$(mutant xor)[@result='harmless']/effect[@name='r10'][@outside='clobbers']"
# Nor of a system call's result.
RESULT=("$LOW" --mutate BEFORE_GUARD='mov RIP(%rsp), %rcx; movq $0, RAX(%rsp)' GUARD= LEAVE='SWAP; iretq' SLOW=
  '[outside result]' 'reason = why' 'memory = frame + 112' 'registers = rax')
variant unknown "${RESULT[@]}" 'entries = another'
expect_xpath "$(mutant movq)[@result='unexplained']/effect[@name='rax']"
variant proved "${RESULT[@]}"

# Nothing excuses a segment base.
leaving unknown 'xor %eax, %eax; wrfsbase %rax' '[outside all]' 'instructions = *' 'reason = why'
expect_xpath "$(mutant wrfsbase)[@result='unexplained']/effect[@name='FS base']"

leaving error "$WRITE_MSR" '[outside a]' 'msr = 0x48'
expect_error 'needs a reason'
leaving error "$WRITE_MSR" '[outside a]' 'reason = why'
expect_error 'names no effect'
leaving error "$WRITE_MSR" '[outside a]' 'bytes = 8' 'reason = why'
expect_error 'needs the memory'
leaving error "$WRITE_MSR" '[outside a]' 'msr = nowhere' 'reason = why'
expect_error 'nowhere. means nothing'
