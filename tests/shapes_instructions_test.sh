#!/usr/bin/env bash
# Segment registers, vector state, strings of a run-time length, and loops that erase the stack.
# shellcheck disable=SC2016  # the dollars are the assembler's
. tests/lib.sh
. tests/kernels/lib.sh

# Selectors go through the stack as they go through registers.
variant proved BEFORE_GUARD='push %fs; push $0; pop %fs; pop %fs'
variant unknown BEFORE_GUARD='push $0x18; pop %fs'
expect_output 'data-selectors'
variant unknown BEFORE_GUARD='push $0x18; pop %fs; push %fs; push $0; pop %fs; pop %fs'
variant unknown BEFORE_GUARD='call load' ELSEWHERE='load: push $0x18; pop %fs; ret'
variant proved BEFORE_GUARD='swapgs; rdgsbase %rdx; push %gs; pop %gs; wrgsbase %rdx; swapgs'
variant unknown BEFORE_GUARD='swapgs; push %gs; pop %gs; swapgs'
variant proved BEFORE_GUARD='mov $0x18, %eax; mov %eax, %ss'
variant unknown BEFORE_GUARD='mov $0x18, %eax; mov %eax, %ss; mov %ss, %ecx; mov %ecx, %ds'

# saves EXPECTED INSTRUCTION MASK BYTES: saves into that much room below the frame.
saves() {
  variant "$1" BEFORE_GUARD="mov %rsp, %rbx; sub \$$4, %rsp; and \$-64, %rsp; mov \$$3, %rax; mov %rax, %rdx;
    shr \$32, %rdx; $2 (%rsp); fninit; vzeroupper; xrstor64 (%rsp); mov %rbx, %rsp"
}
saves proved xsave64 7 832
expect_xpath "//assumption[@id='xsave-components']"
saves unknown xsave64 7 768
expect_output 'XCR0'
saves equivalence xsave64 7 448
saves proved xsaveopt 0xe7 2688
saves proved xsavec64 0x203 640
saves unknown xsaves64 -1 4096
saves proved xsave -1 11008
saves proved fnsave 0 108
saves equivalence fnsave 0 64

# An area that may run into the next entry's stack pointer.
beside() {
  variant "$1" ENTER='swapgs; mov %rsp, SCRATCH; mov top(%rip), %rsp' \
    BEFORE_GUARD="mov \$$2, %eax; xor %edx, %edx; xsave64 area(%rip)" \
    ELSEWHERE='.bss; .balign 64; area: .skip 832; top: .skip 8'
}
beside proved 7
beside unknown 0xff

# Words of the frame pass through vector registers.
variant proved AFTER_GUARD='movups (%rsp), %xmm0; pxor %xmm1, %xmm1; movups %xmm1, (%rsp); movdqu %xmm0, (%rsp)'
variant equivalence AFTER_GUARD='pxor %xmm1, %xmm1; movups %xmm1, (%rsp)'
variant proved AFTER_GUARD='movq (%rsp), %xmm0; mov 8(%rsp), %rax; movq %rax, %xmm1; punpcklqdq %xmm1, %xmm0;
  movups %xmm0, (%rsp)'
variant equivalence AFTER_GUARD='movq 8(%rsp), %xmm0; movhps (%rsp), %xmm0; movups %xmm0, (%rsp)'
variant proved AFTER_GUARD='vmovdqu (%rsp), %ymm9; vmovdqu %ymm9, (%rsp)'
variant equivalence AFTER_GUARD='vmovdqu (%rsp), %ymm9; vzeroupper; vmovdqu %ymm9, (%rsp)'
variant equivalence AFTER_GUARD='movups %xmm3, (%rsp)'
variant unknown AFTER_GUARD='movups (%rsp), %xmm0; fxrstor64 -512(%rsp); movups %xmm0, (%rsp)'
expect_output 'vector register'
variant unknown AFTER_GUARD='movups (%rsp), %xmm0; call wipe; movups %xmm0, (%rsp)' \
  ELSEWHERE='wipe: pxor %xmm0, %xmm0; ret'

# Strings that start at a fixed place.
count='mov %gs:24, %ecx; and $15, %ecx'
variant proved BEFORE_GUARD="$count; lea -120(%rsp), %rdi; xor %eax, %eax; rep stosq"
variant equivalence BEFORE_GUARD="$count; lea -112(%rsp), %rdi; xor %eax, %eax; rep stosq"
count='mov %gs:24, %ecx; cmp $100, %ecx; ja guard'
variant proved BEFORE_GUARD="$count; lea -100(%rsp), %rdi; mov \$variable, %rsi; rep movsb"
variant equivalence BEFORE_GUARD="$count; lea -99(%rsp), %rdi; mov \$variable, %rsi; rep movsb"
variant proved BEFORE_GUARD="$count; mov %rsp, %rdi; mov %rsp, %rsi; rep movsb"

# Strings whose start moves, or that are long.
depth='mov %gs:24, %ecx; and $0x3ff8, %ecx'
low="$depth; mov %rsp, %rdi; sub %rcx, %rdi"
variant proved BEFORE_GUARD="$low; shr \$3, %ecx; mov \$-0xbeef, %rax; rep stosq"
variant equivalence BEFORE_GUARD="$low; inc %ecx; mov \$0x5a, %al; rep stosb"
variant proved BEFORE_GUARD="$depth; lea -1(%rsp), %rdi; xor %eax, %eax; std; rep stosb; cld"
variant equivalence BEFORE_GUARD="$depth; mov %rsp, %rdi; xor %eax, %eax; std; rep stosb; cld"
variant proved BEFORE_GUARD='mov $32768, %ecx; lea -32768(%rsp), %rdi; xor %eax, %eax; rep stosb'
variant unknown AFTER_GUARD="$depth; mov %rsp, %rdi; mov %rsp, %rsi; rep movsb"
user='mov RDI(%rsp), %rdi; mov RDX(%rsp), %rcx; xor %eax, %eax'
variant proved BEFORE_GUARD="$user; mov %rdi, %rdx; or %rcx, %rdx; shr \$46, %rdx; jnz guard; rep stosb"
variant equivalence --time-limit=600 BEFORE_GUARD="$user; mov %rcx, %rdx; shr \$46, %rdx; jnz guard; rep stosb"

copies() {
  variant "$1" ENTER='swapgs; mov %rsp, SCRATCH; mov top(%rip), %rsp' ELSEWHERE='.bss; text: .skip 1024; top: .skip 8' \
    BEFORE_GUARD="mov %gs:24, %ecx; cmp \$$2, %ecx; ja guard; lea text(%rip), %rdi; mov RSI(%rsp), %rsi; rep movsb"
}
copies proved 1024
copies unknown 1025

# erases LOOP: with OVER at 0 it stops at the frame, and at 8 it does not.
erases() {
  variant proved -DOVER=0 BEFORE_GUARD="$1"
  variant "${2:-unknown}" -DOVER=8 BEFORE_GUARD="$1"
}
some="$depth; add \$32, %ecx; lea OVER(%rsp), %rdx; mov %rdx, %rdi; sub %rcx, %rdi"
erases "$some; 1: movq \$0, (%rdi); add \$8, %rdi; cmp %rdx, %rdi; jb 1b"
expect_output 'after a loop whose pointer'
erases "$some; 1: movb \$0, (%rdi); inc %rdi; cmp %rdx, %rdi; jne 1b"
erases "$some; 1: cmp %rdx, %rdi; jae 2f; movq \$0, (%rdi); add \$8, %rdi; jmp 1b; 2:"
erases "$some; shr \$3, %ecx; 1: movq \$0, (%rdi); add \$8, %rdi; dec %ecx; jnz 1b"
erases "$some; shr \$3, %ecx; xor %eax, %eax; 1: stosq; loop 1b"
erases "$some; xor %eax, %eax; 1: movq \$0, (%rdi,%rax); add \$8, %eax; cmp %ecx, %eax; jl 1b"
erases "$some; neg %rcx; 1: movq \$0, (%rdx,%rcx); add \$8, %rcx; js 1b"
erases "$some; mov %rdi, %gs:32; 1: mov %gs:32, %rax; movq \$0, (%rax); addq \$8, %gs:32; cmp %rdx, %gs:32; jb 1b"
erases "$some; 1: sub \$8, %rdx; movq \$0, (%rdx); cmp %rdi, %rdx; ja 1b" equivalence
erases "$some; sub \$8, %rdx; 1: movq \$0, (%rdx); sub \$8, %rdx; cmp %rdi, %rdx; jae 1b" equivalence
erases "$some; 1: movq \$0, -8(%rdi,%rcx); sub \$8, %rcx; jg 1b" equivalence
variant proved BEFORE_GUARD='mov %gs:24, %rcx; cmp $512, %rcx; ja guard; neg %rcx; lea -8(%rsp,%rcx,8), %rdi;
  1: movq $0, (%rdi); add $8, %rdi; cmp %rsp, %rdi; jb 1b'
# The loop hides no other fault.
variant equivalence -DOVER=0 TEST_CS= BEFORE_GUARD="$some; 1: movq \$0, (%rdi); add \$8, %rdi; cmp %rdx, %rdi; jb 1b"
