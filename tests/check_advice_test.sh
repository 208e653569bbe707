#!/usr/bin/env bash
# The core does not depend on the heuristics: bad advice costs a proof, and never gives one.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# advised HOW VERDICT
advised() {
  expect_status 0 "$TOOLS/misadvise" "$KERNEL" "$1"
  expect_equal "$(head -n 1 "$OUT")" "$2"
}
sometimes='cmpb $0, %gs:16; je guard; call helper; cli'

variant proved BEFORE_GUARD="$sometimes" ELSEWHERE='helper: ret'
advised summarise proved
advised enter proved
advised lose unknown
expect_output 'a path was lost'

variant user-gs BEFORE_GUARD="$sometimes" ELSEWHERE='helper: swapgs; ret'
advised enter refuted
advised summarise unknown
expect_output 'another GS base'

variant no-kernel-fault BEFORE_GUARD="$sometimes" ELSEWHERE='helper: movq $fast, (%rsp); ret'
advised enter refuted
advised summarise unknown
expect_output 'does not return to its caller'
