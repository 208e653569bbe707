#!/usr/bin/env bash
# One kernel gets one verdict in each form: bzImage, ELF with kallsyms or a symbol table, and ELF with a map.
. tests/lib.sh
. tests/stock_lib.sh

verdicts() { xmllint --xpath '//exit/@address | //exit/@verdict | //exit/obligation/@verdict' "$REPORT"; }
expect_same() {
  run_xml 0 check "$@"
  expect_equal "$(verdicts)" "$from_bzimage"
}

open_stock 6.12
run_xml 0 check "$(stock_kernel 6.12)"
from_bzimage=$(verdicts)
expect_same "$STOCK"

hide_kallsyms "$WORK/bare"
run 2 check "$WORK/bare"
expect_error '--map'
expect_same "$WORK/bare" --map "$STOCK.map"

# The same sections, linked again with a symbol table. Of symbols that share a name the first keeps it.
objdump -h "$STOCK" | awk '$1 ~ /^[0-9]+$/ { line = $4 " section " $2 " " $3 " " $6; getline
  if (/ALLOC/) print line, /CODE/ ? "ax" : /READONLY/ ? "a" : "aw", /CONTENTS/ }' >"$WORK/sections"
LC_ALL=C sort -s -k1,1 "$WORK/sections" "$STOCK.map" | awk -v file="$WORK/bare" '
  $2 == "section" {
    if ($7) printf ".section %s, \"%s\", @progbits\n0: .incbin \"%s\", 0x%s, 0x%s\n", $3, $6, file, $5, $4
    else printf ".section %s, \"%s\", @nobits\n0: .skip 0x%s\n", $3, $6, $4
    base = $1
    next
  }
  base { printf ".set \"%s%s\", 0b + (0x%s - 0x%s)\n", $3, seen[$3]++ ? "." NR : "", $1, base }' | as -W -o "$WORK/named.o"
awk 'BEGIN { print "SECTIONS {" } { print $3, "0x" $1, ": { *(" $3 ") }" } END { print "}" }' "$WORK/sections" >"$WORK/script"
expect_status 0 ld -T "$WORK/script" -o "$WORK/named" "$WORK/named.o"
expect_same "$WORK/named"

# A map from another build puts the names on other code.
"$TOOLS/symbols" "$(stock_kernel 6.1)" >"$WORK/other.map"
status=0
"$EXITPROOF" check "$WORK/bare" --map "$WORK/other.map" >"$OUT" 2>"$ERR" || status=$?
((status == 2 || status == 3)) || fail "status $status with the map of another kernel"

# A profile lies over the built-in one, unless it says otherwise.
printf '[machine]\nverw = yes\n' >"$WORK/profile"
run_xml 1 check "$STOCK" --profile "$WORK/profile" --entry entry_SYSCALL_64
expect_verdict buffers-cleared refuted
printf '[features]\nCLEAR_CPU_BUF = 7 * 32 + 12\n' >"$WORK/profile"
run_xml 1 check "$STOCK" --profile "$WORK/profile" --entry entry_SYSCALL_64
expect_verdict buffers-cleared refuted
printf '[machine]\nbuilt-in = no\nsetup = syscall_init\nenter-by-name = yes\n' >"$WORK/profile"
"$EXITPROOF" check "$STOCK" --profile "$WORK/profile" --entry entry_SYSCALL_64 --xml "$REPORT" >"$OUT" || true
expect_xpath //exit
expect_no_xpath "/exitproof[@verdict='proved'] | //*[@source='built-in'][not(starts-with(@id, 'version-1-'))]"
