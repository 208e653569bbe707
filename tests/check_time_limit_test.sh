#!/usr/bin/env bash
# A check ends at its time limit, as unknown, and says where the time went. A terminal shows how far it has got.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# To decide this guard is to factor a product of two large primes.
variant unknown --time-limit=1 --timeout=3600 BEFORE_GUARD='mov RBX(%rsp), %eax; mov RDX(%rsp), %edx; imul %rdx, %rax;
  movabs $3141592661 * 2718281831, %rdx; cmp %rdx, %rax; je fast'
expect_output 'the time limit of 1 s ran out, most of it in entry \([0-9.]+ s exploring, [0-9.]+ s deciding\)'
expect_no_xpath "//exit[@instruction='sysretq'][@verdict='proved']"

# Calls that fan out 2^40 times, all of them entered.
tree='f0: ret'
for ((i = 1; i <= 40; i++)); do tree+="; f$i: call f$((i - 1)); call f$((i - 1)); ret"; done
variant unknown --time-limit=1 --max-steps=1000000000 BEFORE_GUARD='call f40' ELSEWHERE="$tree" '[call f*]' 'enter = yes'
expect_output 'the time limit of 1 s ran out'

variant proved
expect_equal "$(cat "$ERR")" ''
expect_status 0 env TERM=xterm script -qec "$(printf '%q ' "$EXITPROOF" check "$KERNEL")" /dev/null
expect_output 'entry 1 of 1, entry'
run 2 check "$KERNEL" --time-limit soon
expect_error 'time-limit'
