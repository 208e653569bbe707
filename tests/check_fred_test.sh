#!/usr/bin/env bash
# FRED: delivery, ERETU and ERETS. No emulator runs them, so Linux's use of them is the other test: range_test.sh.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
SOURCE=tests/kernels/entries/fred.S

# finds EXPECTED FINDING ARGUMENT...
finds() {
  variant "$1" "${@:3}"
  expect_output "$2"
}

# The entries come from FRED_CONFIG. Interrupts may stay on, since ERETU swaps GS itself.
variant proved
expect_xpath "//entry[@name='from_user'][@via='fred'][not(@from)] and //entry[@name='from_kernel'][@via='fred'][@from='kernel']"
expect_xpath "//exit[@instruction='eretu']/obligation[@id='no-irq-window'][@verdict='proved']"
expect_xpath "//exit[@instruction='erets'][@returns='kernel']"
for obligation in entry-state entry-frame nmi-safe iret-fault; do expect_verdict $obligation proved; done
expect_no_xpath "//assumption[@id='no-fred' or @id='no-nmi' or @id='iret-faults-handled']"
expect_xpath "//assumption[@id='fred-model']"
variant proved CONFIG= '[entry from_user from_kernel]' 'via = fred'

variant equivalence 'TO_USER=pop_registers; xchg %rbx, %rbp; eretu' --replay
expect_output 'no emulator runs FRED'
expect_no_xpath "//replay[@result!='cannot-show']"
# ERETU skips the error code itself.
variant equivalence 'TO_USER=pop_registers; add $8, %rsp; eretu'
finds equivalence 'another word for ss' 'TO_USER=pop_registers; btsq $18, 40(%rsp); eretu'
variant no-leak 'TO_USER=pop_registers; mov %rsp, %r8; eretu'
variant user-gs 'TO_USER=mov $0xc0000102, %ecx; xor %eax, %eax; xor %edx, %edx; wrmsr; pop_registers; eretu'
variant entry-state 'SAVE=push_registers; std'

# The older instructions fault.
finds no-kernel-fault 'but ERETU faults' 'TO_USER=pop_registers; add $8, %rsp; iretq'
finds no-kernel-fault 'ERETS returns only to ring 0' 'TO_USER=pop_registers; erets'
finds unknown 'SWAPGS is undefined' 'SAVE=swapgs; swapgs; push_registers'
finds nmi-safe "neither FRED's stack level" 'TO_KERNEL=pop_registers; add $8, %rsp; iretq'
finds unknown 'return to kernel mode faults' 'TO_KERNEL=pop_registers; eretu'

# An event inside entry code must give back all of CS and SS, and finds whatever base was loaded.
finds nmi-safe 'gets back another cs' 'TO_KERNEL=pop_registers; andq $0xffff, 16(%rsp); erets'
users_base='mov $0xc0000102, %ecx; rdmsr; mov %eax, %esi; mov %edx, %edi; rdgsbase %rbx; dec %ecx; wrmsr; wrgsbase %rbx'
finds nmi-safe "without the kernel's GS base" "SAVE=push_registers; $users_base"

# An ERETU that no entry reaches is accounted for.
finds unknown 'no entry reaches it' 'ELSEWHERE=stray: eretu'

# What an event may push over, or an entry that is not where FRED looks for it, is not proved.
finds unknown 'reads below RSP' 'TO_USER=cli; add $120, %rsp; sub $120, %rsp; pop_registers; eretu'
finds unknown 'neither calls nor returns' 'MISPLACED=16'

# A kernel with both modes shares an exit. Only a choice that is known to follow the mode proves or refutes.
both() {
  local call='syscall_entry: swapgs; mov %rsp, USER_RSP; mov KERNEL_RSP, %rsp; push $USER_SS; push USER_RSP; push %r11'
  call+='; push $USER_CS; push %rcx; push $0; push_registers; mov %rsp, %rdi; call dispatch; cli'
  variant "$1" 'TO_USER=cli; jmp shared' \
    "ELSEWHERE=$call; shared: $2 1f; pop_registers; add \$8, %rsp; swapgs; iretq; 1: pop_registers; eretu; .lcomm is_on, 8" \
    'CONFIG=write_msr 0x1d4, from_user; write_msr 0xc0000082, syscall_entry; write_msr 0xc0000084, 0x47700' "${@:3}"
}
both proved 'mov %cr4, %rax; bt $32, %rax; jc'
both unknown 'testb $1, is_on(%rip); jnz'
expect_output 'say how with `fred`'
both proved 'testb $1, is_on(%rip); jnz' '[machine]' 'fred = *is_on & 1'
both no-kernel-fault 'testb $1, is_on(%rip); jz' '[machine]' 'fred = *is_on & 1'
