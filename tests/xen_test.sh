#!/usr/bin/env bash
# Debian's Xens pass under the built-in profile, and fail with faults planted in their ways out.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh

SYSRETQ="//exit[@instruction='sysretq']"

expect_proved() {
  run_xml 0 check "$1"
  expect_xpath "//image[@profile='xen']"
  for obligation in equivalence no-kernel-fault fast-path round-trip no-leak no-irq-window; do
    expect_xpath "$SYSRETQ/obligation[@id='$obligation'][@verdict='proved']"
  done
  expect_no_xpath "//obligation[@id='no-kernel-fault'][@verdict='waived']"
  expect_xpath "$SYSRETQ/route[@entry='lstar_enter']//test[.='canonical(rip)']"
  expect_xpath "//assumption[@id='in-syscall']"
  # Every path from this entry turns the frame into a call of the guest's kernel.
  expect_xpath "$SYSRETQ/route[@entry='sysenter_entry']/outcome[@id='fast-path'][@verdict='not-applicable']"
}

expect_faults_found() {
  # CVE-2012-0217.
  seek restore_all_guest 'ja '
  remove
  expect_refuted sysretq no-kernel-fault lstar_enter
  expect_xpath "$FOUND/counterexample[@vendor='intel']"

  # The profile says how the flags change, so it is a fault not to change them.
  seek restore_all_guest 'and \$0xf+dcfff,%r11'
  remove
  expect_refuted sysretq equivalence lstar_enter

  seek restore_all_guest 'mov 0x28\(%rsp\),%rbx'
  remove
  expect_refuted sysretq no-leak lstar_enter

  seek test_all_events cli
  remove
  expect_refuted sysretq no-irq-window lstar_enter
}

for version in 4.20 4.17; do
  expect_proved "$(stock_xen $version)"
  expect_no_xpath "//assumption[@id='toggles-smap' or @id='int80-trap-gate' or @id='32-bit-guest']"
  open_image $version "$(stock_xen $version)"
  expect_faults_found
done

# Without CLD, the copy of the frame may run backwards.
seek handle_ist_exception cld
remove
plant "$WORK/planted"
run_xml 1 check "$WORK/planted" --entry nmi
expect_output 'the callee runs with DF set'

# The offset that the code shows is the one that DWARF gives.
strip --strip-debug "$WORK/stock-4.20" -o "$WORK/no-dwarf"
expect_equal "$("$TOOLS/describe" "$WORK/no-dwarf" member=cpu_info.use_pv_cr3)" \
  "$("$TOOLS/describe" "$WORK/stock-4.20" member=cpu_info.use_pv_cr3)"

# However the sweep falls out of step in the Multiboot header, nothing runs from there into the exit.
"$TOOLS/plant" "$STOCK" "$WORK/header" "$(printf '%x' $(($(address_of multiboot2_header) + 120)))=909090909090909090909090909090b8"
run_xml 3 check "$WORK/header" --entry lstar_enter
expect_no_output multiboot2_header

# 4.14 runs 32-bit guests, which have an exit of their own, and it may leave INT 0x80 a trap gate.
expect_proved "$(stock_xen 4.14)"
expect_xpath "//exit[starts-with(@location, 'compat_restore_all_guest')][@verdict='proved']"
for assumed in toggles-smap int80-trap-gate 32-bit-guest; do expect_xpath "//assumption[@id='$assumed']"; done
open_image 4.14 "$(stock_xen 4.14)"
expect_faults_found
seek compat_restore_all_guest 'xor %r11d,%r11d'
remove
expect_refuted iretq equivalence entry_int82
seek compat_restore_all_guest 'mov 0x50\(%rsp\),%eax'
put 'mov 0x58(%rsp), %eax'
expect_refuted iretq equivalence cstar_enter

printf '[machine]\ntoggles-smap = no\n' >"$WORK/no-cr4.profile"
run 3 check "$STOCK" --entry entry_int82 --profile "$WORK/no-cr4.profile"
expect_output 'cr4. is not modelled'

XEN=$(stock_xen 4.17)
# A profile of the first release, over the built-in one and in its place.
run_xml 0 check "$XEN" --profile tests/profiles/xen-1.profile
printf '[machine]\nbuilt-in = no\n' | cat tests/profiles/xen-1.profile - >"$WORK/alone.profile"
run_xml 0 check "$XEN" --profile "$WORK/alone.profile"
expect_xpath "//waiver[@id='version-1-entries']"
