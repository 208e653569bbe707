#!/usr/bin/env bash
# `review` against `--mutate`. A mutant that is caught, or whose effect is one that "worse" speaks of, does not
# pass a review; one that ends in the same state does, and so do a rename and another compiler.
# SEED picks the mutants, and SAMPLE says how many of each kind.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/review_lib.sh
. tests/review_entries_lib.sh
RANDOM=${SEED:-16} sample=${SAMPLE:-3}
mutants=$WORK/mutants.xml sound=$WORK/sound.elf

# The effects are --mutate's own words. An XOR of a register with itself is the only clearing in these kernels.
worse=(
  '@as = "refuted"'
  '@as = "unknown"'
  'starts-with(@instruction, "xor") and @change = "removed" and effect[@outside = "scrubbing"]'
  '@change = "removed" and effect[@name = "fences"]'
  'effect[@name = "verw" or @name = "msr 0x48"] and @change = "removed" and not(starts-with(@instruction, "j"))
     and not(starts-with(@instruction, "cmp") or starts-with(@instruction, "xor"))'
  'effect[starts-with(@name, "whether")]'
)
same='@result = "harmless" and not(effect)'

# pick CONDITION: leaves in `picked` a sample of such mutants, as edits.
pick() {
  local all index
  picked=()
  mapfile -t all < <(xmllint --xpath "//mutant[$1]/@address | //mutant[$1]/@bytes" "$mutants" 2>/dev/null |
    cut -d '"' -f 2 | paste -d = - - || true)
  while ((${#all[@]} && ${#picked[@]} < sample)); do
    index=$((RANDOM % ${#all[@]}))
    picked+=("${all[index]}")
    all=("${all[@]::index}" "${all[@]:index+1}")
  done
}

# expect_planted STATUSES EDIT: a review of $OLD, against it with that edit, ends with one of them.
expect_planted() {
  local status=0
  "$TOOLS/plant" "$OLD" "$NEW" "$2"
  "$EXITPROOF" review "$OLD" "$NEW" >"$OUT" 2>"$ERR" || status=$?
  [[ $1 == *$status* ]] ||
    fail "status $status for $2, $(xpath "concat(//mutant[@address = '${2%=*}']/@instruction, ' -> ',
      //mutant[@address = '${2%=*}'][@bytes = '${2#*=}']/@change)" "$mutants")"
}

declare -A met
hold_property() {
  local kind edit
  "$EXITPROOF" check "$OLD" --mutate --xml "$mutants" >"$OUT" 2>"$ERR" || (($? == 3)) || fail "it is not proved"
  for kind in "${worse[@]}" "$same"; do
    pick "$kind"
    for edit in "${picked[@]}"; do
      met[$kind]=yes
      expect_planted "$([[ $kind == "$same" ]] && echo 0 || echo 13)" "$edit"
    done
  done
}

echo "interrupts"
two_gates "$OLD" 'TIMER_ENTER=swapgs_if_user; lfence; push_registers; cld; xor %ebx, %ebx; xor %r14d, %r14d'
hold_property

echo "a system call"
old 'SAVE=save; xor %ebp, %ebp; xor %r12d, %r12d; lfence; mov $0x48, %ecx; mov $1, %eax; xor %edx, %edx; wrmsr' \
  'AFTER_RESTORE=verw variable(%rip)' 'SLOW=restore; verw variable(%rip); swapgs; iretq'
hold_property
expect_equal "${#met[@]}" $((${#worse[@]} + 1))

echo "a fault that is there already hides no other"
cp "$OLD" "$sound"
test_of_ss=$(xpath '//mutant[starts-with(@instruction, "cmpq $0x2b")]/@address' "$mutants")
jump="//mutant[@address = '$test_of_ss'][last()]/following-sibling::mutant[1]"
"$TOOLS/plant" "$sound" "$OLD" "$(xpath "concat($jump/@address, '=', $jump/@bytes)" "$mutants")"
run 1 check "$OLD"
sample=$((2 * sample))
pick "@by = 'equivalence' and @address != '$test_of_ss' and @address != $jump/@address"
((${#picked[@]})) || fail "no mutant breaks equivalence"
for edit in "${picked[@]}"; do expect_planted 13 "$edit"; done

echo "other compilers and other names"
in_c=(-DCALL='mov %rsp, %rdi; call dispatch' -DRESULT= -DGUARD='test %al, %al; jz slow'
  -DSAVE='save; xor %ebx, %ebx; lfence' -Wno-unused-command-line-argument tests/kernels/parts.S tests/kernels/exit.c)
levels=(-O0 -O1 -O2 -O3 -Os)
for omit in 0 $((RANDOM % 7 + 1)); do
  KERNEL_CC=gcc build_kernel "$OLD" "${in_c[@]}" -DOMIT=$omit "${levels[RANDOM % 5]}"
  KERNEL_CC=clang build_kernel "$NEW" "${in_c[@]}" -DOMIT=$omit "${levels[RANDOM % 5]}"
  objcopy --prefix-symbols=new_ "$NEW"
  run 0 review "$OLD" "$NEW"
  run 0 review "$NEW" "$OLD"
done
