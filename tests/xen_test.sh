#!/usr/bin/env bash
# Debian's Xen passes under its built-in profile, and fails with faults planted in its way out.
. tests/lib.sh

folder=$(scripts/fetch-package xen-hypervisor-4.17-amd64-dbg) || fail "cannot fetch Xen"
XEN=$(echo "$folder"/usr/lib/debug/boot/xen-syms-*-amd64)
SYSRETQ="//exit[@instruction='sysretq']"

run_xml 0 check "$XEN"
expect_xpath "//image[@profile='xen']"
for obligation in equivalence no-kernel-fault fast-path round-trip no-leak no-irq-window; do
  expect_xpath "$SYSRETQ/obligation[@id='$obligation'][@verdict='proved']"
done
expect_no_xpath "//obligation[@id='no-kernel-fault'][@verdict='waived']"
expect_xpath "$SYSRETQ/route[@entry='lstar_enter']//test[.='canonical(rip)']"
expect_xpath "//assumption[@id='in-syscall']"
# Every path from this entry turns the frame into a call of the guest's kernel.
expect_xpath "$SYSRETQ/route[@entry='sysenter_entry']/outcome[@id='fast-path'][@verdict='not-applicable']"

# without PATTERN: checks a copy in which the first such instruction after restore_all_guest is NOPs.
without() {
  local start address bytes
  start=0x$(nm "$XEN" | awk '$3 == "restore_all_guest" { print $1 }')
  objdump -d --insn-width=15 --start-address="$start" --stop-address=$((start + 512)) "$XEN" >"$WORK/code"
  IFS=$'\t' read -r address bytes _ < <(grep -Em1 -- "$1" "$WORK/code") || fail "Xen lacks: $1"
  bytes=${bytes// /}
  "$TOOLS/plant" "$XEN" "$WORK/xen" "${address%:}=${bytes//??/90}"
  run_xml 1 check "$WORK/xen" --entry lstar_enter
}

# CVE-2012-0217.
without $'\tja '
expect_xpath "$SYSRETQ/obligation[@id='no-kernel-fault'][@verdict='refuted']/counterexample[@vendor='intel']"

# The profile says how the flags change, so it is a fault not to change them.
without $'\tand +\\$0xf+dcfff,%r11'
expect_xpath "$SYSRETQ/obligation[@id='equivalence'][@verdict='refuted']"

# A profile of the first release, over the built-in one and in its place.
run_xml 0 check "$XEN" --profile tests/profiles/xen-1.profile
printf '[machine]\nbuilt-in = no\n' | cat tests/profiles/xen-1.profile - >"$WORK/alone.profile"
run_xml 0 check "$XEN" --profile "$WORK/alone.profile"
expect_xpath "//waiver[@id='version-1-entries']"
