#!/usr/bin/env bash
# Guards: each right way to write a test is proved, and each near miss is refuted.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

variant proved

# The canonical test.
variant proved TEST_RIP='mov %rcx, %rdx; shl $16, %rdx; sar $16, %rdx; cmp %rcx, %rdx; jne slow'
variant proved TEST_RIP='sar $47, %rcx; inc %rcx; cmp $1, %rcx; ja slow'
variant proved TEST_RIP='movabs $1 << 47, %rdx; cmp %rdx, %rcx; jae slow'
variant proved TEST_RIP='movabs $0x7ffffffff000, %rdx; cmp %rdx, %rcx; jae slow'
variant proved TEST_RIP='cmpl $0x7fff, RIP + 4(%rsp); ja slow'
variant proved TEST_RIP='bsr %rcx, %rdx; jz 1f; cmp $46, %edx; ja slow; 1:'
variant proved TEST_RIP='cmp limit(%rip), %rcx; jae slow' ELSEWHERE='.section .rodata; limit: .quad 1 << 47'
variant no-kernel-fault TEST_RIP='cmp limit(%rip), %rcx; jae slow' ELSEWHERE='.data; limit: .quad 1 << 47'
variant no-kernel-fault TEST_RIP='movabs $1 << 47, %rdx; cmp %rdx, %rcx; ja slow'
expect_equal "$(xpath "//obligation[@id='no-kernel-fault']/counterexample/value[@name='rip']")" 0x800000000000
variant no-kernel-fault TEST_RIP='movabs $1 << 47, %rdx; cmp %rdx, %rcx; jge slow'
variant no-kernel-fault TEST_RIP='bt $47, %rcx; jc slow'
variant no-kernel-fault TEST_RIP='test %rcx, %rcx; js slow'
variant no-kernel-fault TEST_RIP='shr $47, %rcx; test %cx, %cx; jnz slow'
variant no-kernel-fault TEST_RIP='shr $47, %rcx; xor %edx, %edx; jnz slow'
variant no-kernel-fault TEST_RIP='mov RSP(%rsp), %rcx; shr $47, %rcx; jnz slow'
variant no-kernel-fault TEST_RIP='shr $56, %rcx; jnz slow' '[machine]' 'va-bits = 48 57'
variant fast-path TEST_RIP='movabs $0x7fffffffefff, %rdx; cmp %rdx, %rcx; jae slow'
variant fast-path TEST_RIP='shl $18, %rcx; sar $18, %rcx; cmp RIP(%rsp), %rcx; jne slow'

# Operand sizes. A selector is 16 bits wide.
variant proved TEST_CS='cmpw $0x33, CS(%rsp); jne slow' TEST_SS='cmpl $0x2b, SS(%rsp); jne slow'
variant equivalence TEST_CS='cmpb $0x33, CS(%rsp); jne slow'
variant equivalence TEST_SS='cmpb $0x2b, SS(%rsp); jne slow'
variant equivalence TEST_CS='testb $3, CS(%rsp); jz slow'
variant equivalence TEST_RCX='mov RIP(%rsp), %rcx; cmp %ecx, RCX(%rsp); jne slow'
variant proved TEST_R11='mov RFLAGS(%rsp), %r11; cmp %r11d, R11(%rsp); jne slow'
variant equivalence TEST_R11='mov RFLAGS(%rsp), %r11; cmp %r11w, R11(%rsp); jne slow'
variant equivalence TEST_FLAGS='test $0x100, %r11w; jnz slow'

# The flags. Only TF and RF may be refused, and those that no ordinary frame has.
variant proved TEST_FLAGS='bt $8, %r11; jc slow; btl $16, RFLAGS(%rsp); jc slow'
variant proved TEST_FLAGS='and $0x33300, %r11; cmp $0x200, %r11; jne slow'
variant single-step TEST_FLAGS='and $0x10100, %r11; cmp $0x100, %r11; ja slow'
variant fast-path TEST_FLAGS='test $0x10500, %r11; jnz slow'
variant fast-path TEST_FLAGS='test $0x50100, %r11; jnz slow'
variant fast-path TEST_FLAGS='test $0x10300, %r11; jnz slow'

# Without branches, in a loop, and by a table.
folded='mov RIP(%rsp), %rax; mov %rax, %rdx; shr $47, %rdx; xor RCX(%rsp), %rax; or %rax, %rdx;
  mov RFLAGS(%rsp), %rax; mov %rax, %rcx; xor R11(%rsp), %rax; or %rax, %rdx; and $0x10100, %ecx; or %rcx, %rdx;
  mov CS(%rsp), %rax; shl $16, %rax; mov SS(%rsp), %ax; xor $0x33002b, %eax; or %rax, %rdx'
variant proved GUARD="$folded; jnz slow"
variant proved GUARD="$folded; mov \$fast, %rax; mov \$slow, %rcx; cmovnz %rcx, %rax; jmp *%rax"
variant proved GUARD="$folded; mov \$fast, %rax; mov \$slow, %rcx; cmovnz %rcx, %rax; push %rax; ret"
by_table="$folded; setnz %al; movzbl %al, %eax; jmp *ways(, %rax, 8)"
variant proved GUARD="$by_table" ELSEWHERE='.section .rodata; ways: .quad fast, slow'
variant proved GUARD="$by_table" ELSEWHERE='ways: .quad fast, slow'
variant equivalence GUARD="$by_table" ELSEWHERE='.section .rodata; ways: .quad slow, fast'
variant unknown GUARD="$by_table" ELSEWHERE='.data; ways: .quad fast, slow'
variant proved TEST_RIP='mov $17, %edx; 1: shl %rcx; jc slow; dec %edx; jnz 1b'
variant no-kernel-fault TEST_RIP='mov $16, %edx; 1: shl %rcx; jc slow; dec %edx; jnz 1b'

# By division, which the solver first tries to do without.
variant proved TEST_RIP='shr $32, %rcx; mov %ecx, %eax; xor %edx, %edx; mov $0x7fff, %ecx; div %ecx; test %eax, %eax;
  jz 1f; dec %eax; or %edx, %eax; jnz slow; 1:'
variant no-kernel-fault TEST_RIP='shr $32, %rcx; mov %ecx, %eax; xor %edx, %edx; mov $0x8001, %ecx; div %ecx;
  test %eax, %eax; jnz slow'

# Other state may send a frame the slow way, but not the fast way.
variant proved BEFORE_GUARD='cmpb $0, %gs:16; jne slow'
variant proved BEFORE_GUARD='test %rax, %rax; js slow'
variant equivalence BEFORE_GUARD='cmpb $0, %gs:16; jne fast'
variant no-kernel-fault BEFORE_GUARD='movabs $0x123456789abcdef, %rdx; cmp %rdx, RBX(%rsp); je fast'
variant fast-path BEFORE_GUARD='cmpq $42, RBX(%rsp); je slow'
variant fast-path BEFORE_GUARD='xor %edx, %edx; jz slow'
variant unknown BEFORE_GUARD='jmp slow'
variant proved GUARD= RESTORE= LEAVE=
expect_no_xpath "//obligation[@id='fast-path'][@verdict!='not-applicable']"

# A test is stale once a callee has run.
variant no-kernel-fault AFTER_GUARD='call *handler(%rip); cli'
variant no-kernel-fault SAVE='save; mov %rcx, %rbx' TEST_RIP='shr $47, %rbx; jnz slow'
variant proved BEFORE_GUARD='1: cmpl $0, %gs:16; je 2f; sti; mov %rsp, %rdi; call *handler(%rip); cli; jmp 1b; 2:'
variant proved AFTER_GUARD='cmpl $0, %gs:16; je 1f; sti; call *handler(%rip); cli; jmp guard; 1:'
variant equivalence AFTER_GUARD='cmpl $0, %gs:16; je 1f; sti; call *handler(%rip); cli; jmp fast; 1:'

# The guard in a callee.
callee='mov $1, %eax; add $8, %rsp; TEST_RCX; TEST_RIP; TEST_R11; TEST_FLAGS; TEST_CS; TEST_SS; jmp fast'
variant proved GUARD='call decide' ELSEWHERE="decide: $callee"
in_callee="decide: ${folded//%rsp/%rdi}; setz %al; ret"
variant proved GUARD='mov %rsp, %rdi; call decide; test %al, %al; jz slow' ELSEWHERE="$in_callee"
variant proved GUARD='mov %rsp, %rdi; call decide; jnz slow' ELSEWHERE="$in_callee"
variant equivalence GUARD='mov %rsp, %rdi; call decide; test %eax, %eax; jz slow' ELSEWHERE="$in_callee"
variant equivalence GUARD='mov %rsp, %rdi; call *handler(%rip); cli; test %al, %al; jz slow'

# Other selectors.
variant proved STAR=0x001b0008 USER_CS=0x2b USER_SS=0x23
variant proved STAR=0x00130008 USER_CS=0x23 USER_SS=0x1b
variant equivalence STAR=0x001b0008
variant equivalence STAR=0x00100008 USER_CS=0x23 USER_SS=0x1b
expect_no_xpath "//obligation[@id='equivalence']/counterexample[@vendor='intel']"
variant fast-path FIVE='push $0x2b; push SCRATCH; push %r11; push $0x23; push %rcx'
