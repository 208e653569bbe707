#!/usr/bin/env bash
# What the way in must do: keep the user's state, and leave the user's GS base and page tables.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# interrupt EXPECTED BEFORE_SAVING AFTER_THE_CALL [PROFILE_LINE...]
interrupt() {
  local swap=${SWAP-swapgs}
  variant "$1" ELSEWHERE="irq: $swap; cld; $2; save; mov %rsp, %rdi; call *handler(%rip); cli; $3; restore; $swap; iretq" \
    '[entry irq]' 'via = interrupt' "${@:4}"
}
interrupt proved '' ''
interrupt equivalence 'xor %r10d, %r10d' ''
interrupt equivalence 'xor %eax, %eax' ''
interrupt equivalence '' 'mov %rax, RAX(%rsp)'
interrupt proved '' 'mov %rax, RAX(%rsp)' 'result = yes'
interrupt round-trip '' 'movq $0, RDI(%rsp); call *handler(%rip); cli'

# One entry's SWAPGS shows that the other needs it too.
SWAP='' interrupt user-gs '' ''
SWAP='' interrupt proved '' '' '[machine]' 'swaps-gs = no'

# The selectors are the caller's, too.
variant round-trip SAVE='save; cmp $77, %rax; jne 1f; movq $0x23, CS(%rsp); 1:'
variant round-trip SAVE='save; cmp $77, %rax; jne 1f; movq $0, SS(%rsp); 1:'

# switch EXPECTED ON_THE_WAY_IN ON_THE_WAY_OUT USER_CR3
switch() {
  variant "$1" SAVE="save; mov %cr3, %rax; $2; mov %rax, %cr3" AFTER_GUARD="mov %cr3, %rax; $3; mov %rax, %cr3" \
    SLOW="mov %cr3, %rax; $3; mov %rax, %cr3; restore; swapgs; iretq" '[machine]' 'isolation = yes' "user-cr3 = $4"
}
switch proved 'btr $12, %rax' 'bts $12, %rax' 'cr3 == (kernel_cr3 | 0x1000)'
switch no-irq-window 'btr $11, %rax' 'bts $12, %rax' 'cr3 == (kernel_cr3 | 0x1000)'
variant no-irq-window '[machine]' 'isolation = yes' 'user-cr3 = cr3 == (kernel_cr3 | 0x1000)'
# This relation must not be held of the entry's CR3 and itself, which would rule out every state.
switch user-cr3 'sub $0x1000, %rax' 'add $0x2000, %rax' 'cr3 == kernel_cr3 + 0x1000'

# A switch that is never on, or a mask with no bit, proves nothing.
variant proved '[machine]' 'isolation = *variable & 1 == 2' 'user-cr3 = cr3 == 0' 'work-flags = gs + 16' 'work-mask = 0'
expect_no_xpath "//obligation[@id='user-cr3' or @id='no-pending-work'][@verdict!='not-applicable']"
expect_xpath "//assumption[@id='switches'][contains(., 'work-mask = 0')]"
variant no-pending-work BEFORE_GUARD='movq $0, %gs:16' '[machine]' 'work-flags = gs + 16'

# The address width may be a variable's to say.
wide=('[machine]' 'va-bits = 48 57' 'la57 = *variable')
variant proved TEST_RIP='shr $47, %rcx; cmpq $0, variable(%rip); je 1f; shr $9, %rcx; 1: test %rcx, %rcx; jnz slow' "${wide[@]}"
variant no-kernel-fault TEST_RIP='shr $56, %rcx; jnz slow' "${wide[@]}"

# Ways in that are easy to overlook.
variant unknown LEAVE='mov 24(%rsp), %rsp; swapgs; last: sysretq' ELSEWHERE='other: jmp last + 1'
variant proved --entry=entry
expect_xpath "//waiver[@id='other-entries']"
variant error ELSEWHERE='other: mov $0xc0000084, %ecx; xor %eax, %eax; xor %edx, %edx; 1: nop; nop; ret;
  .pushsection .altinstructions, "a"; .long 1b - ., 2f - .; .word 5; .byte 2, 2; .popsection;
  .pushsection .altinstr_replacement, "ax"; 2: wrmsr; .popsection'
expect_error 'two values to FMASK'

# Calls that only fill the return stack lose no path.
fill='cmpq $0, variable(%rip); je 9f; mov $16, %ecx; 1: call 2f; int3; 2: call 3f; 4: pause; lfence; jmp 4b;
  3: add $16, %rsp; dec %ecx; jnz 1b'
variant proved SAVE="save; $fill; 9:"
variant user-gs SAVE="save; $fill; swapgs; 9:"

variant proved SWAP=
expect_xpath "//assumption[@id='no-swapgs']"

# Nor does a helper that calls itself.
variant user-gs SAVE='save; cmpq $0, variable(%rip); je 9f; mov $2, %ebx; call helper; 9:' \
  ELSEWHERE='helper: dec %ebx; jz 1f; call helper; ret; 1: swapgs; ret'

# The profile's SYSENTER_CS must be the image's.
variant proved ELSEWHERE='other: set_msr 0x174, 0x10; ret' '[machine]' 'sysenter-cs = 0x10'
variant error ELSEWHERE='other: set_msr 0x174, 0x10; ret' '[machine]' 'sysenter-cs = 8'
expect_error 'the image writes 0x10'
