#!/usr/bin/env bash
# The IDT, the stacks and CR4 of small kernels, however their set-up is written and compiled; and each doubt.
. tests/lib.sh

KERNEL=$WORK/kernel.elf
read_kernel() { expect_status 0 "$TOOLS/tables" "$KERNEL"; }
gates() { sed -n 's/^gate \(.*\) cs 0x10$/\1/p' "$OUT" | sort; }

# The gates of setup.c's plain build, and the lines given.
plain_gates() {
  local vector
  for vector in {0..255}; do
    case $vector in
    2) echo "2 nmi interrupt dpl 0 ist 1" ;;
    14) echo "14 page_fault interrupt dpl 0 ist 0" ;;
    32) echo "32 stubs interrupt dpl 0 ist 0" ;;
    3[3-9] | 4[0-7]) printf '%d stubs+%#x interrupt dpl 0 ist 0\n' "$vector" $((16 * (vector - 32))) ;;
    128) echo "128 system_call interrupt dpl 3 ist 0" ;;
    *) echo "$vector ignore interrupt dpl 0 ist 0" ;;
    esac
  done | cat - <(printf '%s\n' "$@") | sed '/^$/d' | sort
}

# in_c FLAG...: builds setup.c with the compiler and the flags in $COMPILER.
in_c() {
  KERNEL_CC=${COMPILER[0]} build_kernel "$KERNEL" -w "${COMPILER[@]:1}" tests/kernels/tables/setup.c "$@"
  read_kernel
}

expect_gates() {
  expect_equal "$(gates)" "$1"
  expect_no_output '^doubt'
}

expect_doubt() { expect_output "^doubt: $1\$"; }
PLACE='[a-z_]+(\+0x[0-9a-f]+)?'
PLAIN=$(plain_gates) BOTH=$(plain_gates '14 other interrupt dpl 0 ist 0')

for each in 'gcc -O0' 'gcc -O2' 'clang -O0' 'clang -O2' \
  'gcc -O1 -mcmodel=small -fPIC' 'clang -Os -mcmodel=small -fpie'; do
  read -ra COMPILER <<<"$each"
  echo "$each"
  for flag in -DPLAIN -DLOCAL= -DREP_STOS -DLOAD_FIRST -DINDIRECT -DBUSY -DBOOT_IDT -DREBOOT -DCLEARS_BSS \
    -DSWITCH -DSWITCH_IN_LOOP -DCOUNTER; do
    in_c $flag
    expect_gates "$PLAIN"
    expect_output "^idt: 256 gates at idt, loaded at $PLACE$"
    expect_output '^stacks: RSP0 at task_stack\+0x1000, IST1 at nmi_stack\+0x1000$'
    expect_output '^cr4 set 0x80 unknown 0x0$'
  done
  for flag in -DCHOSEN -DSETTING -DLOADER_SETTING -DHANDLER -DAPART -DANY_CASE; do
    in_c $flag
    expect_gates "$BOTH"
  done
  in_c -DBY_POINTER
  expect_gates "$(plain_gates '14 page_fault interrupt dpl 3 ist 0')"
  in_c -DSHORT
  expect_gates "$(awk '$1 < 33' <<<"$PLAIN")"
  in_c -DSWITCHES_STACKS
  expect_output '^stacks: IST1 at nmi_stack\+0x1000$'

  in_c -DSMAP -DLOCAL=
  expect_output '^cr4 set 0x200080 unknown 0x0$'
  expect_output '^cr4: sets SMAP$'
  expect_output '^uncalled: .*add_stub.*: taken not to change the tables$'
  in_c -DANY_FSGSBASE
  expect_output '^cr4 set 0x80 unknown 0x10000$'
  expect_output '^cr4: may set FSGSBASE$'

  in_c -DANY_VECTOR
  expect_doubt "the store at $PLACE writes a gate whose vector is not known"
  in_c -DUNKNOWN_START
  expect_doubt "the store at $PLACE writes a gate whose vector is not known"
  in_c -DUNKNOWN_ENTRY
  expect_doubt "the gate of vector 14, written at $PLACE, is not constant"
  in_c -DHOOK
  expect_doubt "the call at $PLACE is given the table's address, and could not be followed"
  in_c -DUNKNOWN_BASE
  expect_doubt "the LIDT at $PLACE loads a table whose address is not known"
  in_c -DUNKNOWN_LIMIT
  expect_doubt "the LIDT at $PLACE loads a table whose limit is not known"
  in_c -DALIAS
  expect_doubt "what the gate of vector 0 holds, at 0xfffffe0000000000, is not known"

  # Without symbols, the same addresses are found.
  in_c -DLOCAL=
  entry=$(nm "$KERNEL" | sed -n 's/ . system_call$//p')
  strip "$KERNEL"
  read_kernel
  expect_output "^gate 128 0x$entry interrupt dpl 3 "
  expect_output '^idt: 256 gates'
  expect_no_output '^doubt'
done

in_assembly() {
  build_kernel "$KERNEL" -Wl,--section-start=.text=0xffffffff80100000 tests/kernels/tables/data.S "$@"
  read_kernel
}

DATA=$'1 debug interrupt dpl 0 ist 2\n3 breakpoint trap dpl 3 ist 0'
in_assembly
expect_gates "$DATA"
expect_output '^stacks: RSP0 at stack_top, IST2 at debug_stack_top$'
expect_no_output '^cr4:'
in_assembly -DCOPY
expect_gates "$DATA$(printf '\n%d breakpoint trap dpl 3 ist 0' 4 5 6 7)"
in_assembly -DBY_SIDT
expect_gates "$(sort <<<"$DATA"$'\n1 debug interrupt dpl 3 ist 2')"
in_assembly -DNO_LIDT
expect_gates ''
expect_no_output '^idt'

in_assembly -DVECTOR_STORE
expect_doubt "the gate of vector 1, written at $PLACE, is not constant"
in_assembly -DENDLESS
expect_doubt "the set-up code at $PLACE could not be followed: it runs for too long"
in_assembly -DDEEP
expect_doubt "the set-up code at $PLACE could not be followed: its calls nest too deeply"
in_assembly -DPASSED_BY
expect_doubt "no run of the set-up code gets to the LIDT at $PLACE"
in_assembly -DRELAYED
expect_doubt "the code that sets up the IDT for the LIDT at $PLACE is too involved"
in_assembly -DMANY_ROOTS
expect_doubt '10 functions that nothing calls set up the IDT, such as start'

# The report has what was found.
run 0 check "$BUILD/examples/kernel/kernel.elf" --profile "$BUILD/examples/kernel/kernel.profile"
expect_output 'idt: 32 gates at idt[.0-9]*, loaded at '
