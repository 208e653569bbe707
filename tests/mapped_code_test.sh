#!/usr/bin/env bash
# Code is whatever is mapped executable, whatever the flags of its section say.
. tests/lib.sh
. tests/images/lib.sh

kernel=$WORK/kernel
sources=(tests/kernels/parts.S tests/images/unflagged.S)
shared=-Wl,-z,noseparate-code # read-only data then shares the segment of the code

expect_stray_exit() {
  run_xml 3 check "$kernel"
  expect_xpath "//exit[@instruction='sysretq'][@address='$(printf %#x $((start + 3)))'][@verdict='unknown']"
}

build_kernel "$kernel" "${sources[@]}"
run 0 check "$kernel"

# A label there may start code, unless it is declared as data.
build_kernel "$kernel" "${sources[@]}" "$shared" -DTABLE=@notype
run 3 check "$kernel"
build_kernel "$kernel" "${sources[@]}" "$shared" -DTABLE=@object
run 0 check "$kernel"

build_kernel "$kernel" "${sources[@]}" "$shared"
start=0x$(nm "$kernel" | sed -n 's/ r start_user$//p')
expect_stray_exit

# The segment still holds the exit when its section does not even ask to be loaded.
headers=$(readelf -h "$kernel" | awk '/Start of section headers/ { print $5 }')
index=$(readelf -SW "$kernel" | sed -nE 's/.*\[ *([0-9]+)\] \.usermode.*/\1/p')
poke "$kernel" "$headers + 64 * $index + 8" 8 0
expect_stray_exit

# Linux and Xen set their own page permissions.
for name in linux xen; do
  build_image "$kernel" $name -DENTRY_SIZE=14 tests/images/unflagged.S "$shared"
  expect_status 0 "$TOOLS/describe" "$kernel" sections
  expect_output ' \.usermode$'
done
