#!/usr/bin/env bash
# Every return in an image is accounted for, and whatever was not examined is unknown.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# A way into the tail that no entry takes.
for side_entry in 'jmp fast' 'test %eax, %eax; jz fast; ret' 'call fast' 'jmp slow - 3' 'jmp slow' '.skip 200, 0x90; jmp fast' \
  '.section .init.text, "ax"; other: jmp fast' 'xbegin fast; ret' '.skip 2000, 0x90; xbegin fast; .skip 200, 0x90; ret'; do
  variant unknown ELSEWHERE="fork: $side_entry"
  expect_output '(fork|other).* leads past the exit decision'
done
variant unknown TEST_SS='late: cmpq $0x2b, SS(%rsp); jne slow' ELSEWHERE='fork: jmp late'
variant unknown TEST_SS='cmpq $0x2b, SS(%rsp); je fast; jmp slow; fork: nop'
variant proved ELSEWHERE='fork: jmp guard'
expect_xpath "//assumption[@id='joins'][contains(., 'fork')]"
variant proved ELSEWHERE='fork: jmp entry'
variant proved TEST_SS='cmpq $0x2b, SS(%rsp); je fast; jmp slow; .p2align 6'
variant proved ELSEWHERE='.section .rodata; .byte 0xe9; .long fast - . - 4'
variant proved ELSEWHERE='other: .byte 0x48, 0xb8, 0, 0, 0, 0xe9; .long fast - . - 4; ret'

# Code behind a branch that cannot be taken is no side entry, unless there is another way to it.
to_kernel='testb $3, CS(%rsp); jz kernel; restore; swapgs; 1: iretq; kernel: restore; jmp 1b'
variant proved SLOW="$to_kernel"
variant unknown SLOW="$to_kernel" ELSEWHERE='trap: jmp kernel'
variant unknown SLOW="$to_kernel" ELSEWHERE='.globl kernel'

# Returns that no entry reaches, and bytes that only look like one.
for stray in sysretq sysretl sysexitl sysexitq iretq '.section .init.text, "ax"; sysretq' '.byte 0x4f, 0x0f, 0x07' \
  '.byte 0x66, 0x48, 0xcf' 'push $0x2b; push %rsi; push $0x202; push $0x33; push %rdi; iretq'; do
  variant unknown ELSEWHERE="stray: $stray"
  expect_xpath "//exit[@verdict='unknown']"
  expect_xpath "//exit[@instruction='sysretq'][@verdict='proved']"
done
# The CPU does not stop at the end of a section.
across() { echo "ELSEWHERE=.section .one, \"ax\"; stray: .byte $1; .section .two, \"ax\"; .byte $2, 0xc3"; }
for halves in '0x48,0x0f 0x07' '0x0f 0x35' '0xca,8 0' '0xf3,0x0f,0x01 0xca'; do
  variant unknown "$(across "${halves% *}" "${halves#* }")"
  expect_output 'runs on into the next section'
done
variant proved "$(across 0xb0,0x0f 0x07)"
variant proved ELSEWHERE='other: mov $0x070f48, %eax; mov $0xcf48, %ecx; ret'
expect_equal "$(xpath "count(//match[@kind='interior'])")" 2
variant proved ELSEWHERE='.data; sysretq; .section .rodata; iretq'
variant unknown ELSEWHERE='other: mov $0x070f48, %eax; jmp other + 1'
variant no-kernel-fault BEFORE_GUARD='cmpb $0, %gs:16; je 1f + 1; 1: mov $0x070f48, %eax'
sync='mov %ss, %eax; push %rax; push %rsp; addq $8, (%rsp); pushfq; mov %cs, %eax; push %rax; push $1f; iretq; 1: ret'
variant proved ELSEWHERE="sync: $sync"
expect_xpath "//exit[@returns='kernel']"
variant proved ELSEWHERE='reload: mov %rsp, %rax; push $0x18; push %rax; pushfq; push $0x10; push $1f; iretq; 1: ret'
variant proved BEFORE_GUARD='call sync; cli' ELSEWHERE="sync: $sync"

# A second exit is judged by itself.
variant proved BEFORE_GUARD='cmpb $0, %gs:16; je guard; GUARD; restore; LEAVE'
expect_equal "$(xpath "count(//exit[@instruction='sysretq'][@verdict='proved'])")" 2
variant no-kernel-fault BEFORE_GUARD='cmpb $0, %gs:16; je guard; restore; LEAVE'
expect_equal "$(xpath "count(//exit[@instruction='sysretq'][@verdict='proved'])")" 1
early='cmp $500, %rax; jb 1f; mov $-38, %rax; mov SCRATCH, %rsp; swapgs; sysretq; 1:'
variant no-kernel-fault ENTER="swapgs; mov %rsp, SCRATCH; mov STACK, %rsp; $early"
variant proved ENTER="swapgs; mov %rsp, SCRATCH; mov STACK, %rsp; $early" '[assume]' 'low = rip < 1 << 47' 'quiet = !TF'
variant proved CALL='cmp $500, %rax; jae 1f; sti; call *table(, %rax, 8); cli; jmp 2f; 1: mov $-38, %rax; 2:' \
  ELSEWHERE='nothing: ret; .section .rodata; table: .fill 500, 8, 0'

# Paths that end in the kernel take nothing from a proof, unless no other is left.
variant proved BEFORE_GUARD='cmpb $0, %gs:16; je guard; ud2'
variant proved BEFORE_GUARD='cmpb $0, %gs:16; je guard; 1: hlt; jmp 1b'
variant proved BEFORE_GUARD='cmpb $0, %gs:16; je guard; call panic' ELSEWHERE='panic: cli; hlt; jmp panic'
variant unknown BEFORE_GUARD='1: jmp 1b'
variant unknown GUARD=ud2 RESTORE= LEAVE= SLOW=
expect_output 'nothing was proved'

# Paths that cannot be followed.
variant unknown AFTER_GUARD='odd: fsqrt'
expect_output "at (odd|fast) \(0x$(nm "$KERNEL" | sed -n 's/ t odd//p')\): .fsqrt. is not modelled"
expect_no_xpath "//obligation[@verdict='proved']"
variant proved AFTER_GUARD='xor %eax, %eax; jz 1f; fsqrt; 1:'
variant equivalence AFTER_GUARD='cmpb $0, %gs:16; je 1f; fsqrt; 1:' TEST_CS=
for lost in '.byte 0x06' 'jmp *%rbx' 'ret' 'lretq' 'jmp . + 0x100000' 'int $0x80' 'syscall'; do
  variant unknown AFTER_GUARD="cmpb \$0, %gs:16; je 1f; $lost; 1:"
  expect_output 'at (fast|0x|[a-z_]+\+0x)'
done
variant unknown AFTER_GUARD='movb $0x90, slow - 6(%rip)'
expect_output "writes to the image's code"
variant unknown AFTER_GUARD='movb $1, fixed(%rip)' ELSEWHERE='.section .rodata; fixed: .quad 0'
variant unknown --max-steps=20
expect_output '20 steps were not enough; --max-steps'
expect_output 'no entry reaches it, but entry was not followed to its end'
variant unknown AFTER_GUARD='mov %rsp, %rbx; 1: push %rax; decl %gs:16; jnz 1b; mov %rbx, %rsp'
expect_output 'this loop moves the stack'

# To decide this guard is to factor a product of two large primes.
variant unknown --timeout=1 BEFORE_GUARD='mov RBX(%rsp), %eax; mov RDX(%rsp), %edx; imul %rdx, %rax;
  movabs $3141592661 * 2718281831, %rdx; cmp %rdx, %rax; je fast'
expect_output '--timeout'

# Two threads search a large section, each a half. The jump lies in the second, or across their border.
for before in '5 << 20' '(3 << 20) - (. - entry) - 1' '(3 << 20) - (. - entry) - 3'; do
  variant unknown ELSEWHERE=".skip $before, 0xcc; stray: jmp fast; rest: .skip (6 << 20) - (. - entry), 0xcc"
  expect_output 'stray.* leads past the exit decision'
done
