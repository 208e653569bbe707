#!/usr/bin/env bash
# Whatever gcc and clang make of integer C is modelled. The C is this project's own, for its many bit operations.
. tests/lib.sh

read -ra includes < <(pkg-config --cflags glib-2.0)
scan() {
  objcopy -O binary -j .text "$WORK/code.o" "$WORK/code"
  expect_status 0 "$TOOLS/unmodelled" "$WORK/code"
  expect_output '^[1-9][0-9]* instructions'
}

for compiler in gcc clang; do
  for flags in -O0 -O1 -Os -O2 '-O3 -march=x86-64-v3'; do
    # shellcheck disable=SC2086  # the flags are several words
    "$compiler" $flags -mgeneral-regs-only -fno-pic -I. "${includes[@]}" -r -nostdlib -o "$WORK/code.o" \
      smt/term/{operator,store,compare}.c
    scan
    expect_no_output unmodelled
  done
done

echo 'fsqrt' | gcc -x assembler -c -o "$WORK/code.o" -
scan
expect_output 'unmodelled: fsqrt'
