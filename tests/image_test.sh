#!/usr/bin/env bash
# Every form in which a kernel may be given reads the same.
. tests/lib.sh
. tests/images/lib.sh

image=$WORK/linux
build_image "$image" linux -DENTRY_SIZE=14

# Each compression, with the options that the kernel's build gives it.
for compressor in 'gzip -n -9' 'bzip2 -9' 'lzma -9' 'xz --check=crc32 --x86 --lzma2=dict=32MiB' 'lzop -9' \
  'lz4 -l -9' 'zstd -19'; do
  read -ra command <<<"$compressor"
  build_bzimage "$WORK/bzImage" "$image" "${command[@]}"
  "${command[@]}" <"$image" >"$WORK/packed"
  for packed in bzImage packed; do
    expect_status 0 "$TOOLS/plant" "$WORK/$packed" "$WORK/unpacked"
    cmp "$image" "$WORK/unpacked"
  done
done
expect_status 0 "$TOOLS/describe" "$WORK/bzImage" about
expect_output '^version 9.9.9-test$'
expect_output "^sha256 $(sha256sum <"$WORK/bzImage" | cut -c-64)$"

# A map as people save it stands in for the symbol table.
strip -o "$WORK/stripped" "$image"
nm -n "$image" | sed '1s/^/\xef\xbb\xbf/; s/$/ \r/' >"$WORK/map"
expect_status 0 "$TOOLS/symbols" "$WORK/stripped" "$WORK/map"
expect_equal "$(sort "$OUT")" "$("$TOOLS/symbols" "$image" | sort)"

# A symbol's name need not be UTF-8, but comes out as such.
objcopy --add-symbol $'odd\xf0=.text:1' "$image" "$WORK/odd"
expect_status 0 "$TOOLS/describe" "$WORK/odd" locate=elsewhere
expect_output '^odd'

for form in 319 409 515 601 612 615 700; do
  build_image "$WORK/kallsyms" kallsyms -DFORM=$form
  start=0x$(nm "$WORK/kallsyms" | sed -n 's/ t _stext$//p')
  strip "$WORK/kallsyms"
  expect_status 0 "$TOOLS/symbols" "$WORK/kallsyms"
  expect_equal "$(wc -l <"$OUT")" 302
  expect_output "^$(printf %x $((start + 299))) t f298$"
  expect_output ' t x{200}$'
  ((form >= 615)) || expect_output '^0+40 D first$'
done

# A small kernel: position-independent, with DWARF from either compiler, and then without section headers.
cat >"$WORK/small.c" <<'END'
typedef struct { long first; union { short selector; long word; }; } inner;
struct outer { char flag; const inner part; } variable;
void start(void) {}
void (*const pointer)(void) = start;
END
for compiler in gcc clang; do
  (cd "$WORK" && $compiler -g -nostdlib -static-pie -fPIE -fuse-ld=lld -Wl,-e,start small.c -o small)
  expect_answer "$WORK/small" member=outer.part.selector 16
  expect_answer "$WORK/small" member=outer.part.missing unknown
  expect_answer "$WORK/small" line=start small.c:3
  expect_answer "$WORK/small" locate=start+1 start+0x1
  start=$(nm "$WORK/small" | sed -n 's/ T start$//p')
  pointer=$(nm "$WORK/small" | sed -n 's/ . pointer$//p')
  expect_answer "$WORK/small" word=pointer "$start variable"
  drop_section_headers "$WORK/small"
  expect_answer "$WORK/small" "word=$pointer" "$start variable"
done

for version in 6.1 6.12; do
  kernel=$(stock_kernel $version)
  "$TOOLS/plant" "$kernel" "$WORK/vmlinux"
  questions=(member=pt_regs.ss member=tss_struct.x86_tss.sp0 feature=PTI feature=cpu_meltdown per-cpu=cpu_tss_rw+4
    locate=0 locate=__x86_indirect_thunk_rax word=gdt_page+48 word=sys_call_table word=page_offset_base troubles)
  expect_status 0 "$TOOLS/describe" "$kernel" about "${questions[@]}"
  expect_equal "$(head -n 2 "$OUT" | xargs)" "family linux version ${kernel##*/vmlinuz-}"
  expect_output ' 160 4 235 7[0-9]{2} cpu_tss_rw\+0x4 0x0 __x86_indirect_thunk_rax 00affb000000ffff variable '
  expect_output ' ffffffff8[0-9a-f]{7} constant ffff888000000000 variable '
  expect_output '^[0-9]{6} sites$'
  expect_equal "$(sed -n '/works out during boot/d; /: /p' "$OUT")" ''

  # The same without section headers.
  tail -n 5 "$OUT" >"$WORK/wanted"
  cp "$WORK/vmlinux" "$WORK/headless"
  drop_section_headers "$WORK/headless"
  expect_status 0 "$TOOLS/describe" "$WORK/headless" "${questions[@]}"
  expect_equal "$(tail -n 5 "$OUT")" "$(<"$WORK/wanted")"

  # With its kallsyms spoilt, it needs a map. BTF supplies the per-CPU variables that a map of code lacks.
  "$TOOLS/symbols" "$WORK/vmlinux" >"$WORK/map"
  while IFS=: read -r offset _; do
    poke "$WORK/vmlinux" "$offset" 1 0x21
  done < <(LC_ALL=C grep -obUaP '0\x001\x002\x003\x004\x005\x006\x007\x008\x009\x00' "$WORK/vmlinux" | tr -d '\0')
  expect_status 2 "$TOOLS/symbols" "$WORK/vmlinux"
  expect_error 'no symbol table, and no kallsyms; give its System.map with --map'
  grep -E ' [tT] ' "$WORK/map" >"$WORK/code.map"
  expect_status 2 "$TOOLS/symbols" "$WORK/vmlinux" "$WORK/code.map"
  expect_error 'CONFIG_KALLSYMS_ALL.*--map'
  grep -E ' (__start_.*|__stop_.*|pv_ops)$' "$WORK/map" >>"$WORK/code.map"
  expect_status 0 "$TOOLS/symbols" "$WORK/vmlinux" "$WORK/code.map"
  expect_output "^$(sed -n 's/ . cpu_tss_rw$//p' "$WORK/map") d cpu_tss_rw$"
done

xen=$(echo "$(scripts/fetch-package xen-hypervisor-4.17-amd64-dbg)"/usr/lib/debug/boot/xen-syms-*-amd64)
expect_status 0 "$TOOLS/describe" "$xen" about troubles
expect_output 'family xen version 4\.17\.[0-9]'
expect_output '^[0-9]{4} sites$'
expect_no_output ': '
