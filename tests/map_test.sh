#!/usr/bin/env bash
# Maps as people have them: /proc/kallsyms, Xen's own, a pipe, and one for each side of a review.
. tests/lib.sh
. tests/stock_lib.sh

open_stock 6.12-cloud
hide_kallsyms "$WORK/bare"

# as_running SLIDE: what a booted kernel shows. Per-CPU offsets do not move.
as_running() {
  awk -v slide="$1" '/^ffffffff/ { high = 0
      for (i = 9; i <= 11; i++) high = high * 16 + index("0123456789abcdef", substr($1, i, 1)) - 1
      $1 = sprintf("ffffffff%03x%s", high + slide, substr($1, 12)) } 1' "$STOCK.map"
  printf 'ffffffffc0a01000 t do_syscall_64\t[shadow]\nffffffffc0002b10 t bpf_prog_6deef7357e7b4530\t[bpf]\n'
}
names() { awk '!seen[$3]++ { print $1, $3 }' "$1" | sort; }

for slide in 0 $((0x1a6)); do
  as_running $slide >"$WORK/kallsyms"
  expect_status 0 "$TOOLS/symbols" "$WORK/bare" "$WORK/kallsyms"
  expect_equal "$(names "$OUT" | cksum)" "$(names "$STOCK.map" | cksum)"
done
expect_status 0 "$TOOLS/symbols" "$STOCK" "$WORK/kallsyms"
run_xml 0 check "$WORK/bare" --map <(cat "$WORK/kallsyms")
expect_status 0 "$TOOLS/symbols" "$WORK/bare" <(gzip <"$WORK/kallsyms")
expect_equal "$(names "$OUT" | cksum)" "$(names "$STOCK.map" | cksum)"

run 2 review "$WORK/bare" "$WORK/bare" --old-map "$WORK/kallsyms"
expect_error 'for .review., --new-map'
run 2 check "$WORK/bare" --map <(as_running 1)
expect_error 'map of another build'
run 2 check "$WORK/bare" --map <("$TOOLS/symbols" "$(stock_kernel 6.12)" | sed 's/^ffffffff8/ffffffff9/')
expect_error 'map of another build'
run 2 check "$WORK/bare" --map <(sed 's/^[0-9a-f]*/0000000000000000/' "$WORK/kallsyms")
expect_error 'every address .* is zero.*kptr_restrict'
run 2 check "$WORK/bare" --map /dev/zero
expect_error ':1: expected an address'
run 2 check "$WORK/bare" --map "$WORK"
expect_error 'cannot be read'

xen=$(stock_xen 4.20)
efi_map=$(echo "${xen%/*}"/xen-*.efi.map)
grep -q '#restore_all_guest$' "$xen.map"
strip "$xen" -o "$WORK/xen"
strip "$(xen_files 4.20)"/boot/xen-*.efi -o "$WORK/xen.efi"
run 2 check "$WORK/xen.efi"
expect_error 'stripped xen.efi, its map with --map'
run 2 check "$WORK/xen" --map "$efi_map"
expect_error 'map of another build'
expect_status 0 "$TOOLS/symbols" "$xen" "$xen.map"

run_xml 0 review "$WORK/xen" "$WORK/xen.efi" --old-map "$xen.map" --new-map <(cat "$efi_map") --time-limit 300
expect_xpath '//exit-pair[old/@instruction="sysretq"][new/@instruction="sysretq"]'
expect_no_xpath "//*[@verdict='unknown' or @verdict='refuted']"
run 2 review "$WORK/xen" "$WORK/xen.efi" --old-map "$efi_map" --new-map "$xen.map"
expect_error 'map of another build'
