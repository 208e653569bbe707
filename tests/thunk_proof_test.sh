#!/usr/bin/env bash
# The thunks that boot can select are proved to act as what they stand for, and their sites allow for the rest.
# shellcheck disable=SC2016  # the dollars are the assembler's
. tests/lib.sh
. tests/stock_lib.sh

printf '%s\n' '[call returns counted error_entry]' 'enter = yes' '[machine]' 'built-in = no' >"$WORK/profile"

# kernel STATUS PLACE=CODE...: checks tests/images/thunks.S with that code in those places.
kernel() {
  local place flags=()
  for place in TEMPLATE BODY LAST IN_CALLEE IN_COUNTED SAFE_RET REFILL UNNAMED RETPOLINE FENCED ITS CHOICE; do
    [[ " ${*:2}" == *" $place="* ]] || flags+=("-D$place=")
  done
  for place in "${@:2}"; do flags+=("-D$place"); done
  build_kernel "$WORK/kernel" -Itests/images -Iexamples/reviews/common "${flags[@]}" tests/images/thunks.S \
    examples/reviews/common/rest.S
  run_xml "$1" check "$WORK/kernel" --profile "$WORK/profile"
}

expect_claims() {
  expect_equal "$(xpath "count(//proved-claim[contains(@id, '-thunks')])")" "$1"
  expect_equal "$(xpath "count(//assumption[contains(@id, '-thunks')])")" "${2:-0}"
}

# faulty PLACE=CODE THUNK WHY
faulty() {
  kernel 3 "$1"
  expect_output "$2 is not shown to act as .*, $3"
  expect_claims 0
}

kernel 0 'BODY=call returns; call counted; mov $out, %rax; indirect 0xe9' 'UNNAMED=push %rbx; xor %ebx, %ebx; pop %rbx'
expect_claims 3
expect_xpath "//proved-claim[@id='return-thunks'][contains(., 'by_another_name')]"

faulty 'SAFE_RET=inc %rbx' srso_return_thunk 'it changes a register'
faulty 'SAFE_RET=swapgs; swapgs' srso_return_thunk 'it changes a system flag, a segment or CR3'
faulty 'SAFE_RET=incq 8(%rsp)' srso_return_thunk 'it goes elsewhere'
faulty 'SAFE_RET=orb $1, 24(%rsp)' srso_return_thunk 'it touches memory'
faulty 'SAFE_RET=ret' srso_return_thunk 'it traps'
faulty 'REFILL=sti' call_depth_return_thunk 'it changes a system flag'
faulty 'REFILL=push (%rsp)' call_depth_return_thunk 'it leaves another RSP'
faulty 'REFILL=decq %gs:CPU_STACK' call_depth_return_thunk 'it touches memory'
faulty 'REFILL=decq __x86_call_depth' call_depth_return_thunk 'it touches memory'
faulty 'REFILL=mov %rax, %gs:__x86_call_depth' call_depth_return_thunk 'it puts a register in a counter'
faulty 'UNNAMED=wrmsr' by_another_name 'it acts on more'
faulty 'UNNAMED=mov %eax, %ds' by_another_name 'it acts on more'
faulty 'UNNAMED=call *%rax' by_another_name 'it calls through a pointer'
faulty 'UNNAMED=call counted' by_another_name 'it calls a function'
faulty 'UNNAMED=jmp .' by_another_name 'it never ends'
faulty 'UNNAMED=sub $4096, %rsp; add $4096, %rsp' by_another_name 'it moves RSP'
faulty 'CHOICE=movb $0xfb, by_another_name(%rip)' by_another_name 'other code writes to it'
faulty FIRST_CHOICE=set_return_thunk set_return_thunk 'it touches memory'
# An interrupt may overwrite what lies below RSP.
faulty 'UNNAMED=mov %rbx, -8(%rsp); mov -8(%rsp), %rbx' by_another_name 'it changes a register'
faulty 'RETPOLINE=mov %rcx, (%rsp)' __x86_indirect_thunk_rax 'it goes elsewhere'
faulty FENCED=std __x86_indirect_thunk_rax 'it changes a system flag'
faulty 'ITS=xor %edi, %edi' __x86_indirect_its_thunk_rax 'it changes a register'
faulty 'TEMPLATE=xor %edi, %edi' skl_call_thunk_template 'it changes a register'
faulty 'TEMPLATE=ret' skl_call_thunk_template 'it touches memory'
faulty 'TEMPLATE=jmp counted' skl_call_thunk_template 'it jumps out'

# What the image does not show stays an assumption.
kernel 0 'CHOICE=mov (%rsi), %rdi'
expect_claims 2 1
expect_xpath "//assumption[@id='return-thunks'][contains(., 'by_another_name')]"
kernel 0 NO_TEMPLATE
expect_claims 2 1
expect_xpath "//assumption[@id='call-depth-thunks']"

# Code may not count on what a thunk changes. It may after a bare RET, and in a callee that boot leaves alone.
count='movq $0, %gs:__x86_call_depth; call CALLEE; cmpq $0, %gs:__x86_call_depth; sti_unless_zero'
for kept in 'xor %eax, %eax; call CALLEE; sti_unless_zero' "$count" \
  "test %eax, %eax; jz 1f; mov %gs:CPU_WORK, %rax; wrgsbase %rax; 1: $count" \
  'movq $0, -16(%rsp); call CALLEE; cmpq $0, -16(%rsp); sti_unless_zero'; do
  kernel 0 "BODY=${kept/CALLEE/error_entry}"
  kernel 1 "BODY=${kept/CALLEE/returns}"
  expect_verdict no-irq-window refuted
done
kernel 1 'BODY=xor %eax, %eax; call counted' 'IN_COUNTED=sti_unless_zero'
kernel 1 'BODY=mov $1f, %rax; cmp %eax, %eax; indirect 0xe9; 1: sti_unless_zero'

kernel 0 'LAST=call error_entry'
for callee in returns counted; do
  kernel 3 "LAST=call $callee"
  expect_output "counts by the user's GS base"
done

# A retpoline uses the stack, which the jump that it stands for does not.
kernel 3 'BODY=mov %rsp, %rbx; mov FRAME_RSP(%rsp), %rsp; mov $1f, %rax; indirect 0xe9; 1: mov %rbx, %rsp'
expect_output 'this jump goes through a stack that the user chooses'
echo 'verw = 1' >>"$WORK/profile"
kernel 1 'LAST=mov $1f, %rax; verw 8(%rsp); jmp *%rax; 1:'
expect_verdict buffers-cleared proved
kernel 1 'LAST=mov $1f, %rax; verw 8(%rsp); indirect 0xe9; 1:'
expect_verdict buffers-cleared refuted

# Debian's own. 6.12 stores each choice where it makes it, and 6.1 calls a function for that.
open_stock 6.12
seek call_depth_return_thunk 'add +\$0x80,%rsp'
put 'add $0x78, %rsp'
plant "$WORK/planted"
run_xml 3 check "$WORK/planted" --entry entry_SYSCALL_64
expect_output 'call_depth_return_thunk is not shown to act as RET'
expect_no_xpath "//exit[@instruction='sysretq'][@verdict='proved']"

open_stock 6.1
seek its_return_thunk ret
put 'sti; ret' 2
plant "$WORK/planted"
run_xml 3 check "$WORK/planted" --entry entry_SYSCALL_64
expect_output 'its_return_thunk is not shown to act as RET'
expect_no_xpath "//exit[@instruction='sysretq'][@verdict='proved']"
