#!/usr/bin/env bash
# What an image cannot say is unknown, `init` drafts it, and the drafts settle the result either way.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

microkernel() {
  build_kernel "$KERNEL" tests/kernels/microkernel.S "${@:2}"
  settles "$1"
}
microkernel proved
drafted 'at = *(current) + 0x40'
drafted 'rflags = 0x202'
expect_xpath "//assumption[@id='after_call'][contains(., 'interrupts = off')]"
sed -i '/^interrupts = off/d' "$PROFILE"
expect_check no-irq-window --profile "$PROFILE"
microkernel no-kernel-fault -DTEST_RIP=
# The entry saves two registers where the exit loads each other.
microkernel unknown -DSAVED=rax,rbx,rcx,rdx,rdi,rsi,rbp,r8,r9,r10,r11,r12,r13,r14,r15
expect_xpath "//entry[@name='entry'][@verdict='unknown']"
# The interrupt jumps to the function in a state that it was not proved from.
for spoiler in std 'wrgsbase %rsp' 'sti; nop'; do
  microkernel unknown "-DAFTER_HANDLER=$spoiler"
  expect_xpath "//entry[@name='tick'][not(@from)][@verdict='unknown']"
done
# So does a caller, which then belies the profile.
for caller in 'sti; nop' 'call helper'; do
  microkernel unknown "-DELSEWHERE=function caller; $caller; call after_call; function helper; swapgs; ret"
  expect_output 'caller changes GS, a selector or the flags'
done

# The handler returns the frame to resume.
variant unknown 'CALL=mov %rsp, %rdi; call serve; mov %rax, %rsp; cli' RESULT= 'ELSEWHERE=serve: jmp *handler(%rip)'
settles proved
drafted 'result = any_frame'

# The CPU's five words are copied to the task's stack through GS.
copy='.irp at, 4088, 4080, 4072, 4064, 4056; push %gs:\at; .endr'
gates unknown 'gate 128, irq, 0xee' "irq: swapgs; mov STACK, %rsp; $copy; serve; swapgs; iretq"
settles proved
drafted 'start.rsp = gs + 0x1000'
expect_xpath "//assumption[@id='aligned-gs']"
# The CPU rounds that stack down, where the GS base is not aligned.
gates equivalence 'set_msr 0xc0000101, 0xffff888000000008; gate 128, irq, 0xee' "irq: swapgs; mov STACK, %rsp; $copy; serve; swapgs; iretq" \
  '[entry irq]' 'start.rsp = gs + 0x1000'
expect_no_xpath "//assumption[@id='aligned-gs']"
# Three registers beside those words are no frame, and an exit that only the kernel was seen to reach is not proved.
three='push %rax; push %rcx; push %rdx'
gates unknown 'gate 3, irq, 0xee' "irq: testb \$3, 8(%rsp); jz 1f; $three; swapgs; mov STACK, %rsp; $copy; mov %gs:4048, %rax;
  mov %gs:4040, %rcx; mov %gs:4032, %rdx; 1: serve; swap_if_user; iretq"
expect_no_xpath "//exit[starts-with(@location, 'irq')][@verdict='proved']"

# The user's RSP stays in a per-CPU word.
variant unknown -w 'FIVE=push %r11; push %rcx' SAVE= 'GUARD=mov (%rsp), %rcx; shr $47, %rcx; jnz slow; testl $0x10100, 8(%rsp); jnz slow' \
  'RESULT=.irp r, edi, esi, edx, r8d, r9d, r10d; xor %\r, %\r; .endr' 'RESTORE=pop %rcx; pop %r11' \
  'LEAVE=mov SCRATCH, %rsp; swapgs; sysretq' SLOW=ud2 'CALL=call serve; cli' \
  'ELSEWHERE=serve: .rept 2000; incq variable(%rip); .endr; call *handler(%rip); ret'
settles proved
drafted 'user-rsp = gs + 0x0'

# GS is loaded from its selector.
variant unknown 'CALL=mov %gs, %ebx; mov %rsp, %rdi; call *handler(%rip); cli; swapgs; mov %ebx, %gs; swapgs'
settles proved
expect_xpath "//assumption[@id='flat-gs'][@source='profile']"
variant user-gs 'CALL=call *handler(%rip); cli; xor %ebx, %ebx; mov %ebx, %gs' '[machine]' 'flat-gs = yes' \
  'GUARD=mov %gs:24, %rcx; jmp slow'
# Nothing need be said of an image that cannot set a base.
no_gs=(SWAP= 'ENTER=mov %rsp, variable(%rip); mov variable + 8(%rip), %rsp' 'AFTER_GUARD=xor %ebx, %ebx; mov %ebx, %gs'
  'FIVE=push $USER_SS; push variable(%rip); push %r11; push $USER_CS; push %rcx')
variant proved "${no_gs[@]}"
expect_xpath "//assumption[@id='flat-gs'][@source='image']"
variant user-gs "${no_gs[@]}" 'ELSEWHERE=set_base: mov $0xc0000101, %ecx; wrmsr; ret'

# A word in the frame says whether to run SWAPGS.
marked() {
  gates "$1" 'gate 128, irq, 0xee' "irq: push \$1; swapgs; serve; testb \$$2, (%rsp); lea 8(%rsp), %rsp; jz 1f; swapgs; 1: iretq"
}
marked unknown 1
expect_output 'whether to run SWAPGS'
marked user-gs 2

# Code with no symbols at all.
variant unknown 'ELSEWHERE=start: swapgs; iretq' -s
expect_output 'the image has no symbols'
settles proved
grep -q '^exits = 0xffffffff8' "$PROFILE" || fail 'the exit is not waived by its address'

# A guess at the entry, where LSTAR is written from a variable.
variant unknown 'SETUP=set_msr 0xc0000081, STAR << 32; set_msr 0xc0000084, FMASK; lea entry(%rip), %rax; call *handler(%rip)'
settles proved
