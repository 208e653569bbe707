# Plants faults in copies of Debian's kernels. Source it after tests/lib.sh.
# Instructions are found by symbol and pattern, because addresses change with every point release:
#     open_stock 6.1
#     seek entry_SYSCALL_64 'cmpq \$0x33' jne; remove
#     plant "$WORK/no-cs-test"
# shellcheck shell=bash

# open_stock VERSION: unpacks that kernel into $STOCK.
open_stock() { open_image "$1" "$(stock_kernel "$1")"; }

# open_image NAME FILE: the same for any kernel.
open_image() {
  STOCK=$WORK/stock-$1 EDITS=()
  "$TOOLS/plant" "$2" "$STOCK"
  "$TOOLS/symbols" "$STOCK" >"$STOCK.map"
}

address_of() {
  awk -v name="$1" '$3 == name { print "0x" $1; found = 1; exit } END { exit !found }' "$STOCK.map" ||
    fail "$STOCK has no symbol $1"
}

# disassemble OBJDUMP_OPTION...: prints "ADDRESS LENGTH TEXT" lines.
disassemble() {
  objdump -d --insn-width=15 "$@" "$STOCK" |
    awk -F '\t' 'NF == 3 { gsub(/[ :]/, "", $1); gsub(/ +/, " ", $3); print "0x" $1, split($2, bytes, " "), $3 }'
}

# seek SYMBOL|ADDRESS PATTERN...: reads on from there to an instruction that begins with the first regular
# expression, then to one for the next, and so on. Leaves the last in $AT, $LENGTH and $TEXT.
seek() {
  local start=$1 wanted=("${@:2}")
  [[ $start == 0x* ]] || start=$(address_of "$1")
  while read -r AT LENGTH TEXT; do
    [[ $TEXT =~ ^(${wanted[0]}) ]] && wanted=("${wanted[@]:1}")
    ((${#wanted[@]})) || return 0
  done <<<"$(disassemble --start-address="$start" --stop-address="$(printf '%#x' $((start + 1024)))")"
  fail "no '${wanted[0]}' follows $1 in $STOCK"
}

# seek_replacement SYMBOL PATTERN: the same, among the replacements of the alternatives under that symbol.
seek_replacement() {
  local found questions=()
  while read -r AT LENGTH TEXT; do
    [[ $TEXT =~ ^($2) ]] && questions+=(separator "from=$AT")
  done < <(disassemble -j .altinstr_replacement)
  # The answer to a separator is "unknown"; the places of one replacement's sites follow it.
  found=$("$TOOLS/describe" "$STOCK" "${questions[@]}" |
    awk -v name="$1" -F + '$0 == "unknown" { count++ } $1 == name && !found { found = count } END { print found }')
  [[ $found ]] || fail "no alternative of $1 in $STOCK has '$2'"
  seek "${questions[2 * found - 1]#from=}" "$2"
}

# put ASSEMBLY [LENGTH]: replaces the instruction that was found, or that many bytes. NOPs fill what is left.
put() {
  printf '0: %s\n.org 0b + %d, 0x90\n' "$1" "${2:-$LENGTH}" | as -o "$WORK/edit.o" || fail "cannot fit: $1"
  objcopy -O binary -j .text "$WORK/edit.o" "$WORK/edit"
  EDITS+=("$AT=$(od -An -v -tx1 "$WORK/edit" | tr -d ' \n')")
}
remove() { put ''; }

# plant OUTPUT: writes the kernel with the edits made since the last time.
plant() {
  "$TOOLS/plant" "$STOCK" "$1" "${EDITS[@]}"
  EDITS=()
}

# expect_refuted INSTRUCTION OBLIGATION [ENTRY]: plants the edits, and sees that refuted at such an exit. One entry
# is enough for a refutation. $FOUND is left as the XPath of the obligation.
expect_refuted() {
  local entry=entry_SYSCALL_64
  [[ $1 == sysretl ]] && entry=entry_SYSCALL_compat
  plant "$WORK/planted"
  run_xml 1 check "$WORK/planted" --entry "${3:-$entry}"
  FOUND="//exit[@instruction='$1']/obligation[@id='$2'][@verdict='refuted']"
  expect_xpath "$FOUND/counterexample"
  expect_output "refuted \[$2\]"
}

frame_value() { xpath "$FOUND/counterexample/value[@name='$1']"; }
expect_advice() { expect_xpath "$FOUND//advice[contains(., '$1')]"; }
expect_feature() { expect_xpath "$FOUND/counterexample/feature[@name='$1'][@enabled='$2']"; }

# hide_kallsyms OUTPUT: writes the kernel without the digits of kallsyms' token table, by which that is found.
hide_kallsyms() {
  local offset
  cp "$STOCK" "$1"
  while IFS=: read -r offset _; do
    printf '!' | dd of="$1" bs=1 seek="$offset" conv=notrunc status=none
  done < <(LC_ALL=C grep -obUaP '0\x001\x002\x003\x004\x005\x006\x007\x008\x009\x00' "$STOCK" | tr -d '\0')
}
