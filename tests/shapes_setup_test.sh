#!/usr/bin/env bash
# The MSRs and the IDT of kernels as people write and build them, and what is said where they cannot be read.
. tests/lib.sh
. tests/kernels/lib.sh

read_kernel() { expect_status 0 "$TOOLS/tables" "$KERNEL" "$@"; }
read_gates() { sed -n 's/^gate \(.*\) cs 0x10$/\1/p' "$OUT"; }

# compile 'COMPILER FLAG...' SOURCE FLAG...: with SSE, and in any code model.
compile() {
  local words
  read -ra words <<<"$1"
  "${words[0]}" -w -nostdlib -static -no-pie -fno-pic -ffreestanding -mno-red-zone -fno-stack-protector \
    -Wl,-e0,-z,noexecstack "${words[@]:1}" "tests/kernels/tables/$2" "${@:3}" -o "$KERNEL" ||
    fail "cannot build $*"
}

# The gates of objects.cc; that of the vector given leads to the first stub.
object_gates() {
  local vector place
  for vector in {0..63}; do
    printf -v place 'stubs+%#x' $((16 * vector))
    ((vector != 0 && vector != ${1:-0})) || place=stubs
    echo "$vector $place interrupt dpl $((vector == 3 ? 3 : 0)) ist $((vector == 2))"
  done
}

in_cplusplus() {
  compile "$1" objects.cc -fno-exceptions -fno-threadsafe-statics "${@:2}"
  read_kernel msrs
  expect_output '^entry: system_call via syscall'
  expect_output '^star: 0x23001000000000,'
  expect_output '^fmask: 0x47700,'
}

for each in 'clang -O0' 'clang -O3' 'clang -Os -mcmodel=large' 'clang -O0 -mcmodel=large -fPIC'; do
  for flags in -DCOMPUTED -DCONSTRUCTOR -DLAZY -DONCE '-DONCE -DLARGE'; do
    echo "$each $flags"
    # shellcheck disable=SC2086  # it is a list
    in_cplusplus "$each" $flags
    expect_equal "$(read_gates)" "$(object_gates)"
    expect_no_output '^doubt'
  done
  in_cplusplus "$each" -DLARGE -DLATE_GATE
  expect_equal "$(read_gates)" "$(object_gates 40)"
  expect_no_output '^doubt'
  in_cplusplus "$each" -DLARGE -DLATE_VECTOR
  expect_output '^doubt: the store at .* writes a gate whose vector is not known'
  in_cplusplus "$each" -DHEAP
  expect_equal "$(read_gates)" "$(object_gates)"
  expect_output '^doubt: the LIDT at .* loads a table whose address is not known'
done

# The search from below finds what a run of the whole finds, and has the same doubts.
in_c() {
  compile "$1" setup.c "${@:2}"
  read_kernel
}
for flag in -DPLAIN -DLOAD_FIRST -DINDIRECT -DBUSY -DREBOOT -DCOUNTER -DSETTING -DHANDLER -DBY_POINTER; do
  in_c 'gcc -O1' $flag
  whole=$(read_gates | sort)
  for each in 'clang -O3' 'gcc -O2 -fno-inline -mcmodel=large -fPIC'; do
    echo "$each $flag"
    in_c "$each" $flag -DLARGE
    expect_equal "$(read_gates | sort)" "$whole"
    expect_no_output '^doubt'
    expect_output '^cr4 set 0x80 unknown 0x0$'
  done
done
for flag in -DANY_VECTOR -DUNKNOWN_START -DUNKNOWN_ENTRY -DHOOK -DUNKNOWN_BASE -DSPOILT; do
  in_c 'gcc -O0 -mcmodel=large' $flag -DLARGE
  expect_output '^doubt'
done

in_assembly() {
  build_kernel "$KERNEL" tests/kernels/tables/shapes.S "${@:2}"
  expect_check "$1"
}
for flag in -DPLAIN -DSPARED -DTASK_GATE -DRESET; do
  in_assembly proved $flag
  expect_output 'idt: 1 gate at idt'
done
in_assembly proved -DOWN_CS
expect_output "own CS, taken to be 0x8"
in_assembly proved -DREAL_MODE
expect_output 'cr4: sets none of'

# What `init` drafts counts only once it is uncommented.
check_with_draft() {
  expect_output 'exitproof init` drafts'
  run 0 init "$KERNEL"
  cp "$OUT" "$WORK/draft"
  expect_check unknown --profile "$WORK/draft"
  sed -E 's/^# (\[entry (stub|interrupts)|symbols|via = interrupt|from)/\1/' "$WORK/draft" >"$PROFILE"
  expect_check proved --profile "$PROFILE"
}
in_assembly unknown -DHEAP
check_with_draft
expect_xpath "//assumption[@id='idt']"
in_assembly unknown -DNO_LIDT
expect_output '5 places such as stub_3 look like stubs'
check_with_draft

variant error '[machine]' 'setup = setup absent'
expect_error 'kernel.profile:2: .* has no symbol absent'
variant error '[machine]' 'setup = absent_*'
