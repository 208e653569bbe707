#!/usr/bin/env bash
# What is no usable kernel gets status 2 and a message with its name and the cause.
. tests/lib.sh
. tests/images/lib.sh

good=$WORK/good bad=$WORK/bad
build_image "$good" linux -DENTRY_SIZE=14

# refused CAUSE [ARGUMENT...]: of $bad, which it then removes.
refused() {
  run 2 check "$bad" "${@:2}"
  expect_error "$bad: .*$1"
  rm -rf "$bad"
}

# spoil OFFSET SIZE VALUE: $bad is $good with that number stored.
spoil() {
  cp "$good" "$bad"
  poke "$bad" "$@"
}

offset_of() {
  echo "0x$(objdump -h "$good" | awk -v name="$1" '$2 == name { print $6 }')"
}

refused 'No such file'
: >"$bad"
refused empty
mkdir "$bad"
refused directory
mkfifo "$bad"
refused 'nothing writes to this pipe'
printf 'CONFIG_X86_64=y\nCONFIG_SMP=y\n' >"$bad"
refused 'not an x86-64 kernel image'
echo CONFIG_X86_64=y | gzip >"$bad"
refused 'what it unpacks to is not ELF'

echo 'int f(void) { return 0; }' >"$WORK/f.c"
gcc -c "$WORK/f.c" -o "$bad"
refused 'module or object file'
clang --target=aarch64-linux-gnu -nostdlib -static -fuse-ld=lld -Wl,-ef "$WORK/f.c" -o "$bad"
refused arm64
gcc -m32 -nostdlib -static -Wl,-ef "$WORK/f.c" -o "$WORK/xen" && gzip <"$WORK/xen" >"$bad"
refused '32-bit.*xen-syms'
cp "$(command -v bash)" "$bad"
refused 'shared libraries'
objcopy --only-keep-debug "$good" "$bad"
refused 'debug information'
spoil 16 2 4
refused 'core dump'

for size in 10 100 1000; do
  head -c $size "$good" >"$bad"
  refused 'cut short'
done
head -c 1000000 "$(stock_kernel 6.12)" >"$bad"
refused 'bzImage is cut short'
for compressor in gzip xz zstd; do
  $compressor <"$good" >"$WORK/packed"
  head -c -100 "$WORK/packed" >"$bad"
  refused 'cannot be unpacked'
done
build_bzimage "$bad" "$good" xz && poke "$bad" 1200 4 0
refused 'cannot be unpacked'
build_bzimage "$bad" "$good" xz && poke "$bad" 0x206 2 0x204
refused 'boot protocol'

# Streams may be joined, so a bomb is quick to make.
for compressor in gzip zstd; do
  head -c 16M /dev/zero | $compressor >"$WORK/zeros"
  { $compressor <"$good" && for _ in {1..65}; do cat "$WORK/zeros"; done; } >"$bad"
  refused 'more than the limit of 1024 MiB'
done

for table in .altinstructions .return_sites .retpoline_sites .ibt_endbr_seal __bug_table runtime_ptr_limit; do
  spoil "$(offset_of $table)" 4 0x40000000
  refused "$table points outside the code"
done
spoil "$(offset_of .jump_table)" 4 0x40000000
refused 'jump_table points outside the code'
spoil "$(offset_of .altinstructions) + 4" 4 0x40000000
refused 'altinstructions points outside'
spoil "$(offset_of .altinstructions) + 10" 2 4
refused 'layout that is not understood' # a flag yet to come
build_image "$bad" kallsyms -DFORM=612 -s
poke "$bad" "$(grep -obUa Afirst "$bad" | cut -d: -f1) - 1" 1 7
refused 'kallsyms are in a layout that is not understood.*--map'

map=$WORK/System.map
cp "$good" "$bad"
refused "$map is missing" --map "$map"
echo 'CONFIG_SMP=y' >"$map"
cp "$good" "$bad"
refused "$map:1: expected an address" --map "$map"
nm "$good" | sed 's/^ffffffff800/ffffffff901/' >"$map" # no slide of KASLR's
cp "$good" "$bad"
refused 'map of another build' --map "$map"
sed -i /linux_banner/d "$map"
strip "$good" -o "$bad"
refused 'its functions are not in this image' --map "$map"
kernel=$(stock_kernel 6.1)
cp "$good" "$bad"
refused "Debian's placeholder" --map "${kernel/vmlinuz-/System.map-}"
