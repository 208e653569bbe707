#!/usr/bin/env bash
# Whether two addresses or values are the same is a question of their values, and a store spoils only what it can hit.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

for respell in 'rol $17, %rdx; ror $17, %rdx' 'neg %rdx; not %rdx; inc %rdx'; do
  variant proved TEST_CS="mov %rsp, %rdx; $respell; cmpq \$USER_CS, CS(%rdx); jne slow"
  variant proved SAVE="$respell; save"
  expect_no_xpath "//inferred[@name='clobbers']"
done
variant proved ENTER='swapgs; mov %rsp, SCRATCH; mov $stack, %rsp' ELSEWHERE='.bss; .skip 4096; stack:' \
  BEFORE_GUARD='rolq $16, RBX(%rsp); rorq $16, RBX(%rsp)'
variant proved SAVE='save; rolq $1, RFLAGS(%rsp); rolq $63, RFLAGS(%rsp)'
variant equivalence TEST_CS='mov %rsp, %rdx; rol $17, %rdx; ror $16, %rdx; cmpq $USER_CS, CS(%rdx); jne slow'

# After VERW one of the five words may be read, however it was saved.
verw=(CALL= RESULT= '[machine]' 'verw = yes' SLOW='restore; verw variable(%rip); swapgs; iretq')
variant proved "${verw[@]}" FIVE='rol $1, %r11; rol $63, %r11; push $USER_SS; push SCRATCH; push %r11; push $USER_CS; push %rcx' \
  AFTER_RESTORE='verw variable(%rip); mov 16(%rsp), %r11'
variant buffers-cleared "${verw[@]}" AFTER_RESTORE='verw variable(%rip); cmpq $0, -80(%rsp)'

# Whose stack the frame is left on is not known. A per-CPU word is the CPU's.
away='mov %rsp, %rbx; mov %gs:32, %rsp; sti; nop; cli; mov %rbx, %rsp'
frame=('[frame]') offset=0
for slot in r15 r14 r13 r12 r11 r10 r9 r8 rbp rdi rsi rdx rcx rbx rax rip cs rflags rsp ss; do
  frame+=("$slot = $offset") offset=$((offset + 8))
done
variant unknown SAVE="save; $away" "${frame[@]}"
expect_output 'the stack that RSP had left'
variant round-trip ENTER='swapgs; mov %rsp, SCRATCH; mov STACK, %rsp; sti; nop; cli' "${frame[@]}"

index='mov %gs:16, %eax; and $3, %eax'
variant proved AFTER_GUARD="$index; movl \$1, -16(%rsp, %rax, 4)"
variant equivalence AFTER_GUARD="$index; movl \$1, -15(%rsp, %rax, 4)"

# The pointer is one of two, and only the one that is chosen has been tested.
chosen='mov RDI(%rsp), %rax; cmpb $0, %gs:16; cmove RSI(%rsp), %rax'
variant proved AFTER_GUARD="$chosen; mov %rax, %rdx; shr \$46, %rdx; jnz 1f; movq \$0, (%rax); 1:"

# RAX's slot is free stack once RSP is above it, and not before.
by_moves='.set at, 0; .irp r, RESTORED; mov at(%rsp), %\r; .set at, at + 8; .endr'
variant proved RESTORE="$by_moves; add \$RIP, %rsp; push %rbx; pop %rbx"
variant equivalence RESTORE="$by_moves; mov %rbx, RAX(%rsp); add \$RIP, %rsp"

# What the entry need not save, it need not keep on a path that calls nothing.
variant proved SAVED='rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r10, r11, r12, r13, r14, r15' \
  RESTORED='r15, r14, r13, r12, r11, r10, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax' \
  SLOTS='R15, R14, R13, R12, R11, R10, R8, RBP, RDI, RSI, RDX, RCX, RBX, RAX' \
  CALL='test %eax, %eax; jz 1f; sti; call *handler(%rip); cli; 1: xor %r9d, %r9d'
expect_xpath "//inferred[@name='clobbers'][contains(., 'r9')]"

# A kernel may visit the user's page tables with interrupts off, and go back to its own.
visit='mov %cr3, %rdx; mov %gs:24, %rax; mov %rax, %cr3'
tables=(SAVE='save; mov %gs:32, %rax; mov %rax, %cr3' AFTER_GUARD="$visit" SLOW="$visit; restore; swapgs; iretq"
  '[machine]' 'isolation = yes' 'user-cr3 = cr3 == (*(gs + 24) & ~0 >> 1)' '[stable]' 'user = gs + 24')
variant proved BEFORE_GUARD="$visit; mov %rdx, %cr3; sti; nop; cli" "${tables[@]}"
variant no-irq-window BEFORE_GUARD="$visit; sti; nop; cli; mov %rdx, %cr3" "${tables[@]}"

# Where the image sets a constant GS base, a per-CPU word has a fixed address too.
fixed=(ELSEWHERE='init: set_msr 0xc0000102, area - 0x10000; ret; .bss; area: .skip 64' '[machine]' 'work-flags = gs + 0x10010')
variant proved BEFORE_GUARD='1: cmpq $0, %gs:0x10010; jne 1b; orb $1, area + 24(%rip)' "${fixed[@]}"
variant no-pending-work BEFORE_GUARD='1: cmpq $0, %gs:0x10010; jne 1b; orb $1, area + 16(%rip)' "${fixed[@]}"

# Part of an address in read-only data is still the kernel's.
variant no-leak AFTER_RESTORE='mov pointer + 2(%rip), %r10d' ELSEWHERE='.section .rodata; .p2align 3; pointer: .quad variable' \
  '[entry entry]' 'clobbers = r10'

# The selectors that count are those that IRETQ pops.
variant round-trip SLOW='orq $0x100, SS(%rsp); restore; swapgs; iretq' BEFORE_GUARD='cmpb $0, %gs:16; je slow'
