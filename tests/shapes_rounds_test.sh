#!/usr/bin/env bash
# `init` checks again with its own drafts, until they settle the kernel or say what is left unchecked.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

two_exits() {
  build_kernel "$KERNEL" tests/kernels/two_exits.S "${@:2}"
  settles "$1"
}
# One frame serves both exits, and SYSRET's departures from it are an edit of that exit alone.
two_exits proved
drafted 'exits = sysretq'
drafted 'rcx = rip'
sed -i '/^exits = sysretq/d' "$PROFILE"
expect_check equivalence --profile "$PROFILE"
two_exits single-step -DTEST_FLAGS=
two_exits proved '-DBEFORE_EXITS=mov 8(%rdi), %rax; wrgsbase %rax'
drafted 'obligations = user-gs'

# A fast path finds its thread by no chain of loads, and hands a result on in a register.
restore='lea 0x40(%r10), %rsp; .irp r, r15, r14, r13, r12, r11, r10, r9, r8, rbp; pop %\r; .endr; pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %rbx; add $8, %rsp'
fast="function fast; call *handler(%rip); lea (%rax, %rax, 2), %r10; test %r10, %r10; jz leave; mov %rbx, %rax; $restore"
two_exits proved "-DELSEWHERE=$fast; iretq"
drafted 'at = r10 + 0x40'

# SWAPGS is chosen by IOPL.
swap='testl $0x3000, 16(%rsp); jz 1f; swapgs; 1:'
gates unknown 'gate 32, irq' "irq: $swap serve; $swap iretq"
settles proved
drafted 'holds = ((rflags & 0x3000) != 0) == ((cs & 3) != 0)'
gates user-gs 'gate 32, irq' "irq: $swap serve; iretq"
gates entry-state 'gate 32, irq' "irq: ${swap/0x3000/0x400} serve; ${swap/0x3000/0x400} iretq"

# The handler sees to the GS base itself.
own='irq: cld; save; mov %rsp, %rdi; call own; cli; restore; iretq; function own'
sets='rdgsbase %rax; push %rax; mov variable(%rip), %rcx; wrgsbase %rcx; call *handler(%rip); pop %rax; wrgsbase %rax; ret'
gates unknown 'gate 32, irq' "$own; $sets"
expect_output 'sees to the GS base itself'
gates entry-state 'gate 32, irq' "$own; incq %gs:16; $sets"

# In a whole kernel, no handler uses it. Another fault on the same path still counts.
whole='irq: serve; iretq; function rest; .rept 10000; cmc; .endr'
gates unknown 'gate 32, irq' "$whole"
settles proved
gates user-gs 'gate 32, irq' "$whole; incq %gs:16"
gates equivalence 'gate 32, irq' "${whole/iretq/not %rbx; iretq}"

# A gate moves to the interrupted stack. The rest is settled without it.
copy='.irp at, 4088, 4080, 4072, 4064, 4056; push %gs:\at; .endr'
moved="irq: swapgs; mov 24(%rsp), %rsp; $copy; serve; swapgs; iretq"
gates entry-state 'gate 128, irq, 0xee' "$moved" '[entry irq]' 'start.rsp = gs + 0x1000'
expect_no_xpath "//exit[starts-with(@location, 'irq')][@verdict='refuted']"
adopt_drafts
drafted 'gates = irq'
expect_check proved --profile "$PROFILE"

# Only from kernel mode is the frame lost.
gates unknown 'gate 32, irq' 'irq: testb $3, 8(%rsp); jz 1f; swapgs; serve; swapgs; iretq; 1: mov variable(%rip), %rsp; serve; iretq'
settles proved
drafted 'from = user'

# A system call ends the program.
variant unknown 'SAVE=test %eax, %eax; jz finish; save' 'ELSEWHERE=finish: mov variable(%rip), %rsp; ret'
settles proved
drafted 'through = finish'

# Of what looks like a stub, neither shared code nor start-up code is one, and a system call is told apart.
stubs='.irp n, 0, 1, 2, 3; stub\n: push $0; push $\n; jmp common; .endr; common: add $16, %rsp; swap_if_user; serve; swap_if_user; iretq'
others='start: mov %rsp, %rbp; jmp common; trap: cmp $9, %eax; swapgs; serve; swapgs; iretq'
variant unknown -Wp,-include,tests/kernels/entries/idt.h \
  "ELSEWHERE=$stubs; $others; .data; .quad stub0, stub1, stub2, stub3, common, start, trap"
adopt_drafts
drafted 'symbols = stub0 stub1 stub2 stub3'
drafted 'symbols = trap'
drafted 'result = yes'

# SYSENTER saves neither RIP nor RSP.
variant unknown 'SETUP=set_msr 0xc0000081, STAR << 32; set_msr 0xc0000082, entry; set_msr 0xc0000084, FMASK; set_msr 0x174, 16; set_msr 0x176, enter' \
  'ELSEWHERE=enter: swapgs; save; pushq $2; popf; call *handler(%rip); cli; restore; swapgs; sysexitl'
adopt_drafts
drafted 'start.rdx = rip'
