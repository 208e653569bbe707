#!/usr/bin/env bash
# A standing assumption that the explored code belies does not hold, and no return that can reach ring 3 is overlooked.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# belies PATTERN ARGUMENT...
belies() {
  variant unknown "${@:2}"
  expect_output "$1"
}

for register in ds es fs; do
  belies 'belies .data-selectors.' BEFORE_GUARD="mov \$0x18, %eax; mov %eax, %$register"
done
variant proved BEFORE_GUARD='mov $0x18, %eax; mov %eax, %ds; xor %eax, %eax; mov %eax, %ds'

belies 'belies .data-selectors.' BEFORE_GUARD='mov $0x18, %eax; mov %eax, %ds; mov %ds, %ebx; mov %ebx, %ds'
variant proved BEFORE_GUARD='mov %ds, %ebx; mov $0x18, %eax; mov %eax, %ds; mov %ebx, %ds'

belies 'may change FMASK' BEFORE_GUARD='mov $0xc0000084, %ecx; mov RBX(%rsp), %eax; xor %edx, %edx; wrmsr'
belies 'may change STAR' BEFORE_GUARD='mov $0xc0000081, %ecx; xor %eax, %eax; mov RBX(%rsp), %edx; wrmsr'
belies 'may change LSTAR' BEFORE_GUARD='mov $0xc0000082, %ecx; mov RBX(%rsp), %eax; mov $-1, %edx; wrmsr'
belies 'may change EFER' BEFORE_GUARD='mov $0xc0000080, %ecx; rdmsr; xor $1, %eax; wrmsr'
variant proved BEFORE_GUARD='set_msr 0xc0000084, FMASK'
belies 'later.* changes FMASK' ELSEWHERE='later: mov $0xc0000084, %ecx; rdmsr; btr $9, %eax; wrmsr; ret'
variant proved ELSEWHERE='later: mov $0xc0000084, %ecx; rdmsr; bts $0, %eax; wrmsr; ret'

belies 'belies .kernel-state.' BEFORE_GUARD='mov RBX(%rsp), %rax; mov %rax, STACK'
variant proved BEFORE_GUARD='mov RBX(%rsp), %rax; mov %rax, %gs:24'
belies 'belies .fixed-code.' ELSEWHERE='patch: movb $0x90, fast(%rip); ret'

belies 'stack is in the lower half' CALL='mov %rsp, %rbx; mov %rsp, %rdi; mov $0x400000, %esp; call *handler(%rip); cli; mov %rbx, %rsp'

# The sweep for these is out of step after data, but a callee's graph is not.
for stray in iretl lretq; do
  variant unknown BEFORE_GUARD='call helper' ELSEWHERE="helper: cmpb \$0, variable(%rip); je 1f; ret; .byte 0x68; 1: $stray; .fill 4, 1, 0x90"
done
for stray in iretw iretl lretq lretl lretw; do
  variant unknown ELSEWHERE="stray: $stray"
  expect_xpath "//exit[@instruction='$stray'][@verdict='unknown']"
done
variant unknown ELSEWHERE='far: push $0x33; push %rdi; lretq'
variant proved ELSEWHERE='far: push $0x10; push %rdi; lretq'
expect_xpath "//exit[@instruction='lretq'][@returns='kernel']"
variant unknown ELSEWHERE='far: push $0x10; 1: push %rdi; lretq; other: push $0x33; jmp 1b'

blob='.type blob, @object; blob: lretq; .size blob, 2; .type other, @function; other:'
variant proved ELSEWHERE="$blob ret"
variant unknown ELSEWHERE="$blob push \$0x33; push %rdi; jmp blob"
variant unknown ELSEWHERE='far: mov %rsp, %rbp; push $0x10; push %rdi; movq $0x33, -8(%rbp); lretq'
variant proved ELSEWHERE='far: mov %rsp, %rbp; push $0x10; push %rdi; movq $0x33, (%rbp); lretq'
