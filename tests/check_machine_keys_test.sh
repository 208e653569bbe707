#!/usr/bin/env bash
# Each key of [machine], [entry] and [frame], in a kernel whose verdict it changes.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

variant proved SETUP= '[machine]' 'star = 0x0023001000000000' 'fmask = 0x47700' '[entry entry]'
variant no-irq-window SETUP= '[machine]' 'star = 0x0023001000000000' 'fmask = 0x47500' '[entry entry]'
variant equivalence SETUP= '[MACHINE]' 'Star = 0x0020001000000000' 'fmask = 0x47700' '[entry entry]' 'Via = syscall'

by_width=TEST_RIP='cmpb $0, wide(%rip); je 1f; shr $9, %rcx; 1: shr $47, %rcx; jnz slow'
variant no-kernel-fault "$by_width" ELSEWHERE='.section .rodata; wide: .quad 1' '[machine]' 'va-bits = 48 57'
variant proved "$by_width" ELSEWHERE='.section .rodata; wide: .quad 1' '[machine]' 'va-bits = 48 57' 'la57 = yes'

table() { echo "ELSEWHERE=.data; gdt: .quad 0, 0, 0, 0, 0xcffb000000ffff, 0xcff3000000ffff, $1"; }
variant proved "$(table 0xaffb000000ffff)" '[machine]' 'gdt = gdt'
variant equivalence "$(table 0xcffb000000ffff)" '[machine]' 'gdt = gdt'
variant equivalence '[machine]' 'gdt = any'
variant equivalence '[machine]' 'cached-ss = any'
expect_no_xpath "//assumption[@id='cached-ss-usable']"

variant proved SWAP=
variant user-gs SWAP= '[machine]' 'swaps-gs = yes'

# Work flags, here behind a pointer.
work=('[machine]' 'work-flags = *(gs + 16) + 8' 'work-mask = 6')
stable=('[stable]' 'task = gs + 16')
work_loop() {
  echo "BEFORE_GUARD=1: mov %gs:16, %rax; testb \$$1, 8(%rax); jz 2f; sti; call *handler(%rip); cli; jmp $2; 2:"
}
variant proved "$(work_loop 6 1b)" "${work[@]}" "${stable[@]}"
expect_verdict no-pending-work proved
variant no-pending-work "$(work_loop 6 1b)" "${work[@]}"
variant no-pending-work "$(work_loop 2 1b)" "${work[@]}" "${stable[@]}"
variant no-pending-work "$(work_loop 6 2f)" "${work[@]}" "${stable[@]}"
variant no-pending-work "$(work_loop 6 1b)" AFTER_GUARD='sti; nop; cli' "${work[@]}" "${stable[@]}"
variant no-pending-work "$(work_loop 6 1b)" "${work[@]::2}" "${stable[@]}"

# Page tables.
to_kernel='mov %cr3, %rsp; btr $12, %rsp; mov %rsp, %cr3' to_user='mov %cr3, %rax; bts $12, %rax; mov %rax, %cr3'
tables=(ENTER="swapgs; mov %rsp, SCRATCH; $to_kernel; mov STACK, %rsp" '[machine]' 'user-cr3 = cr3 & 0x1000')
variant proved "${tables[@]}" 'isolation = yes' BEFORE_GUARD="$to_user"
expect_verdict user-cr3 proved
variant user-cr3 "${tables[@]}" 'isolation = yes' AFTER_GUARD="$to_user"
variant proved "${tables[@]}" 'isolation = no'
variant user-cr3 "${tables[@]}" 'isolation = no' 'shared-cr3 = cr3 & 0x1000'
only_64=(BEFORE_GUARD="cmpw \$0x23, CS(%rsp); je 1f; $to_user; 1:" "${tables[@]}" 'isolation = yes')
variant user-cr3 "${only_64[@]}"
variant proved "${only_64[@]}" 'exempt-32-bit = yes'
variant user-cr3 "${tables[@]}" 'isolation = yes' 'exempt-32-bit = yes'

# VERW.
verw=('[machine]' 'verw = yes' SLOW='restore; verw variable(%rip); swapgs; iretq')
variant proved "${verw[@]}" AFTER_RESTORE='verw variable(%rip)'
expect_verdict buffers-cleared proved
variant buffers-cleared "${verw[@]}"
variant buffers-cleared "${verw[@]}" AFTER_GUARD='verw variable(%rip)'
variant buffers-cleared "${verw[@]}" AFTER_RESTORE='verw %ax'
variant proved '[machine]' 'verw = no'

# Interrupts, exceptions and a new task's first return.
body='cld; save; call *handler(%rip); cli; restore; swapgs; iretq'
variant unknown ELSEWHERE="timer: swapgs; $body"
variant proved ELSEWHERE="timer: swapgs; $body" '[entry timer]' 'via = interrupt'
expect_xpath "//route[@entry='timer'][@verdict='proved']"
variant equivalence ELSEWHERE="timer: swapgs; ${body/restore/restore; xchg %rcx, %r11}" '[entry timer]' 'via = interrupt'
variant equivalence ELSEWHERE="timer: swapgs; ${body/restore/restore; mov %rbx, %rax}" '[entry timer]' 'via = interrupt'
variant equivalence ELSEWHERE="timer: swapgs; ${body/save/mov \$32, %eax; save}" '[entry timer]' 'via = interrupt'
variant equivalence ELSEWHERE="timer: swapgs; ${body/save/xor %edi, %edi; save}" '[entry timer]' 'via = interrupt'
variant proved ELSEWHERE="fault: add \$8, %rsp; swapgs; $body" '[entry fault]' 'via = interrupt' 'error-code = yes'
variant equivalence ELSEWHERE="fault: swapgs; $body" '[entry fault]' 'via = interrupt' 'error-code = yes'
variant proved ELSEWHERE="fault: add \$8, %rsp; swapgs; $body" '[entry fault]' 'via = interrupt' 'start.push = 14'
variant proved ELSEWHERE="timer: swapgs; $body; timer2: jmp timer" '[entry all]' 'symbols = tim*' 'via = interrupt'
expect_xpath "//entry[@name='timer2']"
variant proved ELSEWHERE="timer: swapgs; $body; old: sysretl" '[waive old]' 'exits = old' 'reason = It is unused.' \
  '[entry some]' 'symbols = missing timer old' 'via = interrupt' 'first-only = yes' 'optional = yes'
variant error '[entry missing]'
expect_error 'no symbol missing'
variant proved ELSEWHERE='nested: iretq' '[entry nested]' 'via = interrupt' 'from = kernel'
expect_xpath "//exit[@returns='kernel']"
variant unknown ELSEWHERE='nested: orb $3, 8(%rsp); iretq' '[entry nested]' 'via = interrupt' 'from = both'

slots=()
for name in r15 r14 r13 r12 r11 r10 r9 r8 rbp rdi rsi rdx rcx rbx rax rip cs rflags rsp ss; do
  slots+=("$name = $((${#slots[@]} * 8))")
done
fork=('[entry fork]' 'via = resume' 'frame = saved' '[frame saved]' "${slots[@]}")
variant proved ELSEWHERE='fork: cli; jmp slow' "${fork[@]}"
variant no-irq-window ELSEWHERE='fork: jmp slow' "${fork[@]}"
variant no-kernel-fault ELSEWHERE='fork: cli; jmp fast' "${fork[@]}"
variant error ELSEWHERE='fork: cli; jmp slow' "${fork[@]::2}"
expect_error 'needs a \[frame\]'

# Registers that are not given back, and those that a stub has moved.
variant equivalence BEFORE_GUARD='movq $0, R10(%rsp)' '[entry entry]' 'clobbers = r10'
variant proved BEFORE_GUARD='movq $0, R10(%rsp)' '[entry entry]' 'undefined = r10'
variant proved AFTER_RESTORE='xor %r8d, %r8d; xor %ebx, %ebx' '[entry entry]' 'clobbers = r8 RBX'
variant proved AFTER_RESTORE='xor %r8d, %r8d; xor %ebx, %ebx' '[entry entry]' 'clobbers = r8, rbx'
variant proved ENTER='xchg %r8, %r9; swapgs; mov %rsp, SCRATCH; mov STACK, %rsp' '[entry entry]' 'start.r8 = r9' \
  'start.r9 = r8'

# 32-bit SYSCALL.
compat=(USER_CS=0x23 TEST_RIP='shr $32, %rcx; jnz slow' LEAVE='mov 24(%rsp), %rsp; swapgs; sysretl' SETUP=
  '[machine]' 'star = 0x0023001000000000' 'fmask = 0x47700' '[entry entry]')
variant proved "${compat[@]}" 'via = syscall32'
variant fast-path "${compat[@]}" 'via = syscall'

# A frame that is not on the stack of the call.
on_other_stack=CALL='mov %rsp, %rbx; mov %gs:16, %rsp; sti; call *handler(%rip); cli; mov %rbx, %rsp'
variant proved "$on_other_stack"
variant proved "$on_other_stack" '[frame]' 'at = rbx' "${slots[@]}"
variant equivalence "$on_other_stack" '[frame]' 'at = rbx' "${slots[@]}" '[frame]' 'at = rbx' "${slots[@]:2}" \
  'r14 = 0' 'r15 = 8'
per_cpu=(ENTER='swapgs; mov %rsp, SCRATCH; mov $area + 160, %rsp' ELSEWHERE='.bss; area: .skip 160'
  CALL='mov STACK, %rsp; sti; call *handler(%rip); cli; mov $area, %rsp')
variant proved "${per_cpu[@]}" '[frame]' 'at = area' "${slots[@]}"
behind=(ENTER='swapgs; mov %rsp, SCRATCH; mov %gs:16, %rsp; add $160, %rsp'
  CALL='mov STACK, %rsp; sti; call *handler(%rip); cli; mov %gs:16, %rsp' '[frame]' 'at = *(gs + 16)' "${slots[@]}")
variant proved "${behind[@]}" "${stable[@]}"
variant equivalence "${behind[@]}"
marked=(FIVE='push $0; push $0x2b; push SCRATCH; push %r11; push $0x33; push %rcx'
  BEFORE_GUARD='cmpq $0, SS + 8(%rsp); jne fast' '[frame]' "${slots[@]}")
variant proved "${marked[@]}"
variant equivalence "${marked[@]}" 'size = 168'
variant error '[frame]' 'rip = 8' 'rsp = 8'
expect_error 'same offset'
