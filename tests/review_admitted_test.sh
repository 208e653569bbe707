#!/usr/bin/env bash
# The sets of frames that two builds let leave by SYSRET.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/review_lib.sh
low_rip='TEST_RIP=shr $46, %rcx; jnz slow'
no_df='TEST_FLAGS=test $0x10500, %r11; jnz slow'
# Refusing ordinary frames breaks fast-path, which is not what is tested here.
printf '[waive slow]\nentries = entry\nobligations = fast-path\nreason = It is a test.\n' >"$WORK/profile"
compare() {
  review "$1" --profile "$WORK/profile"
  expect_admitted "$2"
}

old
new 'GUARD=TEST_SS; TEST_CS; TEST_R11; bt $8, %r11; jc slow; bt $16, %r11; jc slow; TEST_RCX;
     movabs $0x7fffffffffff, %rax; cmp %rax, %rcx; ja slow'
compare 0 same
expect_no_xpath //admitted/frame

new "$low_rip"
compare 0 narrower
expect_equal "$(($(only old rip) >> 46)) $(only old rcx)" "1 $(only old rip)"
expect_no_xpath '//admitted/frame[@only="new"]'

old "$no_df"
compare 0 neither
expect_equal "$(($(only old rip) >> 46)) $(only new rflags)" '1 0x602'
expect_output 'only in new +ordinary, but rflags = r11 = 0x602 \(DF IF\)'

new
compare 0 wider
expect_xpath '//admitted/test[@only="old"][contains(@instruction, "0x10500")]'

echo "one frame in 2^64"
old
new 'AFTER_GUARD=cmpq $0x12345, RBX(%rsp); je slow'
compare 0 narrower
expect_equal "$(only old rbx)" 0x12345

echo "no SYSRET at all"
new 'LEAVE=swapgs; iretq'
compare 1 narrower
expect_equal "$(xpath //admitted/frame/summary)" ordinary

echo "the kernel's state is no part of a frame"
new 'BEFORE_GUARD=cmpq $7, variable; jne slow'
compare 0 same
new 'BEFORE_GUARD=cmpq $7, variable; jne slow; cmpq $5, variable; ja slow'
compare 3 narrower
new 'AFTER_GUARD=mov RIP(%rsp), %rax; cmp variable, %rax; jae slow'
compare 0 same
new 'AFTER_GUARD=mov variable, %rax; add $0x559, %rax; cmp %rax, RIP(%rsp); jne slow'
compare 0 same

echo "what is not decided is not the same"
# It refuses only the two primes whose product this is.
new 'AFTER_GUARD=mov RBX(%rsp), %rax; mulq RSI(%rsp); movabs $0x819b5574f29e4cca, %rcx; xor %rcx, %rdx;
     movabs $0xb9bd6309a2ac8bf1, %rcx; xor %rcx, %rax; or %rdx, %rax; jz slow'
review 3 --profile "$WORK/profile" --timeout 1
expect_xpath '//admitted[@change="unknown"][contains(reason, "--timeout")]'
review 3 --profile "$WORK/profile" --timeout 900 --time-limit 2
new 'AFTER_GUARD=mov variable, %rax; bswap %rax; cmp %rax, RBX(%rsp); jne slow'
compare 3 unknown
expect_xpath '//admitted/reason'
new 'AFTER_GUARD=cmpb $0, variable; je 1f; jmp *handler(%rip); 1:'
compare 3 unknown
