# Reads the result of check --mutate. Source it after tests/lib.sh.
# shellcheck shell=bash

# Where the kernel is linked low, a stack pointer that is cut to 32 bits is still the kernel's.
# shellcheck disable=SC2034  # for the tests
LOW=-Wl,-Ttext-segment=0x400000

# mutant INSTRUCTION [CHANGE]: prints the XPath of such mutants; by default, of those that remove it.
mutant() {
  echo "//mutant[starts-with(@instruction, '$1')][starts-with(@change, '${2:-removed}')]"
}

expect_counts_agree() {
  expect_xpath '//mutation[@tried = count(mutant)][@tried = @caught + @harmless + @unexplained]
    [@caught = count(mutant[@result="caught"][@by])][@unexplained = count(mutant[effect[not(@outside)]])]'
}

# expect_same_when_planted IMAGE MUTANTS OPTION...: writes each mutant that the XPath selects into a copy of the
# image. A plain check must prove the copy if the mutant survived, and only then. Mutation does not look
# for side doors, so a survivor may be unknown for the code that it leaves dead.
expect_same_when_planted() {
  local index count each edit status wanted
  count=$(xpath "count($2)")
  ((count > 0)) || fail "no mutant is $2"
  for ((index = 1; index <= count; index++)); do
    each="($2)[$index]" status=0
    read -r edit wanted <<<"$(xpath "concat($each/@address, '=', $each/@bytes, ' ', $each/@result)")"
    "$TOOLS/plant" "$1" "$WORK/planted" "$edit"
    "$EXITPROOF" check "$WORK/planted" "${@:3}" >"$OUT" 2>"$ERR" || status=$?
    [[ $wanted:$status == caught:[13] || $wanted:$status == harmless:0 ]] ||
      { [[ $wanted:$status == harmless:3 ]] && mentions "no entry.s paths run" "$OUT"; } ||
      fail "$edit is $wanted as a mutant, and has status $status when planted"
  done
}
