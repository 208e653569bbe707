#!/usr/bin/env bash
# The counts of an ordinary call, and the pages that it touches under the user's CR3.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/review_lib.sh
cost() { xpath "//cost-pair${3:+[@isolation='$3']}/cost[@build='$1']/@$2"; }
counts() { # BUILD [ISOLATION]
  local key
  for key in exit instructions cr3-writes serialising indirect-branches retpolines; do
    cost "$1" $key "${2:-}"
  done | xargs
}

# 3 to enter, 20 pushes, 5 for the call, 14 for the guard, 15 pops and 3 to leave.
old
new 'CALL=mov %rsp, %rdi; sti; mov handler(%rip), %rax; call thunk; cli; cmpb $0, variable; je 1f; serialize; 1: nop' \
  'ELSEWHERE=thunk: call 1f; 2: pause; jmp 2b; 1: mov %rax, (%rsp); ret'
review 0
expect_equal "$(counts old)" 'sysretq 60 0 0 1 0'
expect_equal "$(cost new serialising) $(cost new indirect-branches) $(cost new retpolines)" '0 0 1'
expect_output 'retpolines +0 -> 1'
expect_no_xpath //page

new 'LEAVE=swapgs; iretq'
review 1
expect_equal "$(counts new)" 'iretq 59 0 1 1 0'

printf '[machine]\nisolation = *variable & 1\nuser-cr3 = cr3 & 0x1000\n[stable mode]\naddress = variable\nreason = Boot sets it.\n' >"$WORK/profile"
switch() { echo "testb \$1, variable; jz 1f; mov %cr3, %$1; $2 \$12, %$1; mov %$1, %cr3; 1:"; }
isolated=("ENTER=swapgs; mov %rsp, SCRATCH; $(switch rsp btr) mov STACK, %rsp"
  "LEAVE=push %rax; $(switch rax bts) pop %rax; mov 24(%rsp), %rsp; swapgs; sysretq"
  "SLOW=restore; push %rax; $(switch rax bts) pop %rax; swapgs; iretq")
old "${isolated[@]}"
new "${isolated[@]:1}" 'BEFORE_GUARD=mov %gs:0x5000, %rax' 'AFTER_RESTORE=cmpb $0, %gs:0x6000' \
  "ENTER=swapgs; mov %rsp, SCRATCH; cmpq \$0, %gs:0x1ffc; $(switch rsp btr) mov STACK, %rsp"
review 0 --profile "$WORK/profile"
expect_equal "$(counts old off)" 'sysretq 66 0 0 1 0'
expect_equal "$(counts old on)" 'sysretq 72 2 2 1 0'
expect_no_xpath '//cost[@isolation="off"]/page'
expect_equal "$(cost old code-pages on) $(cost old data-pages on) $(cost new data-pages on)" '1 3 5'
expect_xpath '//cost[@build="old"]/page[@kind="code"][@location="entry"][@reveals-base="true"]'
expect_xpath '//cost[@build="old"]/page[@kind="data"][@location="variable"][@reveals-base="true"]'
expect_xpath '//cost[@build="old"]/page[@area="per-cpu"][@reveals-base="false"]'
expect_xpath '//cost[@build="old"]/page[@area="pointer"][@location="*(%gs:0x8)"]'

echo "a trampoline far from the text does not give the base away"
folder=$BUILD/examples/reviews/entry-trampoline
run_xml 0 review "$folder"/0-*.elf "$folder"/2-*.elf --profile examples/reviews/entry-trampoline/profile
expect_xpath '//cost-pair[@isolation="on"]/cost[@build="old"]/page[@location="syscall_trampoline"][@reveals-base="false"]'
expect_xpath '//cost-pair[@isolation="on"]/cost[@build="new"]/page[@location="syscall_entry"][@reveals-base="true"]'
expect_equal "$(xpath 'count(//cost-pair)')" 2
