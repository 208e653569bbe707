#!/usr/bin/env bash
# The ways in: every gate of the IDT is run from both modes, and is held to entry-state and entry-frame.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

expect_cases tests/kernels/entries

irq='irq: swap_if_user; serve; swap_if_user; iretq'
fault='fault: swap_if_user 8; serve; add $8, %rsp; swap_if_user; iretq'
gates proved 'gate 32, irq; gate 14, fault' "$irq; $fault"
expect_xpath "//entry[@name='fault'][@vector=14][@from='kernel']/obligation[@id='entry-frame'][@verdict='proved']"

# Ring 3 has an SS of its own ring.
gates proved 'gate 32, irq' 'irq: testb $3, 32(%rsp); jz 1f; swapgs; 1: serve; swap_if_user; iretq'

# The vector decides whether there is an error code, and INT n pushes none.
gates entry-state 'gate 14, irq' "$irq"
gates entry-state 'gate 6, fault' "$fault"
gates user-gs 'gate 14, fault, 0xee' "$fault"
by_cs=('[waive by-cs]' 'entries = fault' 'obligations = iret-fault' 'reason = Only its error code is under test.')
gates proved 'gate 21, irq; gate 22, irq; gate 13, fault' "$irq; $fault" "${by_cs[@]}"
expect_xpath "//assumption[@id='unused-vectors']"
gates proved 'gate 0, irq; gate 24, fault; gate 13, fault' "$irq; $fault" "${by_cs[@]}"
expect_xpath "//assumption[@id='unused-vectors']"
gates proved 'gate 0, irq; gate 15, fault; gate 13, fault' "$irq; $fault" "${by_cs[@]}"
gates entry-state 'mov $1 << 23, %eax; mov %rax, %cr4; gate 21, irq; gate 22, irq; gate 13, fault' "$irq; $fault"
gates entry-state 'gate 0, irq; gate 16, fault; gate 13, fault' "$irq; $fault"

# An allocated table is whole unless other code can get at it.
allocated() {
  variant "$1" -Wp,-include,tests/kernels/entries/idt.h "ELSEWHERE=$irq; page_alloc: jmp *handler(%rip); page: jmp *handler(%rip)" \
    "SETUP=set_msrs; gate 0, irq; call ${3:-page_alloc}; mov %rax, %rdx; mov %rax, %rdi; lea idt(%rip), %rsi; movsq; movsq;
    sub \$16, %rsp; movw \$15, (%rsp); mov %rdx, 2(%rsp); lidt (%rsp); add \$16, %rsp; $2; xor %eax, %eax; .lcomm idt, 16"
}
allocated proved nop
expect_output '1 gate in an allocated table'
allocated unknown 'mov %rdx, variable(%rip)'
allocated unknown 'mov %rdx, %rdi; call *handler(%rip)'
allocated unknown 'mov %rax, (%rdx,%rbx)'
allocated unknown 'sidt variable(%rip)'
allocated unknown nop page

# STAR gets its selectors by a read, an OR and a write.
adds_star() {
  variant "$1" "SETUP=mov \$0xc0000081, %ecx; rdmsr; or $2, %edx; wrmsr; set_msr 0xc0000082, entry; set_msr 0xc0000084, FMASK"
}
adds_star proved '$0x00230010'
expect_output 'added at setup\+0x[0-9a-f]+ to a value that is taken to be 0'
adds_star equivalence '$0x00200010'
adds_star error %ebx

# A section that names a gate's code, and has no `via`, is about that gate.
gates proved 'gate 32, irq' "$irq" '[entry irq]' 'from = user'
expect_no_xpath "//entry[@name='irq'][@from or @via='syscall']"

# Set-up code that nothing calls, beside some that is called, makes no entry.
unused='function unused; set_msr 0xc0000083, stale; ret; .size unused, . - unused; stale: call *handler(%rip); ud2'
variant proved "ELSEWHERE=$unused; boot: call setup; ud2"
expect_output 'unused: taken not to make an entry of stale'
variant entry-state "ELSEWHERE=$unused; boot: call setup; call unused; ud2"
variant entry-state "ELSEWHERE=$unused"
# It may be called through an offset from the word itself, or from its table. Unwind information calls nothing.
for offset in '.long unused - .' '.long other - table, unused - table' '.quad other - table, unused - table'; do
  variant entry-state "ELSEWHERE=$unused; function other; ret; .size other, 1; boot: call setup; lea table(%rip), %rax; ud2; .section .rodata; .balign 8; table: $offset"
done
variant proved "ELSEWHERE=$unused; boot: call setup; ud2; .section .rodata; .balign 4; .long unused - ., stale - unused"

# A gate that only INT n in user mode takes is a system call.
always='irq: swapgs; serve; swapgs; iretq'
gates proved 'gate 128, irq, 0xee' "$always"
gates entry-state 'gate 32, irq' "$always"
expect_xpath "//counterexample[@from='kernel']"
gates proved 'gate 32, irq' "$always" CALL='call *handler(%rip); cli'
expect_xpath "//assumption[@id='no-sti']"
gates proved 'gate 32, irq' "$always" '[entry irq]' 'via = interrupt'
expect_xpath "//assumption[@id='irq'][contains(., 'from = user')]"

# A return to kernel mode gives back what it found.
gates entry-state 'gate 32, irq' 'irq: swap_if_user; serve; swapgs; iretq' --replay
expect_xpath "//counterexample[contains(finding, 'another GS base')]/replay[@result='confirmed']"
tables='push %rax; mov %cr3, %rax; or $0x1000, %rax; mov %rax, %cr3; pop %rax'
gates entry-state 'gate 32, irq' "irq: swap_if_user; serve; testb \$3, 8(%rsp); jnz 1f; $tables; iretq; 1: swapgs; iretq"
expect_output 'other page tables'

# A register that is lost, before the frame or in it.
gates entry-frame 'gate 32, irq' "${irq/serve/xor %r9d, %r9d; serve}"
expect_output 'r9 has not been saved'
gates entry-frame 'gate 32, irq' "${irq/serve/movq \$0x33, 8(%rsp); serve}" --replay
expect_xpath "//counterexample/replay[@result='confirmed'][@note='the slot held 0x33']"
gates proved 'gate 32, irq' "${irq/serve/orq \$0x10000, 16(%rsp); serve}"

# Stubs that differ only in their vector are one entry, which must be right for each.
stubs='one: push $32; jmp common; two: push $33; jmp common; three: push $40; jmp common'
common="common: swap_if_user 8; cmpq \$ODD, (%rsp); jne 1f; swapgs; 1: serve; add \$8, %rsp; swap_if_user; iretq"
gates proved 'gate 32, one; gate 33, two; gate 40, three' "$stubs; $common" ODD=34
expect_equal "$(xpath "count(//entry[@via='interrupt'])")" 2
gates entry-state 'gate 32, one; gate 33, two; gate 40, three' "$stubs; $common" ODD=40

# Kernel code has DF clear unless something can set it.
lazy='irq: swap_if_user; testb $3, 8(%rsp); jz 9f; cld; 9: save; mov %rsp, %rdi; call count; cli; restore; swap_if_user; iretq; count: incq variable(%rip); ret'
gates entry-state 'gate 32, irq' "$lazy"
gates proved 'gate 32, irq' "$lazy" CALL='sti; call count; cli'
expect_xpath "//assumption[@id='no-std']"
gates entry-state 'gate 32, irq' "$lazy; backwards: std; rep movsb; cld; ret" CALL='sti; call count; cli'

# A helper that runs before CLD is no handler, and a stop needs no frame.
gates proved 'gate 32, irq' "${irq/serve/cld; push %rax; pushf; std; call count; popf; pop %rax; serve}; count: incq variable(%rip); ret"
gates proved 'gate 8, stop' 'stop: call halt; halt: cli; hlt; jmp halt'

# A gate that may be missed is unknown, unless a profile names the interrupts.
unread='rdtsc; shl $32, %rax; mov %rax, idt + 16 * 33(%rip); gate 32, irq'
gates unknown "$unread" "$irq"
expect_output 'the IDT may have gates that no run covers'
gates proved "$unread" "$irq" '[entry irq]' 'via = interrupt'
expect_xpath "//assumption[@id='idt']"

# What an entry stores on purpose is named, and printed.
marked=(SAVE='save; movq $0, R9(%rsp)' '[entry entry]' 'clobbers = r9' '[frame]' 'r9 = 48' 'rip = 120')
variant entry-frame "${marked[@]}"
run_xml 1 check "$KERNEL" --profile <(printf '%s\n' "${marked[@]:1}" '[saves marks]' 'r9 = 0' 'reason = It is a mark.')
expect_verdict entry-frame proved
expect_xpath "//saves[@id='marks'][@reason='It is a mark.']"

# A C function that ends the machine is a handler, and a callee that cuts RSP short cannot be summarised.
long='fatal: .rept 16; incq variable(%rip); .endr; 1: hlt; jmp 1b'
gates entry-state 'gate 8, stop' "stop: swap_if_user 8; call fatal; $long"
variant unknown AFTER_GUARD='call cut' ELSEWHERE='cut: incq variable(%rip); .rept 80; nop; .endr; lea (%rsp), %esp; ret'

# Kernel code runs on the selector of its gates, so a comparison with that tells the mode.
compare='cmpw $0x10, 8(%rsp); je 1f; swapgs; 1:'
gates proved 'gate 32, irq' "irq: $compare; serve; $compare; iretq"
gates entry-state 'gate 32, irq' "irq: ${compare/0x10/0x8}; serve; ${compare/0x10/0x8}; iretq"

# A gate that cannot lead into the kernel's code.
gates unknown 'gate 32, irq, 0x8c' "$irq"
expect_output 'no interrupt or trap gate'
gates unknown 'gate 32, irq; movw $0x33, idt + 32 * 16 + 2(%rip)' "$irq"

# A first callee leaves DF set for the next, unless its own callee's is undone.
spoiler='spoil: incq variable(%rip); std; ret'
twice() { gates "$1" 'gate 32, irq' "irq: swap_if_user; save; cld; call $2; call *handler(%rip); cli; restore; swap_if_user; iretq; $spoiler; $3"; }
twice entry-state spoil ''
twice proved mend 'mend: call spoil; cld; ret'

# Handlers that a compiler has made save registers as they like, below the frame that they pass on.
for compiler in gcc clang; do
  "$compiler" -O2 -ffreestanding -nostdlib -static -fno-pie -no-pie -mno-red-zone -mgeneral-regs-only -w \
    -o "$KERNEL" tests/kernels/interrupt_functions.c
  expect_check proved
done
